"""Crawl from the seeds into a crawl file. The same command resumes an interrupted crawl."""

import argparse
import os
import re

from pagecrawl.cli.options import JSON, QUIET, SEEDS, VERBOSE, crawl_options, seeds_from
from pagecrawl.cli.running import print_summary, run_to_end
from pagecrawl.model.config import Config
from pagecrawl.model.options import Option, Use
from pagecrawl.model.urls import canonical, hostname_of, seed_url
from pagecrawl.model.values import DEADLINE, SWITCH, text
from pagecrawl.run.seeds import is_local, resolve_seeds

RUNNING_OPTIONS = {
    "json": JSON,
    "verbose": VERBOSE,
    "quiet": QUIET,
    "every": Option(DEADLINE, "refresh this often and print the changes, until stopped: 1h"),
    "on_change": Option(text("COMMAND"), "run this after a change, with changes --json as input"),
}
ARGUMENTS = {
    **SEEDS,
    **crawl_options(~Use(0)),
    **RUNNING_OPTIONS,
    "no_store": Option(
        SWITCH,
        "write no crawl file",
        excludes=("db", "every", "on_change", "refresh", "resume"),
        use=Use.FILE,
    ),
}


def run(args: argparse.Namespace) -> int:
    seeds = seeds_from(args)
    db = None if args.no_store else args.db or default_db(seeds[0])
    return crawl(*resolve_seeds(seeds, Config.among(args.given | {"db": db})), args)


def crawl(seeds: list[str], config: Config, args: argparse.Namespace) -> int:
    if args.every or args.on_change:
        from pagecrawl.cli import rounds  # with all that compares two runs

        return rounds.run(seeds, config, args)
    ending = run_to_end(seeds, config, args.verbose, args.quiet)
    print_summary(ending, config.db, args.json)
    return ending.exit_status


def default_db(seed: str) -> str:
    if is_local(seed):
        name = os.path.basename(os.path.abspath(seed.removeprefix("file://"))) or "site"
    else:
        name = hostname_of(canonical(seed_url(seed)))
    return re.sub(r"[^\w.-]", "_", name)[:200] + ".crawl"
