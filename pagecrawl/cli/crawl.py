"""Crawl from the seeds into a crawl file. The same command resumes an interrupted crawl."""

import argparse
import os
import re

from pagecrawl.cli import rounds
from pagecrawl.cli.options import SEEDS, crawl_options, seeds_from
from pagecrawl.model.config import Config
from pagecrawl.model.options import Option, Use
from pagecrawl.model.urls import canonical, hostname_of, seed_url
from pagecrawl.model.values import SWITCH
from pagecrawl.run.seeds import is_local, resolve_seeds

ARGUMENTS = {
    **SEEDS,
    **crawl_options(~Use(0)),
    **rounds.ARGUMENTS,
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
    return rounds.run(*resolve_seeds(seeds, Config.among(args.given | {"db": db})), args)


def default_db(seed: str) -> str:
    if is_local(seed):
        name = os.path.basename(os.path.abspath(seed.removeprefix("file://"))) or "site"
    else:
        name = hostname_of(canonical(seed_url(seed)))
    return re.sub(r"[^\w.-]", "_", name)[:200] + ".crawl"
