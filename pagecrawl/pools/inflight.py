"""The jobs that a pool has of a crawl, and what is done when a worker is lost."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Generic, NamedTuple, TypeVar

from pagecrawl.model.records import Failure, Request
from pagecrawl.pools import AsyncResult, JobPool

# A worker hands back what it could not start this soon, so a host's 429 stops every job in time.
START_SECONDS = 0.25
# A job that outlasts its time-out by this much is stuck where no time-out reaches.
GRACE_SECONDS = 5.0
# While results wait to be parsed, the pool is polled no more often than this, and less often
# if very many jobs are out.
POLL_SECONDS = 0.002
POLL_SECONDS_A_JOB = 0.000025

JobT = TypeVar("JobT")
ArrivalT = TypeVar("ArrivalT")

log = logging.getLogger(__name__)


class Submitted(NamedTuple, Generic[JobT]):
    job: JobT
    requests: list[Request]
    result: AsyncResult
    sent_at: float
    number: int


class InFlight(Generic[JobT, ArrivalT]):
    """A job keeps its place until its results are parsed, which bounds the parent's backlog."""

    def __init__(self, pool: JobPool, timeout: float, clock: Callable[[], float]) -> None:
        self._pool = pool
        self._timeout = timeout
        self._clock = clock
        self._jobs: dict[int, Submitted[JobT]] = {}  # by number, oldest first
        self._sent = 0
        self._stalled = 0
        self._awaits_widening = False
        self._arrived: deque[deque[ArrivalT]] = deque()
        self._poll_at = 0.0
        self.jobs = self._jobs.values()

    def __bool__(self) -> bool:
        return bool(self._jobs or self._arrived)

    def count(self) -> int:
        """Of URLs."""
        return sum(len(each.requests) for each in self.jobs) + sum(map(len, self._arrived))

    def urls(self) -> list[str]:
        return [request.url for each in list(self.jobs) for request in each.requests]

    def has_room(self, one_at_a_time: bool, most_jobs: int) -> bool:
        most = 1 if one_at_a_time else min(most_jobs, self._pool.capacity) + self._stalled
        return len(self._jobs) + len(self._arrived) < most and not self._awaits_widening

    def widen(self) -> None:
        """Jobs that are queued for one host would all start, so they first have to go or expire."""
        latest = next(reversed(self.jobs)) if len(self._jobs) > self._pool.slots else None
        self._awaits_widening = bool(latest and self._clock() <= latest.sent_at + START_SECONDS)
        if not self._awaits_widening:
            self._pool.widen()

    def seconds_to_wake(self) -> float:
        return START_SECONDS if self._awaits_widening else math.inf

    def is_poll_due(self) -> bool:
        return not self._arrived or self._clock() >= self._poll_at

    def note_poll(self) -> None:
        self._poll_at = self._clock() + max(POLL_SECONDS, POLL_SECONDS_A_JOB * len(self._jobs))
        if spare := self._pool.spare_slots:
            # A job has stalled once many have overtaken it. Its age would not do: on a congested
            # line all jobs are old, and more of them would make that worse.
            overtaken = self._sent - 2 * self._pool.capacity
            self._stalled = min(spare, sum(1 for _ in takewhile(overtaken.__gt__, self._jobs)))

    def add(self, job: JobT, requests: list[Request], result: AsyncResult, sent_at: float) -> None:
        self._sent += 1
        self._jobs[self._sent] = Submitted(job, requests, result, sent_at, self._sent)

    def land(self, submitted: Submitted[JobT], arrivals: Iterable[ArrivalT]) -> None:
        del self._jobs[submitted.number]
        if to_parse := deque(arrivals):
            self._arrived.append(to_parse)

    def next_arrival(self) -> ArrivalT | None:
        if not self._arrived:
            return None
        arrival = self._arrived[0].popleft()
        if not self._arrived[0]:
            self._arrived.popleft()
        return arrival

    def heal(self) -> Iterator[tuple[Submitted[JobT], list[Failure]]]:
        """A Pool that lost a worker cannot be trusted: build another. Yields the jobs it took."""
        if self._pool.broken():
            cause = "a worker died"
        elif self._jobs and self._is_stuck(next(iter(self.jobs))):
            cause = "a worker got stuck past the time-out"
        else:
            return
        log.warning("%s; starting new workers and sending their URLs again", cause)
        self._pool.rebuild()
        lost = Failure("worker-lost", f"{cause} each time that it was loaded")
        for submitted in [each for each in self.jobs if not each.result.ready()]:
            yield submitted, [lost] * len(submitted.requests)

    def _is_stuck(self, submitted: Submitted[JobT]) -> bool:
        allowed = START_SECONDS + self._timeout + GRACE_SECONDS
        if order := submitted.requests[0].render:
            allowed += order.overtime
        return self._clock() > submitted.sent_at + allowed and not submitted.result.ready()
