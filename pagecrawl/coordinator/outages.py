"""The last round: before a crawl ends, what failed in a way that may pass gets another try.

A *probe*, a request for a page that has loaded, tells a host that is away from a broken URL. The
first is waited for, and the second is not.
"""

import logging
from collections.abc import Callable
from typing import NamedTuple

from pagecrawl.config import Config
from pagecrawl.coordinator.hosts import Host, Hosts
from pagecrawl.coordinator.outcome import Arrival
from pagecrawl.coordinator.retries import Retry, failure_of
from pagecrawl.kinds import KINDS
from pagecrawl.records import Failure, Result, Target, may_pass

PATIENCE_SECONDS = 90.0  # from a host's first fault
MIN_PROBE_DELAY, MAX_PROBE_DELAY = 1.0, 10.0
LATER_SECONDS = 10.0  # a host that never answered is tried again if its fault is this old

log = logging.getLogger(__name__)


class Plan(NamedTuple):
    retries: list[Retry]
    final: list[Arrival]  # these failures stand


class LastRound:
    """The URLs that wait here are still pending."""

    def __init__(self, config: Config, hosts: Hosts, clock: Callable[[], float]) -> None:
        self._retries = 0 if config.offline else config.retries
        self._hosts = hosts
        self._clock = clock
        self._waiting: dict[Host, list[Arrival]] = {}
        self._failed_at: dict[Host, float] = {}
        self._announced: set[Host] = set()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def postpones(self, arrival: Arrival) -> bool:
        """Whether the result is a failure that is kept for the last round."""
        target, _, result = arrival
        if not (_may_pass(result) and self._retries and KINDS[target.kind].in_last_round):
            return False
        if target.in_last_round:
            return False
        host = self._hosts.of(target.url)
        marked = arrival._replace(target=target._replace(in_last_round=True))
        self._waiting.setdefault(host, []).append(marked)
        self._failed_at[host] = self._clock()
        return True

    def begin(self) -> Plan:
        """For when there is nothing else to do."""
        plan = Plan([], [])
        for host, arrivals in list(self._waiting.items()):
            if host.last_page:
                # As a second try, which is no strike against the host.
                plan.retries.append(Retry(Target(host.last_page, kind="probe", tries=1), "first"))
            elif self._is_worth_a_try(host, arrivals[-1].result):
                plan.retries.extend(self._try_again(host))
            else:
                plan.final.extend(self._waiting.pop(host))
        return plan

    def hear_probe(self, probe: Target, result: Result) -> Plan:
        host = self._hosts.of(probe.url)
        if not _may_pass(result):
            return Plan(self._try_again(host), [])
        away = self._clock() - (host.failing_since or 0.0)
        if away >= PATIENCE_SECONDS:
            return Plan([], self._waiting.pop(host, []))
        if host not in self._announced:
            self._announced.add(host)
            message = "%s is away (%s); waiting up to %.0f s for it"
            log.info(message, host.name, failure_of(result), PATIENCE_SECONDS - away)
        delay = min(MAX_PROBE_DELAY, max(MIN_PROBE_DELAY, away / 4))
        return Plan([Retry(probe, "first", delay)], [])

    def give_up(self) -> Plan:
        """For when a limit has ended the crawl."""
        final = [arrival for arrivals in self._waiting.values() for arrival in arrivals]
        self._waiting.clear()
        return Plan([], final)

    def _is_worth_a_try(self, host: Host, result: Result) -> bool:
        """A host from which no page has come is never waited for, not even for one time-out."""
        is_slow = isinstance(result, Failure) and result.kind in ("timeout", "host-given-up")
        return not is_slow and self._clock() - self._failed_at[host] >= LATER_SECONDS

    def _try_again(self, host: Host) -> list[Retry]:
        host.forgive()
        return [Retry(arrival.target) for arrival in self._waiting.pop(host, [])]


def _may_pass(result: Result) -> bool:
    if isinstance(result, Failure):
        return may_pass(result.kind, None)
    return result.status >= 400 and may_pass("http", result.status)
