"""Crawl again, with the seeds and options that a crawl file holds. Options given here overrule."""

import argparse

from pagecrawl.cli import rounds
from pagecrawl.cli.options import crawl_options, positional
from pagecrawl.model.config import OPTIONS
from pagecrawl.model.options import Use
from pagecrawl.model.values import text
from pagecrawl.run.updating import crawl_to_repeat

ARGUMENTS = {
    **crawl_options(~Use.SEEDS, but=("base_url", "refresh")),
    **rounds.ARGUMENTS,
    "db": positional(text("DB"), "a crawl file"),
}


def run(args: argparse.Namespace) -> int:
    given = {name: value for name, value in args.given.items() if name in OPTIONS}
    return rounds.run(*crawl_to_repeat(args.db, given), args)
