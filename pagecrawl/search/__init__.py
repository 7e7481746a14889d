"""A search engine over a crawl file. docs/search.rst describes it."""
