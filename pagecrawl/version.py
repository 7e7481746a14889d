"""Apart from the settings, so that importing the package is quick."""

VERSION = "0.1.0"
DEFAULT_AGENTNAME = f"pagecrawl/{VERSION}"
