"""The most frequent words, the most linked pages or the highest ranked pages of a crawl file."""

import argparse
import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.search import top
from pagecrawl.store.reader import CrawlReader
from pagecrawl.terminal import printable


class _Listing(NamedTuple):
    find: Callable[[CrawlReader, int, bool], Sequence[tuple[Any, ...]]]
    columns: tuple[str, ...]  # a name, then its numbers
    number_format: str
    lacking: str


_LISTINGS = {
    "words": _Listing(top.most_frequent_words, ("word", "count", "pages"), ",", "words"),
    "linked": _Listing(top.most_linked, ("url", "links"), ",", "links between its pages"),
    "pagerank": _Listing(top.highest_ranked, ("url", "pagerank"), ".6f", "pages to rank"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    parser.add_argument("what", choices=_LISTINGS, help="what to list")
    option(parser, "--limit", "N", "rows to show (default: 20)", default=20)
    switch(parser, "--json", "print JSON")


def run(args: argparse.Namespace) -> int:
    listing = _LISTINGS[args.what]
    with CrawlReader(args.db) as reader:
        rows = listing.find(reader, args.limit, True)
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
