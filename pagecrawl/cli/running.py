"""Running a crawl in the foreground: progress, Ctrl-C, and the exit status."""

import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from pagecrawl.api.run import Run, problem_of
from pagecrawl.cli.progress import Progress
from pagecrawl.config import Config
from pagecrawl.records import Visit
from pagecrawl.summary import Summary
from pagecrawl.terminal import printable

_NO_CONNECTION = ("dns", "connect", "tls", "proxy", "timeout", "reset", "host-given-up")
_EXIT_STATUSES = {
    **dict.fromkeys((*_NO_CONNECTION, "private-address", "not-cached"), 4),
    **dict.fromkeys(("robots", "robots-unreachable"), 5),
    **dict.fromkeys(("http", "redirect-loop", "too-many-redirects", "bad-redirect"), 6),
    **dict.fromkeys(("truncated", "protocol", "too-large", "content-type", "binary-extension"), 7),
}


class Ending(NamedTuple):
    summary: Summary
    exit_status: int


def exit_status_of(visit: Visit) -> int:
    return _EXIT_STATUSES.get(visit.reason or "", 1)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def run_to_end(
    seeds: Sequence[str],
    config: Config,
    verbose: bool = False,
    quiet: bool = False,
    label: str = "",
) -> Ending:
    with Run(seeds, config) as run:
        if run.resumed:
            left = run.tally.states["pending"]
            say(f"Resuming {config.db}: {run.tally.states['page']:,} pages done, {left:,} left.")
        stopped = run_in_foreground(run, verbose, quiet, label)
    for visit in run.seed_problems:
        say(f"pagecrawl: {visit.url}: {problem_of(visit)}")
    summary = run.summary()
    if stopped:
        return Ending(summary, stopped)
    nothing_loaded = run.seed_problems and not summary["pages"]
    return Ending(summary, exit_status_of(run.seed_problems[0]) if nothing_loaded else 0)


def run_in_foreground(run: Run, verbose: bool, quiet: bool, label: str) -> int:
    """Step until the run is over. The exit status for the signal that stopped it, or 0."""
    with _stopping_on_signals(run) as signals, Progress(run, verbose, quiet, label) as progress:
        while not run.over:
            progress.update(run.step())
        run.close()
    return 128 + signals[0] if signals else 0


@contextmanager
def _stopping_on_signals(run: Run) -> Iterator[list[int]]:
    """The first signal stops the run between two steps. A second acts as it normally would."""
    received: list[int] = []
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(number: int, frame: object) -> None:
        received.append(number)
        run.stop()
        restore()

    before = {number: signal.getsignal(number) for number in numbers}
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield received
    finally:
        restore()
