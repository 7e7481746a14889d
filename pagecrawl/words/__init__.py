"""Words, their forms and their languages: for search, and for a crawl that has a subject."""
