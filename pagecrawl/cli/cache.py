"""Count a cache's entries, remove those that are expired or damaged, or remove them all."""

import argparse
import json

from pagecrawl.cache import open_cache
from pagecrawl.cache.base import Cache
from pagecrawl.cache.mongo import MongoCache
from pagecrawl.cli.options import JSON, positional
from pagecrawl.model.config import Config
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import printable
from pagecrawl.model.values import DURATION, choice, text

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
    config = Config.among(args.given)
    with open_cache(config.cache, config.cache_expires) as cache:
        cache.check()
        if args.cache_expires is None and isinstance(cache, MongoCache):
            cache.expires = cache.server_expires() or cache.expires
        result = {"cache": cache.location, **_result_of(args.action, cache)}
    if args.json:
        print(json.dumps(result))
    else:
        width = max(map(len, result))
        for name, value in result.items():
            print(f"{name:{width}}  {printable(value)}")
    return 0


def _result_of(action: str, cache: Cache) -> dict[str, float]:
    if action == "prune":
        return {"removed": cache.prune()}
    info = cache.info()
    if action == "info":
        return {**info._asdict(), "expires_seconds": cache.expires.total_seconds()}
    cache.clear()
    return {"removed": info.entries + info.expired + info.damaged + info.newer}
