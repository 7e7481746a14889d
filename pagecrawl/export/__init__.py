"""A crawl's pages in the formats that other programs read, and the values in them."""
