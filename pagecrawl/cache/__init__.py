"""Caches that crawls share. A store is imported only when a crawl names it."""

import os
import re
from collections.abc import MutableMapping
from typing import Any

from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError

MONGO_SCHEMES = ("mongodb://", "mongodb+srv://")


def open_cache(config: Config) -> MutableMapping[str, Any]:
    """The cache object that `config.cache` names. Nothing is created or contacted yet."""
    if not is_named(config.cache):
        if not all(hasattr(config.cache, name) for name in ("get", "__setitem__")):
            raise UsageError("--cache must be a folder, a mongodb:// URI or a mutable mapping")
        given: MutableMapping[str, Any] = config.cache
        return given
    name = os.fspath(config.cache)
    if name.startswith(MONGO_SCHEMES):
        from pagecrawl.cache.mongo import MongoCache

        return MongoCache(name, config.cache_expires, prepare=False)
    # A mistyped URI must not become a folder with a password in its name.
    if not name or re.match(r"[^/]*://|mongodb.*:.*@", name):
        raise UsageError("a cache must be a folder, or a mongodb:// or mongodb+srv:// URI")
    from pagecrawl.cache.disk import DiskCache

    return DiskCache(name, config.cache_expires)


def check_cache(config: Config) -> None:
    """Make the cache ready for a crawl, or raise a PagecrawlError that says why it is not."""
    if config.cache is None:
        return
    from pagecrawl.cache.base import Cache

    cache = open_cache(config)
    if not isinstance(cache, Cache):
        return
    try:
        if config.offline:
            cache.check()  # it is only read, so it may be read-only
        else:
            cache.prepare()
    finally:
        if is_named(config.cache):
            cache.close()


def is_shareable(cache: Any) -> bool:
    """Whether this value of `Config.cache` is still the same cache in another process."""
    if cache is None or is_named(cache):
        return True
    from pagecrawl.cache.base import Cache

    return isinstance(cache, Cache) and cache.shareable


def is_named(cache: Any) -> bool:
    """Whether this value of `Config.cache` is a folder or a URI, rather than an object."""
    return isinstance(cache, str | os.PathLike)
