"""The one way to wait. Whatever keeps a pending URL or its answer back is a `Hold`.

A hold never touches `toload` or the ledger. It returns a `Release`, and the coordinator applies it.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagecrawl.coordinator.frontier.hosts import Host
from pagecrawl.coordinator.frontier.retries import Retry
from pagecrawl.coordinator.outcomes.outcome import Arrival, Outcome
from pagecrawl.model.records import Target
from pagecrawl.model.summary import RunWarning


class Release(NamedTuple):
    """What a hold lets go of. Whatever it took, and does not name here, it keeps."""

    retries: Sequence[Retry] = ()  # for `toload`
    arrivals: Sequence[Arrival] = ()  # for the holds after this one, and then to be settled
    ended: Sequence[tuple[Target, Outcome]] = ()


KEPT = Release()


def skip(target: Target, reason: str, message: str | None = None) -> tuple[Target, Outcome]:
    return target, Outcome(target.ends("skipped", reason, message=message))


def probe(url: str, asker: str) -> Retry:
    """A request that is no part of the run. The hold that asks takes the answer."""
    # As a second try, whose failure is no strike against the host.
    return Retry(Target(url, referrer=asker, kind="probe", tries=1), "first")


class Hold:
    """The first three methods return None to let a thing pass, and else take it."""

    def admit(self, target: Target) -> Release | None:
        """A URL is about to join `toload`."""
        return None

    def check(self, target: Target, host: Host | None) -> Release | None:
        """A URL is leaving `toload`, for its host or else for the cache."""
        return None

    def answered(self, arrival: Arrival) -> Release | None:
        return None

    def settled(self, target: Target, outcome: Outcome) -> Release | None:
        """Any URL has come to its end, and its links are about to be followed."""
        return None

    def when_idle(self, may_ask: bool) -> Release:
        """Nothing else is left to do, or a limit has ended the crawl. Asked while `is_waiting`."""
        return KEPT

    def is_waiting(self) -> bool:
        """Whether it keeps something that only `when_idle` will release."""
        return False

    def warnings(self) -> Iterator[RunWarning]:
        return iter(())


class Holds:
    """Asks each hold in turn. What they release gathers in `released`."""

    def __init__(self, holds: Sequence[Hold]) -> None:
        self._holds = holds
        self.released: deque[Release] = deque()
        # These four are asked of every URL, so only the holds that have a say are called.
        self._admitting, self._checking, self._answering, self._settling = (
            [hold for hold in holds if getattr(type(hold), name) is not getattr(Hold, name)]
            for name in ("admit", "check", "answered", "settled")
        )

    def admit(self, target: Target) -> bool:
        for hold in self._admitting:
            if (release := hold.admit(target)) is not None:
                return self._take(hold, release)
        return True

    def check(self, target: Target, host: Host | None) -> bool:
        for hold in self._checking:
            if (release := hold.check(target, host)) is not None:
                return self._take(hold, release)
        return True

    def let_pass(self, arrival: Arrival, holds: Sequence[Hold] | None = None) -> bool:
        for hold in self._answering if holds is None else holds:
            if (release := hold.answered(arrival)) is not None:
                return self._take(hold, release)
        return True

    def settled(self, target: Target, outcome: Outcome) -> None:
        for hold in self._settling:
            if (release := hold.settled(target, outcome)) is not None:
                self._take(hold, release)

    def when_idle(self, may_ask: bool) -> None:
        """One at a time, from the last, since what it releases may free what the others keep."""
        for hold in reversed(self._holds):
            if hold.is_waiting():
                self._take(hold, hold.when_idle(may_ask))
                if may_ask:
                    return

    def are_waiting(self) -> bool:
        return any(hold.is_waiting() for hold in self._holds)

    def warnings(self) -> Iterator[RunWarning]:
        return (warning for hold in self._holds for warning in hold.warnings())

    def _take(self, hold: Hold, release: Release) -> bool:
        if release.arrivals:
            after = self._holds[self._holds.index(hold) + 1 :]
            passed = [each for each in release.arrivals if self.let_pass(each, after)]
            release = release._replace(arrivals=passed)
        if any(release):
            self.released.append(release)
        return False
