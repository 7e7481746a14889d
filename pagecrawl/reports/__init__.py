"""Passes over a crawl file: exports, extraction, links, changes and the HTML report."""
