"""Reading HTML without a tree: its charset, one tokenizer, and what is built on that."""
