"""Drive a crawl from a window. It writes a crawl file that `pagecrawl crawl` can resume."""

import argparse

from pagecrawl.api.stepwise import Crawler
from pagecrawl.cli import options
from pagecrawl.cli.crawl import default_db
from pagecrawl.gui import crawling


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seed", nargs="?", default="", metavar="SEED", help="the first address")
    options.option(parser, "--db", "FILE", "default: HOST.crawl in the current folder")
    options.add_pool_options(parser)
    options.add_scope_options(parser)
    options.add_request_options(parser)
    options.add_cache_options(parser)


def run(args: argparse.Namespace) -> int:
    crawler = Crawler(**vars(options.config_from(args)))
    crawling(crawler, args.seed, None if args.db else default_db)
    return 0
