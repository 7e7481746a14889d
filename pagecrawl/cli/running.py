"""Running a crawl in the foreground: progress, Ctrl-C, and the exit status."""

import signal
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from pagecrawl.cli.progress import Progress
from pagecrawl.model.config import Config
from pagecrawl.model.reasons import reason_of
from pagecrawl.model.summary import Summary
from pagecrawl.model.terminal import (
    counted,
    exit_status_after,
    handling,
    logging_to,
    say,
    termination_signals,
)
from pagecrawl.run.run import IncompleteCrawl, Run, problem_of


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
