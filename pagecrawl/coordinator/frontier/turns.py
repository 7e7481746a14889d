"""Which host may have the next job.

Servers take turns, and a slow one cannot fill the pool. So do the hosts of each, within its turns.
"""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sized
from itertools import count, islice

from pagecrawl.coordinator.frontier.hosts import Host, Server

RECOUNT_SECONDS = 0.1
MOST_COMPARED = 100  # servers, and hosts of each, whose ranks are compared for one turn


class Turns:
    def __init__(
        self, lists: Mapping[Host, Sized], rank: Callable[[Host], float] | None = None
    ) -> None:
        """With `rank`, the host whose next URL ranks highest goes first."""
        self._rank = rank
        self._lists = lists  # what waits for each host
        self._lines: dict[Server, deque[Host]] = defaultdict(deque)
        self._due: deque[Server] = deque()
        self._asleep: list[tuple[float, int, Host | Server]] = []  # a heap, by not-before time
        self._listed: set[Host | Server] = set()  # due, in a line, or asleep
        self._crowded: list[Server] = []  # would take more jobs, but for the other servers
        self._tie_breaker = count()
        # The servers that share the pool's slots, and whether each has been busy since the recount.
        self._sharers: dict[Server, bool] = {}
        self._demand = 0  # the slots that they could use in all
        self._recount_at = 0.0

    def __bool__(self) -> bool:
        return bool(self._listed)

    def offer(self, host: Host) -> None:
        """The host has a new URL, or it and its server have a free slot."""
        # A host's first page follows its robots.txt at once, and not after every other host's.
        is_urgent = False
        if host not in self._listed and self._lists[host]:
            self._listed.add(host)
            is_urgent = host.asked_for == {"robots"} and not host.in_trouble
            line = self._lines[host.server]
            (line.appendleft if is_urgent else line.append)(host)
        if host.server not in self._listed:
            self._offer_server(host.server, is_urgent)

    def next(self, now: float, slots: int) -> Host | None:
        """The host has had its turn then, until it is offered again."""
        if now >= self._recount_at:
            self._recount(now)
        while self._asleep and self._asleep[0][0] <= now:
            sleeper = heapq.heappop(self._asleep)[2]
            self._listed.discard(sleeper)
            self.offer(sleeper) if isinstance(sleeper, Host) else self._offer_server(sleeper)
        while self._due:
            if self._rank:
                self._put_best_first(self._rank)
            server = self._due.popleft()
            if not self._sleeps(server, now):
                self._listed.discard(server)
                if host := self._next_of(server, now, slots):
                    return host
        return None

    def _put_best_first(self, rank: Callable[[Host], float]) -> None:
        places = [
            (rank(host), -turn, -place)
            for turn, server in enumerate(islice(self._due, MOST_COMPARED))
            for place, host in enumerate(islice(self._lines[server], MOST_COMPARED))
        ]
        _, turn, place = max(places, default=(0, 0, 0))
        self._due.rotate(turn)
        self._lines[self._due[0]].rotate(place)

    def in_line(self, server: Server) -> int:
        return len(self._lines[server])

    def companion(self, server: Server, now: float) -> Host | None:
        """The next in the line, if it can share a job with the host that has just had its turn."""
        line = self._lines[server]
        if not line or line[0].goes_singly() or line[0].jobs_out or line[0].not_before() > now:
            return None
        self._listed.discard(line[0])
        return line.popleft()

    def wake_time(self) -> float:
        wake = self._asleep[0][0] if self._asleep else math.inf
        return min(wake, self._recount_at) if self._crowded else wake

    def _offer_server(self, server: Server, is_urgent: bool = False) -> None:
        if server not in self._listed and self._lines[server]:
            self._listed.add(server)
            (self._due.appendleft if is_urgent else self._due.append)(server)

    def _sleeps(self, sleeper: Host | Server, now: float) -> bool:
        if (wake := sleeper.not_before()) > now:
            heapq.heappush(self._asleep, (wake, next(self._tie_breaker), sleeper))
        return wake > now

    def _next_of(self, server: Server, now: float, slots: int) -> Host | None:
        line = self._lines[server]
        while line:
            host = line[0]
            if self._lists[host] and self._sleeps(host, now):
                line.popleft()
                continue
            may_go = self._lists[host] and self._has_room(host, slots)
            if not may_go and self._lists[host] and host.jobs_out < host.concurrency():
                return None  # it is the server that is full, so the host keeps its place
            self._listed.discard(line.popleft())
            if may_go:
                return host
        return None

    def _has_room(self, host: Host, slots: int) -> bool:
        server = host.server
        allowed = server.concurrency()
        if server not in self._sharers:
            self._demand += allowed
        self._sharers[server] = True
        if len(self._sharers) == 1 and allowed >= slots and not server.goes_singly():
            # The pool itself keeps to its limit, so jobs may queue up for it.
            is_free = host.concurrency() >= slots and not host.goes_singly()
            return is_free or host.jobs_out < host.concurrency()
        if host.jobs_out >= host.concurrency() or server.jobs_out >= allowed:
            return False
        # An equal share, or what the others leave, or a tenth: whichever is most.
        share = max(slots / len(self._sharers), slots - self._demand + allowed, slots // 10)
        if server.jobs_out >= share and server not in self._crowded:
            self._crowded.append(server)
        return server.jobs_out < share

    def _recount(self, now: float) -> None:
        # A server whose last answer is still being parsed must keep its share for a moment.
        self._sharers = {
            server: bool(server.jobs_out)
            for server, was_busy in self._sharers.items()
            if was_busy or server.jobs_out
        }
        self._demand = sum(server.concurrency() for server in self._sharers)
        self._recount_at = now + RECOUNT_SECONDS
        while self._crowded:
            self._offer_server(self._crowded.pop())
