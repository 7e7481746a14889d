"""The counts of a run, in which every known URL stands exactly once."""

from collections import Counter
from typing import TypedDict


class Summary(TypedDict):
    state: str
    pages: int
    unchanged: int
    cached: int
    redirects: int
    failed: int
    pending: int
    skipped: dict[str, int]
    failures: dict[str, int]  # `failed`, by reason
    bounded: dict[str, int]  # pages that ran into a bound of the link parser, by bound
    bytes: int
    seconds: float
    pages_per_second: float


class Tally:
    def __init__(self) -> None:
        self.states: Counter[str] = Counter()
        self.bytes = 0
        self._reasons: Counter[tuple[str, str]] = Counter()
        self._sources: Counter[str | None] = Counter()

    def add(
        self,
        state: str,
        reason: str | None = None,
        source: str | None = None,
        size: int = 0,
        count: int = 1,
    ) -> None:
        self.states[state] += count
        if reason:
            self._reasons[state, reason] += count
        if state == "page":
            self._sources[source] += count
            self.bytes += size

    def summary(self, state: str, seconds: float) -> Summary:
        pages, seconds = self.states["page"], round(seconds, 3)
        return Summary(
            state=state,
            pages=pages,
            unchanged=self._sources["unchanged"],
            cached=self._sources["cache"],
            redirects=self.states["redirect"],
            failed=self.states["failed"],
            pending=self.states["pending"],
            skipped=self._by_reason("skipped"),
            failures=self._by_reason("failed"),
            bounded=self._by_reason("page"),
            bytes=self.bytes,
            seconds=seconds,
            pages_per_second=round(pages / seconds, 2) if seconds else 0.0,
        )

    def _by_reason(self, wanted: str) -> dict[str, int]:
        return {
            reason: count
            for (state, reason), count in self._reasons.most_common()
            if state == wanted and count
        }
