"""What a result means, and the account of a run."""
