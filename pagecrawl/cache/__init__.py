"""Caches that crawls share, and the one that `--cache` names."""

import os
import re
from contextlib import nullcontext
from typing import Any

from pagecrawl.cache.base import Cache, Duration
from pagecrawl.cache.disk import DiskCache
from pagecrawl.cache.mongo import MongoCache
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError

MONGO_SCHEMES = ("mongodb://", "mongodb+srv://")


def open_cache(cache: Any, expires: Duration) -> Any:
    """A Cache for a name, or the mapping that is given. Nothing is created or contacted yet."""
    if not is_named(cache):
        if not all(hasattr(cache, name) for name in ("get", "__setitem__")):
            raise UsageError("--cache must be a folder, a mongodb:// URI or a mutable mapping")
        return cache
    name = os.fspath(cache)
    if name.startswith(MONGO_SCHEMES):
        return MongoCache(name, expires, prepare=False)
    # A mistyped URI must not become a folder with a password in its name.
    if not name or re.match(r"[^/]*://|mongodb.*:.*@", name):
        raise UsageError("a cache must be a folder, or a mongodb:// or mongodb+srv:// URI")
    return DiskCache(name, expires)


def check_cache(config: Config) -> None:
    """Make the cache ready for a crawl, or raise a PagecrawlError that says why it is not."""
    cache = open_cache(config.cache, config.cache_expires)
    if isinstance(cache, Cache):
        with cache if is_named(config.cache) else nullcontext():
            if config.offline:
                cache.check()  # it is only read, so it may be read-only
            else:
                cache.prepare()


def is_shareable(cache: Any) -> bool:
    """Whether this value of `Config.cache` is still the same cache in another process."""
    return cache is None or is_named(cache) or (isinstance(cache, Cache) and cache.shareable)


def is_named(cache: Any) -> bool:
    """Whether this value of `Config.cache` is a folder or a URI, rather than an object."""
    return isinstance(cache, str | os.PathLike)
