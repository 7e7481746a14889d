"""Crawl again, with the seeds and options that a crawl file holds. Options given here overrule."""

import argparse

from pagecrawl.cli import options, rounds
from pagecrawl.model.config import Use
from pagecrawl.run.updating import crawl_to_repeat


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    options.add_options(parser, ["budget"])
    rounds.add_arguments(parser)
    options.add_groups(parser, ~(Use.SEEDS | Use.COMMON), but=("db", "refresh", "budget"))
    parser.usage = "pagecrawl update DB [options]"


def run(args: argparse.Namespace) -> int:
    given = {
        name: value
        for name, value in options.options_from(args).items()
        if value is not None and value is not False
    }
    return rounds.run(*crawl_to_repeat(args.db, given), args)
