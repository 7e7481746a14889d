"""What a reader wants of one stored document: its text, Markdown, metadata and references."""
