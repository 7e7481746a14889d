"""--every and --on-change: crawling round after round, and telling of the changes."""

import argparse
import json
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from pagecrawl.cli.running import Ending, print_summary, run_to_end
from pagecrawl.model.config import Config
from pagecrawl.model.errors import CrawlFileError, UsageError
from pagecrawl.model.terminal import counted, say
from pagecrawl.reports.changes import ChangeOptions, ChangeReport
from pagecrawl.store.outbox import Outbox
from pagecrawl.store.reader import CrawlReader

_LISTS = ("added", "changed", "gone", "edited")


def run(seeds: list[str], config: Config, args: argparse.Namespace) -> int:
    period = args.every
    if config.keep_runs < 2:
        raise UsageError("--every and --on-change need --keep-runs 2 or more")
    config, db = replace(config, refresh=True) if period else config, str(config.db)
    outbox = Outbox(db) if args.on_change else None
    while True:
        started = time.monotonic()
        if outbox:
            with suppress(CrawlFileError):  # there may be no file yet; the crawl names any fault
                if outbox.lacks_a_round():
                    outbox.end_round(_changes(db))
                outbox.begin_round()
        ending = run_to_end(seeds, config, args.verbose, args.quiet)
        changes = _changes(db)
        if period:
            _print_round(ending, changes, args.json)
        else:
            print_summary(ending, config.db, args.json)
        if ending.exit_status > 128:
            return ending.exit_status
        if outbox:
            outbox.end_round(changes)
        is_delivered = not outbox or outbox.deliver(partial(_run_command, args.on_change))
        if not period:
            return ending.exit_status or int(not is_delivered)
        config = replace(config, resume=False, restart=False)
        time.sleep(max(0.0, started + period - time.monotonic()))


def _changes(db: str) -> dict[str, Any]:
    with CrawlReader(db, "last") as reader:
        return ChangeReport(reader, ChangeOptions()).news() if len(reader.runs()) > 1 else {}


def _run_command(command: str, changes: bytes) -> bool:
    if status := subprocess.run(command, shell=True, input=changes, check=False).returncode:
        say(f"pagecrawl: --on-change exited with {status}; it will get these changes again")
    return not status


def _print_round(ending: Ending, changes: dict[str, Any], as_json: bool) -> None:
    summary = ending.summary
    if as_json:
        print(json.dumps({**summary, **changes}), flush=True)
        return
    news = ", ".join(f"{len(changes[name]):,} {name}" for name in _LISTS if changes)
    counts = f"{counted(summary['pages'], 'page')}, {summary['failed']:,} failed"
    now = time.strftime("%Y-%m-%d %H:%M:%S")
    print(f"{now} {summary['state']}: {counts}; {news or 'the first run'}", flush=True)
