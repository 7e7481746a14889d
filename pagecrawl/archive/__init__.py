"""Keeping a site: WARC in and out, and the mirror."""
