"""Drive a crawl from a window. It writes a crawl file that `pagecrawl crawl` can resume."""

import argparse

from pagecrawl.api.stepwise import Crawler
from pagecrawl.cli import options
from pagecrawl.cli.crawl import default_db
from pagecrawl.gui import crawling
from pagecrawl.model.config import Use


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seed", nargs="?", default="", metavar="SEED", help="the first address")
    options.add_options(parser, ["db"])
    options.add_groups(parser, Use.SPEED | Use.SCOPE | options.REQUESTS | Use.CACHE)


def run(args: argparse.Namespace) -> int:
    crawler = Crawler(**vars(options.config_from(args)))
    crawling(crawler, args.seed, None if args.db else default_db)
    return 0
