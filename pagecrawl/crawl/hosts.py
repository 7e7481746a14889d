"""Politeness: how many requests each host may have at once, and when its next one may go."""

import heapq
import math
from collections import deque
from itertools import count

from pagecrawl.crawl.order import JobList
from pagecrawl.records import Failure, Job

MAX_STRIKES = 10
RECOVERY_SECONDS = 1.0
BATCH_SECONDS = 0.1
MAX_BATCH = 32


class Host:
    """One host's part of `toload`, and its pace. It is asked in batches, one request at a time."""

    def __init__(self, name: str, jobs: JobList, limit: int, delay: float) -> None:
        self.name = name
        self.jobs = jobs
        self.first: deque[Job] = deque()  # these go before `jobs`
        self.limit = self.allowed = limit  # batches at once: at best, and for now
        self.delay = delay
        self.in_flight = 0
        self.strikes = 0  # pauses since its last good answer
        self.given_up: Failure | None = None
        self._latency: float | None = None
        self._answered_at = self._struck_at = self._paused_until = self._eased_at = -math.inf

    def waiting(self) -> int:
        return len(self.first) + len(self.jobs)

    def take(self) -> Job:
        return self.first.popleft() if self.first else self.jobs.take()

    def not_before(self) -> float:
        if self.given_up:
            return -math.inf
        # The delay counts from the end of an answer: no queue or handshake can then shorten it.
        return max(self._paused_until, self._answered_at + self.delay)

    def concurrency(self) -> int:
        return 1 if self.delay or self.strikes else self.allowed

    def batch_size(self) -> int:
        """As many as it answers in a moment, while that leaves work for every other slot."""
        if self.delay or self.strikes or self._latency is None:
            return 1
        in_a_moment = int(BATCH_SECONDS / max(self._latency, BATCH_SECONDS / MAX_BATCH))
        return max(1, min(in_a_moment, self.waiting() // self.allowed))

    def was_asked(self, now: float) -> None:
        self._answered_at = now

    def answered(self, seconds: float, sent_at: float, now: float) -> None:
        """A good answer: learn its speed, and let a slowed host recover by a step."""
        known = seconds if self._latency is None else self._latency
        # Quick to rise and slow to fall, so that few URLs share a batch with a slow one.
        self._latency = known + (seconds - known) * (0.5 if seconds > known else 0.2)
        if sent_at > self._struck_at:
            self.strikes = 0
            if self.allowed < self.limit and now - self._eased_at >= RECOVERY_SECONDS:
                self.allowed += 1
                self._eased_at = now

    def strike(self, cause: Failure, sent_at: float, now: float) -> bool:
        """A refusal or no answer. False if the request left before the last strike was known."""
        if sent_at <= self._struck_at:
            return False
        self._struck_at = now
        self.strikes += 1
        self.allowed = max(1, self.allowed // 2)
        if self.strikes >= MAX_STRIKES:
            message = f"gave up on {self.name} after {self.strikes} failed tries in a row: {cause}"
            self.given_up = Failure("host-given-up", message)
        return True

    def pause(self, until: float) -> None:
        self._paused_until = self._eased_at = max(self._paused_until, until)


class Turns:
    """Which host may send a batch next. Hosts take turns, and none can fill the whole pool."""

    def __init__(self) -> None:
        self._due: deque[Host] = deque()
        self._asleep: list[tuple[float, int, Host]] = []  # a heap, by not-before time
        self._listed: set[Host] = set()  # due or asleep
        self._active: set[Host] = set()  # due or in flight: these share the slots
        self._tie_breaker = count()

    def __bool__(self) -> bool:
        return bool(self._listed)

    def offer(self, host: Host) -> None:
        """Something about the host has changed."""
        if host not in self._listed:
            self._listed.add(host)
            self._active.add(host)
            self._due.append(host)

    def next(self, now: float, slots: int) -> Host | None:
        while self._asleep and self._asleep[0][0] <= now:
            host = heapq.heappop(self._asleep)[2]
            self._active.add(host)
            self._due.append(host)
        while self._due:
            host = self._due.popleft()
            if host.waiting() and (wake := host.not_before()) > now:
                heapq.heappush(self._asleep, (wake, next(self._tie_breaker), host))
            elif host.waiting() and host.in_flight < self._window(host, slots):
                self._due.append(host)
                return host
            else:
                self._listed.discard(host)
            if not host.in_flight:
                self._active.discard(host)
        return None

    def wake_time(self) -> float:
        return self._asleep[0][0] if self._asleep else math.inf

    def _window(self, host: Host, slots: int) -> float:
        window = min(host.concurrency(), math.ceil(slots / len(self._active)))
        # Where the pool itself keeps the host to its limit, batches may queue up for it.
        return math.inf if window >= slots and not (host.delay or host.strikes) else window
