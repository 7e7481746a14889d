"""Drive a crawl from a window. It writes a crawl file that `pagecrawl crawl` can resume."""

import argparse

from pagecrawl.api.stepwise import Crawler
from pagecrawl.cli.crawl import default_db
from pagecrawl.cli.options import REQUESTS, crawl_options
from pagecrawl.gui import crawling
from pagecrawl.model.config import OPTIONS, Config
from pagecrawl.model.options import Option, Use
from pagecrawl.model.values import text

ARGUMENTS = {
    "seed": Option(text("SEED"), "the first address", "", use=Use.POSITIONAL),
    "db": OPTIONS["db"],
    **crawl_options(Use.SPEED | Use.SCOPE | REQUESTS | Use.CACHE),
}


def run(args: argparse.Namespace) -> int:
    crawler = Crawler(**vars(Config.among(args.given)))
    crawling(crawler, args.seed, None if args.db else default_db)
    return 0
