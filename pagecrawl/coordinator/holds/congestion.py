"""Many servers that fail at once share something that is overloaded: a proxy, a machine, the line.

The threads that the Pool has taken on may be the cause, so they then rest, and come back by steps.
"""

import sys
from collections import deque

from pagecrawl.coordinator.frontier.hosts import Server
from pagecrawl.coordinator.holds import Hold
from pagecrawl.coordinator.outcomes.outcome import Arrival
from pagecrawl.model.backoff import is_retryable
from pagecrawl.model.records import Failure

LATEST_RESULTS = 50
MANY_SERVERS = 15  # among those
ANSWERS_TO_DOUBLE = 1000


class Congestion(Hold):
    """It keeps nothing back itself. The coordinator has no more than `most_jobs` out."""

    def __init__(self, least_jobs: int) -> None:
        self.most_jobs = sys.maxsize
        self._least_jobs = least_jobs
        self._results = 0
        self._faults: deque[tuple[int, Server]] = deque(maxlen=LATEST_RESULTS)
        self._doubles_at = 0

    def answered(self, arrival: Arrival) -> None:
        _, _, result, job = arrival
        self._results += 1
        if self._results == self._doubles_at and self.most_jobs < sys.maxsize:
            self._allow(2 * self.most_jobs)
        if not (job and job.host and is_retryable(result)):
            return
        # Any list of sites has dead ones, and those say nothing of the way to the others.
        if isinstance(result, Failure) and result.kind != "proxy" and not job.host.has_answered:
            return
        self._faults.append((self._results, job.host.server))
        since = self._results - LATEST_RESULTS
        if len({server for number, server in self._faults if number > since}) >= MANY_SERVERS:
            self._allow(self._least_jobs)

    def _allow(self, jobs: int) -> None:
        self.most_jobs, self._doubles_at = jobs, self._results + ANSWERS_TO_DOUBLE
