"""A crawl that loads the most promising links first: --about, and the library's `priority`."""
