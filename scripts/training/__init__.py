"""Training the model that finds a page's main text. Run it with scripts/train-text."""
