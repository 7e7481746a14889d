"""What a crawl shows on standard error while it runs: a tqdm bar, notices, and -v's lines."""

import sys
import time
from typing import TYPE_CHECKING, Any

from pagecrawl.model.records import Visit
from pagecrawl.model.terminal import printable, say
from pagecrawl.run.run import Run, problem_of

if TYPE_CHECKING:
    from tqdm import tqdm

REDRAW_SECONDS = 0.1
STALL_SECONDS = 10.0
VERBOSE_STALL_SECONDS = 2.0
MAX_URLS_SHOWN = 5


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


def describe(visit: Visit) -> str:
    """What became of a URL, in one line."""
    status = str(visit.response.status) if visit.response else "-"
    line = f"{visit.state:8} {status:>3} {visit.url}"
    if visit.state == "redirect":
        return f"{line} -> {visit.location}"
    if visit.state in ("failed", "skipped"):
        return f"{line} ({problem_of(visit).removeprefix('skipped: ')})"
    note = visit.reason or (visit.response and visit.response.source)
    return f"{line} ({note})" if note not in (None, "network") else line


def _new_bar(label: str) -> "tqdm[Any]":
    from tqdm import tqdm

    layout = "{desc}{n_fmt}/{total_fmt} |{bar}| {elapsed}{postfix}"
    return tqdm(total=1, desc=label, bar_format=layout, leave=False, dynamic_ncols=True)
