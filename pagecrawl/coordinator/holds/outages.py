"""The last round: before a crawl ends, what met a transient fault gets another try.

A *probe*, a request for a page that has loaded, tells a host that is away from a broken URL. The
first is waited for, and the second is not.
"""

import logging
from collections.abc import Callable

from pagecrawl.coordinator.frontier.hosts import Host, Hosts
from pagecrawl.coordinator.frontier.retries import Retry, failure_of
from pagecrawl.coordinator.holds import KEPT, Hold, Release, probe
from pagecrawl.coordinator.holds.robots import RobotsGate
from pagecrawl.coordinator.outcomes.outcome import Arrival
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.reasons import is_transient
from pagecrawl.model.records import Failure, Result, Target
from pagecrawl.model.urls import origin_of

PATIENCE_SECONDS = 90.0  # from a host's first fault
MIN_PROBE_DELAY, MAX_PROBE_DELAY = 1.0, 10.0
LATER_SECONDS = 10.0  # a host that never answered is tried again if its fault is this old

log = logging.getLogger(__name__)


class LastRound(Hold):
    def __init__(
        self, retries: int, hosts: Hosts, robots: RobotsGate, clock: Callable[[], float]
    ) -> None:
        self._retries = retries
        self._hosts = hosts
        self._robots = robots
        self._clock = clock
        self._waiting: dict[Host, list[Arrival]] = {}
        self._failed_at: dict[Host, float] = {}
        self._announced: set[Host] = set()

    def answered(self, arrival: Arrival) -> Release | None:
        target, _, result, _ = arrival
        if target.kind == "probe":
            return self._hear_probe(target, result)
        if not (_is_transient(result) and self._retries and KINDS[target.kind].in_last_round):
            return None
        if target.in_last_round:
            return None
        host = self._hosts.of(target.url)
        marked = arrival._replace(target=target._replace(in_last_round=True))
        self._waiting.setdefault(host, []).append(marked)
        self._failed_at[host] = self._clock()
        return KEPT

    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def when_idle(self, may_ask: bool) -> Release:
        retries, final = [], []
        for host, arrivals in list(self._waiting.items()):
            if may_ask and host.last_page:
                retries.append(probe(host.last_page, "outage"))
            elif may_ask and self._is_worth_a_try(host, arrivals[-1].result):
                retries += self._try_again(host)
            else:
                final += self._waiting.pop(host)
        return Release(retries, final)

    def _hear_probe(self, target: Target, result: Result) -> Release:
        host = self._hosts.of(target.url)
        if not _is_transient(result):
            return Release(self._try_again(host))
        away = self._clock() - (host.failing_since or 0.0)
        if away >= PATIENCE_SECONDS:
            return Release(arrivals=self._waiting.pop(host, []))
        if host not in self._announced:
            self._announced.add(host)
            message = "%s is away (%s); waiting up to %.0f s for it"
            log.info(message, host.name, failure_of(result), PATIENCE_SECONDS - away)
        delay = min(MAX_PROBE_DELAY, max(MIN_PROBE_DELAY, away / 4))
        return Release([Retry(target, "first", delay)])

    def _is_worth_a_try(self, host: Host, result: Result) -> bool:
        """A host from which no page has come is never waited for, not even for one time-out."""
        is_slow = isinstance(result, Failure) and result.kind in ("timeout", "host-given-up")
        return not is_slow and self._clock() - self._failed_at[host] >= LATER_SECONDS

    def _try_again(self, host: Host) -> list[Retry]:
        host.forgive()
        targets = [arrival.target for arrival in self._waiting.pop(host, [])]
        for origin in {origin_of(target.url) for target in targets}:
            self._robots.forget_failure(origin)
        return list(map(Retry, targets))


def _is_transient(result: Result) -> bool:
    if isinstance(result, Failure):
        return is_transient(result.kind, None)
    return result.status >= 400 and is_transient("http", result.status)
