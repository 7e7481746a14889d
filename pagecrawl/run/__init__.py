"""A crawl, put together from a coordinator, a pool and a crawl file."""
