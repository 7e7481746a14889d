"""How a URL enters a crawl, or why it does not."""
