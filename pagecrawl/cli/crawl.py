"""Crawl from the seeds into a crawl file. The same command resumes an interrupted crawl."""

import argparse
import os
import re

from pagecrawl.cli import options, rounds
from pagecrawl.cli.options import switch
from pagecrawl.model.config import Use
from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import canonical, hostname_of, seed_url
from pagecrawl.run.seeds import is_local, resolve_seeds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_seed_options(parser)
    switch(parser, "--no-store", "write no crawl file")
    options.add_groups(parser, ~Use.SEEDS)
    rounds.add_arguments(parser)
    parser.usage = "pagecrawl SEED... [options]"


def run(args: argparse.Namespace) -> int:
    if args.no_store and (args.db or args.every or args.on_change or args.resume or args.refresh):
        raise UsageError("--no-store excludes --db, --every, --on-change, --refresh and --resume")
    given = options.seeds_from(args)
    config = options.config_from(args, db=args.db or default_db(given[0]))
    return rounds.run(*resolve_seeds(given, config), args)


def default_db(seed: str) -> str:
    if is_local(seed):
        name = os.path.basename(os.path.abspath(seed.removeprefix("file://"))) or "site"
    else:
        name = hostname_of(canonical(seed_url(seed)))
    return re.sub(r"[^\w.-]", "_", name)[:200] + ".crawl"
