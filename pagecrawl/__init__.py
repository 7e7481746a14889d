"""pagecrawl: a batch web crawler. docs/library.rst describes these names."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pagecrawl.model.errors import (
    CrawlFileError,
    ForbiddenByRobots,
    LoadError,
    PagecrawlError,
    UsageError,
)
from pagecrawl.model.version import DEFAULT_AGENTNAME, VERSION

if TYPE_CHECKING:
    from pagecrawl.api.crawlfile import open_crawl
    from pagecrawl.api.documents import Downloader, Throttle, UserAgent, get_links, load_page
    from pagecrawl.api.iterate import crawl, link_crawler, update
    from pagecrawl.api.stepwise import Crawler
    from pagecrawl.archive.importing import import_warc
    from pagecrawl.cache.disk import DiskCache
    from pagecrawl.cache.mongo import MongoCache
    from pagecrawl.content.page import Page

__version__ = VERSION
__all__ = [
    "DEFAULT_AGENTNAME",
    "CrawlFileError",
    "Crawler",
    "DiskCache",
    "Downloader",
    "ForbiddenByRobots",
    "LoadError",
    "MongoCache",
    "Page",
    "PagecrawlError",
    "Throttle",
    "UsageError",
    "UserAgent",
    "crawl",
    "get_links",
    "import_warc",
    "link_crawler",
    "load_page",
    "open_crawl",
    "update",
]

# Imported on first use: every command and every worker imports this package.
_HOMES = {
    **dict.fromkeys(
        ("Downloader", "Throttle", "UserAgent", "get_links", "load_page"), "api.documents"
    ),
    **dict.fromkeys(("crawl", "link_crawler", "update"), "api.iterate"),
    "import_warc": "archive.importing",
    "open_crawl": "api.crawlfile",
    "Crawler": "api.stepwise",
    "DiskCache": "cache.disk",
    "MongoCache": "cache.mongo",
    "Page": "content.page",
}

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"pagecrawl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
