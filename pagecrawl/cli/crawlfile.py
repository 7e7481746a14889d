"""The crawl file that a command reads: its arguments, and what the user should know of its run."""

import argparse
from typing import Any, Literal

from pagecrawl.cli.messages import say
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader


def add_crawl_file(parser: argparse.ArgumentParser, default: str = "the last with pages") -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    parser.add_argument(
        "--run", metavar="N", type=int, help=f"which run to read (default: {default})"
    )


def open_crawl_file(
    args: argparse.Namespace, default: Literal["last"] | None = None
) -> CrawlReader:
    """Says so if the run is not the file's last, or is partial or thin."""
    reader = CrawlReader(args.db, default if args.run is None else args.run)
    for notice in notices(reader, chosen=args.run is not None):
        say(notice)
    return reader


def options_of(args: argparse.Namespace, *but: str) -> dict[str, Any]:
    """The options that were given, as the library's keywords."""
    others = ("db", "run", "config", *but)
    given = vars(args).items()
    return {k: v for k, v in given if k not in others and v is not None and v is not False}
