"""Crawl from the seeds into a crawl file. The same command resumes an interrupted crawl."""

import argparse
import json
import os
import re
import time
from dataclasses import replace

from pagecrawl.cli import options
from pagecrawl.cli.messages import counted, say
from pagecrawl.cli.options import option, switch
from pagecrawl.cli.running import Ending, run_to_end
from pagecrawl.cli.summaries import format_summary
from pagecrawl.model.config import Config, Use
from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import canonical, hostname_of, seed_url
from pagecrawl.model.values import parse_duration
from pagecrawl.run.seeds import is_local, resolve_seeds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_seed_options(parser)
    options.add_groups(parser, ~Use.SEEDS)
    group = parser.add_argument_group("this command")
    switch(group, "--json", "print the summary as JSON")
    group.add_argument("-v", "--verbose", action="store_true", help="print a line for each URL")
    group.add_argument("-q", "--quiet", action="store_true", help="show no progress bar")
    switch(group, "--no-store", "write no crawl file")
    option(group, "--every", "DURATION", "refresh this often and print the changes, until stopped")
    parser.usage = "pagecrawl SEED... [options]"


def run(args: argparse.Namespace) -> int:
    if args.no_store and (args.db or args.every or args.resume or args.refresh):
        raise UsageError("--no-store excludes --db, --every, --refresh and --resume")
    given = options.seeds_from(args)
    config = options.config_from(args, db=args.db or default_db(given[0]))
    seeds, config = resolve_seeds(given, config)
    if args.every:
        return _crawl_forever(seeds, config, args)
    ending = run_to_end(seeds, config, args.verbose, args.quiet)
    print(json.dumps(ending.summary) if args.json else format_summary(ending.summary), flush=True)
    if config.db and not args.json:
        _say_what_next(config.db, ending)
    return ending.exit_status


def default_db(seed: str) -> str:
    if is_local(seed):
        name = os.path.basename(os.path.abspath(seed.removeprefix("file://"))) or "site"
    else:
        name = hostname_of(canonical(seed_url(seed)))
    return re.sub(r"[^\w.-]", "_", name)[:200] + ".crawl"


def _say_what_next(db: str, ending: Ending) -> None:
    advice = {
        "interrupted": " Run the same command to resume.",
        "limit": " Use --resume, with a higher limit or none, to go on.",
    }
    say(f"Saved in {db}.{advice.get(ending.summary['state'], '')}")


def _crawl_forever(seeds: list[str], config: Config, args: argparse.Namespace) -> int:
    period = parse_duration(args.every)
    if not period or config.keep_runs < 2:
        raise UsageError("--every needs a duration above 0, and --keep-runs 2 or more")
    config = replace(config, refresh=True)
    while True:
        next_round = time.monotonic() + period
        ending = run_to_end(seeds, config, args.verbose, args.quiet)
        _print_round(str(config.db), ending, args.json)
        if ending.exit_status > 128:
            return ending.exit_status
        config = replace(config, resume=False, restart=False)
        time.sleep(max(0.0, next_round - time.monotonic()))


def _print_round(db: str, ending: Ending, as_json: bool) -> None:
    from pagecrawl.derived.changes import find_changes
    from pagecrawl.store.reader import CrawlReader

    summary = ending.summary
    with CrawlReader(db, "last") as reader:
        changes = find_changes(reader)._asdict() if len(reader.runs()) > 1 else {}
    if as_json:
        print(json.dumps({**summary, **changes}), flush=True)
        return
    news = ", ".join(f"{len(urls):,} {name}" for name, urls in changes.items()) or "the first run"
    counts = f"{counted(summary['pages'], 'page')}, {summary['failed']:,} failed"
    print(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {summary['state']}: {counts}; {news}", flush=True)
