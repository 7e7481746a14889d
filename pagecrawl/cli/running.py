"""Running a crawl in the foreground: a tqdm bar, notices, Ctrl-C, and the exit status."""

import json
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from pagecrawl.cli.summaries import describe, format_summary
from pagecrawl.model.config import Config
from pagecrawl.model.reasons import reason_of
from pagecrawl.model.records import Visit, problem_of
from pagecrawl.model.summary import Summary
from pagecrawl.model.terminal import (
    counted,
    exit_status_after,
    handling,
    logging_to,
    printable,
    say,
    termination_signals,
)
from pagecrawl.run.run import IncompleteCrawl, Run

if TYPE_CHECKING:
    from tqdm import tqdm

REDRAW_SECONDS = 0.1
STALL_SECONDS = 10.0
VERBOSE_STALL_SECONDS = 2.0
MAX_URLS_SHOWN = 5


_ADVICE = {
    "interrupted": " Run the same command to resume.",
    "limit": " Use --resume, with a higher limit or none, to go on.",
}


class Ending(NamedTuple):
    summary: Summary
    exit_status: int
    longest_delay: float  # that any host was given


def run_to_end(
    seeds: Sequence[str],
    config: Config,
    verbose: bool = False,
    quiet: bool = False,
    label: str = "",
) -> Ending:
    # A command has no database open yet, so its workers can start the quick way.
    with Run(seeds, replace(config, start_method=config.start_method or "fork")) as run:
        if run.resumed:
            done, left = counted(run.tally.states["page"], "page"), run.tally.states["pending"]
            say(f"Resuming {config.db}: {done} done, {left:,} left.")
        stopped = run_in_foreground(run, verbose, quiet, label)
    for visit in run.seed_problems:
        say(f"pagecrawl: {visit.url}: {problem_of(visit)}")
    summary = run.summary()
    nothing_loaded = run.seed_problems and not summary["pages"]
    status = stopped or (
        reason_of(run.seed_problems[0].reason).exit_status if nothing_loaded else 0
    )
    if not status and config.strict and not summary["complete"]:
        status = IncompleteCrawl.exit_status
    return Ending(summary, status, run.longest_delay())


def print_summary(ending: Ending, db: str | None, as_json: bool) -> None:
    print(json.dumps(ending.summary) if as_json else format_summary(ending.summary), flush=True)
    if db and not as_json:
        say(f"Saved in {db}.{_ADVICE.get(ending.summary['state'], '')}")


def run_in_foreground(run: Run, verbose: bool, quiet: bool, label: str) -> int:
    """Step until the run is over. The exit status for the signal that stopped it, or 0."""
    received: list[tuple[int, float]] = []

    def stop(number: int) -> None:
        received.append((number, time.monotonic()))
        run.stop()
        # Wrappers often pass one Ctrl-C on twice; a later one is a person who will not wait.
        if received[-1][1] - received[0][1] > 1:
            raise KeyboardInterrupt

    signals = handling(stop, signal.SIGINT, *termination_signals())
    with (
        signals,
        closing(Progress(run, verbose, quiet, label)) as progress,
        logging_to(progress.say),
    ):
        while not run.over:
            progress.update(run.step())
        run.close()
    return exit_status_after(received[0][0]) if received else 0


class Progress:
    def __init__(self, run: Run, verbose: bool, quiet: bool, label: str = "") -> None:
        self._run = run
        self._verbose = verbose
        self._stall_seconds = VERBOSE_STALL_SECONDS if verbose else STALL_SECONDS
        self._pages_before = run.tally.states["page"]
        self._started = self._drawn = self._moved = time.monotonic()
        self._bar = None if quiet or not sys.stderr.isatty() else _new_bar(label)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def update(self, visits: list[Visit]) -> None:
        now = time.monotonic()
        if visits:
            self._moved = now
        if self._verbose:
            for visit in visits:
                self.say(describe(visit))
        if now - self._drawn >= REDRAW_SECONDS:
            self._drawn = now
            self._draw(now)
            if now - self._moved >= self._stall_seconds:
                self._moved = now
                self._show_in_flight()

    def _draw(self, now: float) -> None:
        if self._bar is None:
            return
        states = self._run.tally.states
        done = states["page"] + states["redirect"] + states["failed"]
        speed = (states["page"] - self._pages_before) / (now - self._started)
        in_flight = len(self._run.urls_in_flight())
        self._bar.n, self._bar.total = done, done + states["pending"]
        self._bar.set_postfix_str(
            f"{speed:.0f} pages/s, {in_flight} in flight, {states['failed']} failed"
        )

    def _show_in_flight(self) -> None:
        if urls := self._run.urls_in_flight():
            more = f" and {len(urls) - MAX_URLS_SHOWN} more" if len(urls) > MAX_URLS_SHOWN else ""
            self.say(f"waiting for {' '.join(urls[:MAX_URLS_SHOWN])}{more}")

    def say(self, line: str) -> None:
        """Without tearing the bar."""
        if self._bar is None:
            say(line)
        else:
            self._bar.write(printable(line), file=sys.stderr)


def _new_bar(label: str) -> "tqdm[Any]":
    from tqdm import tqdm

    layout = "{desc}{n_fmt}/{total_fmt} |{bar}| {elapsed}{postfix}"
    return tqdm(total=1, desc=label, bar_format=layout, leave=False, dynamic_ncols=True)
