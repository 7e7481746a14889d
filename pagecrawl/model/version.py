"""Apart from the settings, so that importing the package is quick."""

VERSION = "0.2.0"
DEFAULT_AGENTNAME = f"pagecrawl/{VERSION}"
