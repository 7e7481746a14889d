"""What is yet to be loaded, and which host may be asked next."""
