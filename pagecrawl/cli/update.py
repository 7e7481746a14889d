"""Crawl again, with the seeds and options that a crawl file holds. Options given here overrule."""

import argparse

from pagecrawl.cli.crawl import RUNNING_OPTIONS, crawl
from pagecrawl.cli.options import crawl_options, positional
from pagecrawl.model.config import OPTIONS
from pagecrawl.model.options import Use
from pagecrawl.model.values import text
from pagecrawl.run.updating import crawl_to_repeat

ARGUMENTS = {
    **crawl_options(~Use.SEEDS, but=("base_url", "refresh")),
    **RUNNING_OPTIONS,
    "db": positional(text("DB"), "a crawl file"),
}


def run(args: argparse.Namespace) -> int:
    given = {name: value for name, value in args.given.items() if name in OPTIONS}
    return crawl(*crawl_to_repeat(args.db, given), args)
