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
from pagecrawl.model.config import Config, parse_duration
from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import canonical, hostname_of, seed_url
from pagecrawl.run.seeds import is_local, resolve_seeds

_MOST_USED = (
    "seed",
    "processes",
    "max_pages",
    "scope",
    "exclude",
    "delay",
    "db",
    "refresh",
    "render",
    "assets",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_seed_options(parser)
    switch(parser, "--json", "print the summary as JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="print a line for each URL")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress bar")
    switch(parser, "--strict", "exit with status 8 if the run is not complete")
    options.add_pool_options(parser)
    options.add_scope_options(parser)
    options.add_request_options(parser)

    group = parser.add_argument_group("the crawl file")
    option(group, "--db", "FILE", "default: HOST.crawl in the current folder")
    option(
        group,
        "--files",
        "TYPES",
        "also store linked files: pdf,md,json or image/* or all",
        action="append",
    )
    switch(group, "--assets", "also store what pages need to be shown: images, styles, scripts")
    switch(group, "--no-store", "write no crawl file")
    switch(group, "--resume", "carry the last run on past its limit, and retry network faults")
    switch(group, "--restart", "drop an interrupted run instead of resuming it")
    switch(group, "--refresh", "download only what has changed since the last run")
    option(group, "--every", "DURATION", "refresh this often and print the changes, until stopped")
    option(group, "--keep-runs", "N", "how many runs the file keeps (default: 2)")
    options.add_cache_options(parser)
    parser.usage = "pagecrawl SEED... [options]"
    options.put_first(parser, "most used", _MOST_USED)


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
