"""The account of a run: every change in a URL's state is counted and recorded here."""

from collections.abc import Callable

from pagecrawl.coordinator.outcomes.warnings import Warnings
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import State, Target, Visit
from pagecrawl.model.summary import Summary

COMMIT_SECONDS = 0.1


class Ledger:
    def __init__(self, recorder: Recorder, clock: Callable[[], float]) -> None:
        self.tally = recorder.tally()
        self.warnings = Warnings(recorder, self.tally)
        self._recorder = recorder
        self._clock = clock
        self._started = self._committed = clock()
        self._paused_at: float | None = None
        self._news: list[Visit] = []

    def open(self, target: Target) -> None:
        """A new URL is pending."""
        self.tally.states["pending"] += 1
        self._recorder.record(Visit(target.url, "pending", *target[1:4]))

    def reopen(
        self, target: Target, state: State, reason: str | None, status: int | None = None
    ) -> None:
        """A URL that was skipped, failed or redirected is pending again."""
        self.tally.add(state, reason, count=-1, status=status)
        self.open(target)

    def retract(self, visit: Visit) -> None:
        """What this command has recorded of a URL does not stand."""
        self.tally.count(visit, -1)
        self.open(visit.target())

    def record(self, visit: Visit) -> None:
        """A pending URL has come to its end."""
        self._recorder.record(visit)
        self.tally.states["pending"] -= 1
        self.tally.count(visit)
        self.warnings.hear(visit)
        self._news.append(visit)

    def move(self, target: Target) -> None:
        self._recorder.move(target.url, target.depth, target.referrer)

    def take_news(self) -> list[Visit]:
        news, self._news = self._news, []
        return news

    def commit_if_due(self) -> None:
        """Called only between results, so that a page and its links commit together."""
        now = self._clock()
        if now - self._committed >= COMMIT_SECONDS:
            self._committed = now
            self.warnings.save()
            self._recorder.commit(self.seconds(), wait=False)

    def pause(self) -> None:
        """Commit, and stop counting the time until `carry_on`."""
        if self._paused_at is None:
            self._paused_at = self._clock()
            self.warnings.save()
            self._recorder.commit(self.seconds())

    def carry_on(self) -> None:
        if self._paused_at is not None:
            self._started += self._clock() - self._paused_at
            self._paused_at = None

    def summary(self, state: str) -> Summary:
        return self.tally.summary(state, self.seconds(), self.warnings.current())

    def close(self, summary: Summary) -> None:
        self.warnings.save()
        self._recorder.close(summary["seconds"], summary["state"])

    def seconds_this_time(self) -> float:
        return (self._clock() if self._paused_at is None else self._paused_at) - self._started

    def seconds(self) -> float:
        return self._recorder.seconds_before + self.seconds_this_time()
