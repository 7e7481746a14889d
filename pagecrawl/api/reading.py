"""A crawl file, opened from a program."""

import os

from pagecrawl.store.reader import CrawlReader


class CrawlFile(CrawlReader):
    """The pages, summary and search of a crawl file's last run."""


def open_crawl(path: str | os.PathLike[str]) -> CrawlFile:
    return CrawlFile(path)
