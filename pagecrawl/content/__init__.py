"""What a reader wants of one stored document: its text, Markdown, metadata and references."""

# Raise it with any change to the rules or the model's weights that can give a document another
# text, title or metadata: the tables that are derived from them are then built again. Its
# references are under derived/schema.py's version of the stage "links".
RULES_VERSION = 8
