"""pagecrawl: a batch web crawler."""
