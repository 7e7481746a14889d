"""Running a crawl or an update once, or round after round."""

import argparse
import json
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pagecrawl.cli.options import JSON, QUIET, VERBOSE
from pagecrawl.cli.running import Ending, run_to_end
from pagecrawl.cli.summaries import format_summary
from pagecrawl.model.config import Config
from pagecrawl.model.errors import CrawlFileError, UsageError
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import counted, say
from pagecrawl.model.values import DEADLINE, text

if TYPE_CHECKING:
    from pagecrawl.store.outbox import Outbox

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
        outbox = _begin_round(db) if args.on_change else None
        ending = run_to_end(seeds, config, args.verbose, args.quiet)
        changes = _changes(db) if period or args.on_change else {}
        if period:
            _print_round(ending, changes, args.json)
        else:
            _print_summary(ending, config.db, args.json)
        if ending.exit_status > 128:
            return ending.exit_status
        if outbox:
            outbox.end_round(changes)
        is_delivered = not outbox or outbox.deliver(partial(_run_command, args.on_change))
        if not period:
            return ending.exit_status or int(not is_delivered)
        config = replace(config, resume=False, restart=False)
        time.sleep(max(0.0, started + period - time.monotonic()))


def _begin_round(db: str) -> "Outbox":
    from pagecrawl.store.outbox import Outbox

    outbox = Outbox(db)
    with suppress(CrawlFileError):  # there may be no file yet, and the crawl names any other fault
        if outbox.lacks_a_round():
            outbox.end_round(_changes(db))
        outbox.begin_round()
    return outbox


def _changes(db: str) -> dict[str, Any]:
    from pagecrawl.reports.changes import ChangeOptions, ChangeReport
    from pagecrawl.store.reader import CrawlReader

    with CrawlReader(db, "last") as reader:
        return ChangeReport(reader, ChangeOptions()).news() if len(reader.runs()) > 1 else {}


def _run_command(command: str, changes: bytes) -> bool:
    if status := subprocess.run(command, shell=True, input=changes, check=False).returncode:
        say(f"pagecrawl: --on-change exited with {status}; it will get these changes again")
    return not status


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
