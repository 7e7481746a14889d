"""The runs of several contenders on one site, and their table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from typing import Any, NamedTuple

from bench.processes import Usage
from bench.report import print_note, print_table
from bench.sites import Coverage

_BUSY_SERVER = 0.8  # of one core
_HEADS = (
    *("", "runs", "seconds", "pages/s", "CPU s", "peak MB"),
    *("main µs/page", "main MB", "server CPU", "pages"),
)


class Run(NamedTuple):
    usage: Usage
    coverage: Coverage
    crawl_seconds: float  # from the first request to the last, so without start-up
    server_cpu: float


@dataclass
class Race:
    pages: int
    server_rate: float  # answers a second to a plain client, with no latency
    runs: dict[str, list[Run]]
    failures: dict[str, str] = field(default_factory=dict)

    def median(self, name: str, value: Callable[[Run], float]) -> float | None:
        """None unless the contender ran, and every time fetched the site's pages and no others."""
        runs = self.runs.get(name)
        if not runs or name in self.failures:
            return None
        if any(run.coverage.missing or run.coverage.extra for run in runs):
            return None
        return median(map(value, runs))

    def seconds(self, name: str) -> float | None:
        return self.median(name, lambda run: run.usage.seconds)

    def speed_up(self, peer: str) -> float | None:
        """How many times as fast as the peer pagecrawl was, whole process."""
        ours, theirs = self.seconds("pagecrawl"), self.seconds(peer)
        return theirs / ours if ours and theirs else None

    def share_of(self, peer: str, value: Callable[[Run], float] | None = None) -> float | None:
        """pagecrawl's seconds, or another value, as a share of the peer's."""
        value = value or (lambda run: run.usage.seconds)
        ours, theirs = self.median("pagecrawl", value), self.median(peer, value)
        return ours / theirs if ours and theirs else None

    def faults(self, name: str) -> int:
        """Pages that the contender missed, added or repeated; a run that failed missed all."""
        counted = sum(sum(run.coverage) for run in self.runs[name])
        return counted + self.pages * (name in self.failures)

    def print(self) -> None:
        finished = {name: runs for name, runs in self.runs.items() if runs}
        print_table(_HEADS, [self._row(*each) for each in finished.items()], "<><><<<<><")
        for name, failure in self.failures.items():
            print_note(f"{name} failed: {failure}")
        print_note(f"With no latency, a plain client gets {self.server_rate:,.0f} pages/s.")
        if ours := [run.usage for run in self.runs["pagecrawl"]]:
            meter = median(usage.meter_cpu / usage.seconds for usage in ours)
            print_note(f"Measuring pagecrawl took {meter:.1%} of a core.")
        for name, runs in finished.items():
            if _server_share(runs) > _BUSY_SERVER:
                print_note(f"The server was busy enough to hold {name} back.")

    def as_json(self) -> dict[str, Any]:
        runs = {name: [_run_as_json(run) for run in runs] for name, runs in self.runs.items()}
        return vars(self) | {"runs": runs}

    def _row(self, name: str, runs: list[Run]) -> list[str]:
        usages = [run.usage for run in runs]
        return [
            name,
            str(len(runs)),
            _spread([usage.seconds for usage in usages], 2),
            f"{self.pages / median(usage.seconds for usage in usages):,.0f}",
            _spread([usage.cpu for usage in usages], 1),
            _spread([usage.memory / 1e6 for usage in usages], 0),
            _spread([usage.main_cpu / self.pages * 1e6 for usage in usages], 0),
            _spread([usage.main_memory / 1e6 for usage in usages], 0),
            f"{_server_share(runs):.0%}",
            str(max((run.coverage for run in runs), key=sum)),
        ]


def _server_share(runs: list[Run]) -> float:
    return median(run.server_cpu / run.usage.seconds for run in runs)


def _spread(values: list[float], digits: int) -> str:
    middle = f"{median(values):.{digits}f}"
    if len(values) == 1:
        return middle
    return f"{middle} ({min(values):.{digits}f}-{max(values):.{digits}f})"


def _run_as_json(run: Run) -> dict[str, Any]:
    return run._asdict() | {"usage": run.usage._asdict(), "coverage": run.coverage._asdict()}
