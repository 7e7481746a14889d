"""The most frequent words, the most linked pages or the highest ranked pages of a crawl file."""

import argparse
import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pagecrawl.cli.crawlfile import crawl_file, open_crawl_file
from pagecrawl.cli.options import JSON, positional
from pagecrawl.derived.inventory import fill_views, highest_ranked, most_linked
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import printable, say
from pagecrawl.model.values import choice, count
from pagecrawl.search.engine import checked_limit
from pagecrawl.search.index import most_frequent_words
from pagecrawl.store.reader import CrawlReader


class _Listing(NamedTuple):
    find: Callable[[CrawlReader, int, bool], Sequence[tuple[Any, ...]]]
    columns: tuple[str, ...]  # a name, then its numbers
    number_format: str
    lacking: str


_LISTINGS = {
    "words": _Listing(most_frequent_words, ("word", "count", "pages"), ",", "words"),
    "linked": _Listing(most_linked, ("url", "links"), ",", "links between its pages"),
    "pagerank": _Listing(highest_ranked, ("url", "pagerank"), ".6f", "pages to rank"),
}


ARGUMENTS = {
    **crawl_file(),
    "what": positional(choice(*_LISTINGS), "what to list"),
    "limit": Option(count(1), "rows to show", 20),
    "json": JSON,
}


def run(args: argparse.Namespace) -> int:
    listing = _LISTINGS[args.what]
    with open_crawl_file(args) as reader:
        limit = checked_limit(args.limit)
        fill_views(reader, progress=True)
        rows = listing.find(reader, limit, True)
    if not rows:
        say(f"{args.db} holds no {listing.lacking}.")
    if args.json:
        print(json.dumps([dict(zip(listing.columns, row, strict=True)) for row in rows]))
    elif rows:
        _print_row(listing.columns, "")
        for row in rows:
            _print_row(row, listing.number_format)
    return 0


def _print_row(row: Sequence[Any], number_format: str) -> None:
    name, *numbers = row
    print(*(f"{number:>10{number_format}}" for number in numbers), printable(name), sep="  ")
