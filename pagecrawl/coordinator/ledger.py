"""The account of a run: every change in a URL's state is counted and recorded here."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Protocol

from pagecrawl.records import Failure, Job, KnownUrl, Response, State, Visit
from pagecrawl.summary import Tally

COMMIT_SECONDS = 0.1


class Recorder(Protocol):
    """Where a run is kept."""

    resumed: bool
    seconds_before: float

    def record(self, visit: Visit) -> None: ...

    def move(self, url: str, depth: int, referrer: str | None) -> None:
        """A shorter path to a recorded URL was found."""

    def commit(self, seconds: float) -> None: ...

    def start_commit(self, seconds: float) -> None:
        """The same, without waiting for the disk. A later call raises if it failed."""

    def close(self, seconds: float, state: str) -> None: ...

    def tally(self) -> Tally: ...

    def known_urls(self) -> Iterator[KnownUrl]: ...

    def pages_by_host(self) -> Counter[str]: ...

    def stored(self, url: str) -> Visit | None:
        """What this run has committed of a URL, with the body."""

    def earlier(self, url: str, body: bool) -> Response | None:
        """The page as the latest earlier run that loaded it has it."""


class NoRecorder:
    """The recorder of a run that keeps nothing."""

    resumed = False
    seconds_before = 0.0

    def record(self, visit: Visit) -> None: ...

    def move(self, url: str, depth: int, referrer: str | None) -> None: ...

    def commit(self, seconds: float) -> None: ...

    def start_commit(self, seconds: float) -> None: ...

    def close(self, seconds: float, state: str) -> None: ...

    def tally(self) -> Tally:
        return Tally()

    def known_urls(self) -> Iterator[KnownUrl]:
        return iter(())

    def pages_by_host(self) -> Counter[str]:
        return Counter()

    def stored(self, url: str) -> Visit | None:
        return None

    def earlier(self, url: str, body: bool) -> Response | None:
        return None


class Ledger:
    def __init__(self, recorder: Recorder, clock: Callable[[], float]) -> None:
        self.recorder = recorder
        self.tally = recorder.tally()
        self._clock = clock
        self._started = self._committed = clock()
        self.paused_at: float | None = None
        self._news: list[Visit] = []

    def open(self, job: Job) -> None:
        """A new URL is pending."""
        self.tally.states["pending"] += 1
        self.recorder.record(Visit(job.url, "pending", job.depth, job.referrer, job.kind))

    def reopen(self, job: Job, state: State, reason: str | None, status: int | None = None) -> None:
        """A URL that was skipped, failed or redirected is pending again."""
        self.tally.add(state, reason, count=-1, status=status)
        self.open(job)

    def settle(
        self,
        job: Job,
        state: State,
        reason: str | None = None,
        message: str | None = None,
        response: Response | None = None,
        location: str | None = None,
        noindex: bool = False,
    ) -> None:
        """A pending URL has come to its end."""
        url, depth, referrer, kind = job[:4]
        visit = Visit(
            url, state, depth, referrer, kind, reason, message, response, location, noindex
        )
        self.recorder.record(visit)
        self.tally.states["pending"] -= 1
        self.tally.count(visit)
        self._news.append(visit)

    def fail(self, job: Job, failure: Failure, response: Response | None = None) -> None:
        # Refusing an address is our own rule, not the site's fault.
        state: State = "skipped" if failure.kind == "private-address" else "failed"
        self.settle(job, state, failure.kind, failure.message, response)

    def take_news(self) -> list[Visit]:
        news, self._news = self._news, []
        return news

    def commit_if_due(self) -> None:
        """Called only between answers, so that a page and its links commit together."""
        now = self._clock()
        if now - self._committed >= COMMIT_SECONDS:
            self._committed = now
            self.recorder.start_commit(self.seconds())

    def pause(self) -> None:
        """Commit, and stop counting the time until `carry_on`."""
        if self.paused_at is None:
            self.paused_at = self._clock()
            self.recorder.commit(self.seconds())

    def carry_on(self) -> None:
        if self.paused_at is not None:
            self._started += self._clock() - self.paused_at
            self.paused_at = None

    def seconds_this_time(self) -> float:
        return (self._clock() if self.paused_at is None else self.paused_at) - self._started

    def seconds(self) -> float:
        return self.recorder.seconds_before + self.seconds_this_time()
