"""Running a crawl or an update once, or round after round."""

import argparse
import json
import subprocess
import time
from dataclasses import replace
from typing import Any

from pagecrawl.cli.options import (
    JSON,
    QUIET,
    VERBOSE,
)
from pagecrawl.cli.running import Ending, run_to_end
from pagecrawl.cli.summaries import format_summary
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import counted, say
from pagecrawl.model.values import (
    DEADLINE,
    text,
)

_LISTS = ("added", "changed", "gone", "edited")
_ADVICE = {
    "interrupted": " Run the same command to resume.",
    "limit": " Use --resume, with a higher limit or none, to go on.",
}


ARGUMENTS = {
    "json": JSON,
    "verbose": VERBOSE,
    "quiet": QUIET,
    "every": Option(DEADLINE, "refresh this often and print the changes, until stopped: 1h"),
    "on_change": Option(text("COMMAND"), "run this after a change, with changes --json as input"),
}


def run(seeds: list[str], config: Config, args: argparse.Namespace) -> int:
    period = args.every
    if (period or args.on_change) and config.keep_runs < 2:
        raise UsageError("--every and --on-change need --keep-runs 2 or more")
    config, db = replace(config, refresh=True) if period else config, str(config.db)
    while True:
        started = time.monotonic()
        ending = run_to_end(seeds, config, args.verbose, args.quiet)
        changes, has_changes = _changes(db) if period or args.on_change else ({}, False)
        if period:
            _print_round(ending, changes, args.json)
        else:
            _print_summary(ending, config.db, args.json)
        if ending.exit_status > 128:
            return ending.exit_status
        is_delivered = not args.on_change or _deliver(db, args.on_change, has_changes and changes)
        if not period:
            return ending.exit_status or int(not is_delivered)
        config = replace(config, resume=False, restart=False)
        time.sleep(max(0.0, started + period - time.monotonic()))


def _changes(db: str) -> tuple[dict[str, Any], bool]:
    from pagecrawl.reports.changes import ChangeOptions, ChangeReport
    from pagecrawl.store.reader import CrawlReader

    with CrawlReader(db, "last") as reader:
        if len(reader.runs()) < 2:
            return {}, False
        report = ChangeReport(reader, ChangeOptions())
        return report.as_dict(), report.has_changes


def _deliver(db: str, command: str, changes: object) -> bool:
    """Runs the command for each round that it is owed."""
    from pagecrawl.store.runs import deliver

    def send(message: bytes) -> bool:
        if status := subprocess.run(command, shell=True, input=message, check=False).returncode:
            say(f"pagecrawl: --on-change exited with {status}; it will get these changes again")
        return not status

    return deliver(db, json.dumps(changes).encode() + b"\n" if changes else None, send)


def _print_summary(ending: Ending, db: str | None, as_json: bool) -> None:
    print(json.dumps(ending.summary) if as_json else format_summary(ending.summary), flush=True)
    if db and not as_json:
        say(f"Saved in {db}.{_ADVICE.get(ending.summary['state'], '')}")


def _print_round(ending: Ending, changes: dict[str, Any], as_json: bool) -> None:
    summary = ending.summary
    if as_json:
        print(json.dumps({**summary, **changes}), flush=True)
        return
    news = ", ".join(f"{len(changes[name]):,} {name}" for name in _LISTS if changes)
    counts = f"{counted(summary['pages'], 'page')}, {summary['failed']:,} failed"
    now = time.strftime("%Y-%m-%d %H:%M:%S")
    print(f"{now} {summary['state']}: {counts}; {news or 'the first run'}", flush=True)
