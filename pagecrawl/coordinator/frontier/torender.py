"""The part of `toload` that waits for a tab: pages that are loaded, and are yet to be rendered."""

from collections import defaultdict, deque

from pagecrawl.coordinator.frontier.hosts import Host
from pagecrawl.coordinator.frontier.turns import Turns
from pagecrawl.model.records import Target

MAX_AT_ONCE = 6  # requests of one page to its host, as in a browser


class ToRender:
    def __init__(self, is_host_limit_given: bool) -> None:
        self._most_at_once = 1 if is_host_limit_given else MAX_AT_ONCE
        self._lines: dict[Host, deque[Target]] = defaultdict(deque)
        self.turns = Turns(self._lines)
        self._tabs_busy = 0

    def add(self, target: Target, host: Host) -> None:
        self._lines[host].append(target)
        self.turns.offer(host)

    def take(self, now: float, slots: int, tabs: int) -> tuple[Host, Target, int] | None:
        """With how many of the host's requests at once the page may have to itself."""
        if self._tabs_busy >= tabs or not (host := self.turns.next(now, slots)):
            return None
        self._tabs_busy += 1
        share = host.concurrency() // tabs
        free = min(each.concurrency() - each.jobs_out for each in (host, host.server))
        return host, self._lines[host].popleft(), max(1, min(share, free, self._most_at_once))

    def job_ended(self, host: Host, target: Target) -> None:
        """Any job of the host, since each one leaves room for another."""
        self._tabs_busy -= target.answer is not None
        self.turns.offer(host)
