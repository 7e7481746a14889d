"""Politeness: how many requests each host may have at once, and when its next one may go."""

import math
from collections import deque

from pagecrawl.coordinator.order import JobList
from pagecrawl.records import Failure, Job

MAX_STRIKES = 10
RECOVERY_SECONDS = 1.0
MIN_SPACING = 0.02
MAX_SPACING = 10.0
BATCH_SECONDS = 0.1
MAX_BATCH = 32


class Host:
    """One host's part of `toload`, and its pace. It is asked in batches, one request at a time."""

    def __init__(self, name: str, jobs: JobList, limit: int, delay: float) -> None:
        self.name = name
        self.jobs = jobs
        self.first: deque[Job] = deque()  # these go before `jobs`
        self.last_tries: list[Job] = []  # these wait, if they can, until the host is well again
        self.limit = self.allowed = limit  # batches at once: at best, and for now
        self.delay = delay
        self.in_flight = 0
        self.in_trouble = False  # it has given no good answer since its last pause
        self.strikes = 0  # different URLs in a row that made it pause
        self.faults = 0  # different URLs in a row that failed in a way that may be their own
        self.given_up: Failure | None = None
        self._spacing = 0.0  # a delay of our own, for a host to which one at a time is too many
        self._latency: float | None = None
        self._answered_at = self._struck_at = self._paused_until = self._eased_at = -math.inf

    def waiting(self) -> int:
        return len(self.first) + len(self.jobs) + len(self.last_tries)

    def take(self) -> Job:
        if self.last_tries and not (self.in_trouble and (self.first or self.jobs)):
            return self.last_tries.pop()
        return self.first.popleft() if self.first else self.jobs.take()

    def not_before(self) -> float:
        if self.given_up:
            return -math.inf
        # The delay counts from the end of an answer: no queue or handshake can then shorten it.
        return max(self._paused_until, self._answered_at + max(self.delay, self._spacing))

    def goes_singly(self) -> bool:
        return self.in_trouble or self.delay > 0 or self._spacing > 0

    def concurrency(self) -> int:
        return 1 if self.goes_singly() else self.allowed

    def batch_size(self) -> int:
        """As many as it answers in a moment, while that leaves work for every other slot."""
        if self.goes_singly() or self._latency is None:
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
            self.in_trouble, self.strikes, self.faults = False, 0, 0
            if self._spacing:
                self._spacing *= 0.9 if self._spacing > MIN_SPACING / 2 else 0
            elif self.allowed < self.limit and now - self._eased_at >= RECOVERY_SECONDS:
                self.allowed += 1
                self._eased_at = now

    def strike(self, job: Job, cause: Failure, sent_at: float, now: float) -> bool:
        """A refusal or no answer. False if the request left before the last strike was known."""
        if sent_at <= self._struck_at:
            return False
        self._struck_at = now
        self.in_trouble = True
        if not job.tries:  # a URL that fails again says more of itself than of its host
            self.strikes += 1
        self.allowed = max(1, self.allowed // 2)
        if self.strikes >= MAX_STRIKES:
            message = f"gave up on {self.name} after {self.strikes} URLs in a row failed: {cause}"
            self.given_up = Failure("host-given-up", message)
        return True

    def space_out(self, sent_at: float) -> None:
        if self.allowed == 1 and sent_at > self._struck_at:
            self._spacing = min(MAX_SPACING, max(MIN_SPACING, 2 * self._spacing))

    def pause(self, until: float) -> None:
        self._paused_until = self._eased_at = max(self._paused_until, until)
