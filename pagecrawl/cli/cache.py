"""Count a cache's entries, remove those that are expired or damaged, or remove them all."""

import argparse
import json

from pagecrawl.cache import open_cache
from pagecrawl.cache.base import Cache
from pagecrawl.cache.mongo import MongoCache
from pagecrawl.cli.options import (
    JSON,
    positional,
)
from pagecrawl.model.config import Config
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import printable
from pagecrawl.model.values import (
    DURATION,
    choice,
    text,
)

ARGUMENTS = {
    "action": positional(choice("info", "prune", "clear"), "count, tidy or empty the cache"),
    "cache": positional(text("CACHE"), "a folder or a mongodb:// URI"),
    "cache_expires": Option(
        DURATION,
        "the age at which an entry counts as expired (default: 30d, or MongoDB's own expiry)",
    ),
    "json": JSON,
}


def run(args: argparse.Namespace) -> int:
    cache = open_cache(Config.among(args.given))
    assert isinstance(cache, Cache)  # a name always opens one of ours
    with cache:
        cache.check()
        if args.cache_expires is None and isinstance(cache, MongoCache):
            cache.expires = cache.server_expires() or cache.expires
        result = {"cache": cache.location, **_ACTIONS[args.action](cache)}
    if args.json:
        print(json.dumps(result))
    else:
        width = max(map(len, result))
        for name, value in result.items():
            print(f"{name:{width}}  {printable(value)}")
    return 0


def _info(cache: Cache) -> dict[str, float]:
    return {**cache.info()._asdict(), "expires_seconds": cache.expires.total_seconds()}


def _prune(cache: Cache) -> dict[str, float]:
    return {"removed": cache.prune()}


def _clear(cache: Cache) -> dict[str, float]:
    before = cache.info()
    cache.clear()
    return {"removed": before.entries + before.expired + before.damaged + before.newer}


_ACTIONS = {"info": _info, "prune": _prune, "clear": _clear}
