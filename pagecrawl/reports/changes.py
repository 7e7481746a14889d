"""The changes between two runs, as a crawl with --every reports them."""

from pagecrawl.derived.changes import find_changes

__all__ = ["find_changes"]
