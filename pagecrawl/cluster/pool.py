"""The coordinator's pool of nodes.

A job that the cluster loses comes back with no results, as one that expired does: its URLs go out
again and nothing counts against them. Only a job that kills or blocks its process breaks the pool.
"""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import Any

from pagecrawl.cluster.broker import FAULTS, Broker
from pagecrawl.cluster.census import Census
from pagecrawl.cluster.connection import ClusterConnection
from pagecrawl.cluster.grace import GracePeriod
from pagecrawl.cluster.messages import pack_requests, unpack_reply
from pagecrawl.cluster.roster import SILENT_SECONDS
from pagecrawl.cluster.settings import pack_settings
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Result

FIRST_WORKER_SECONDS = 4.0
PATIENCE_SECONDS = 60.0  # how long a crawl waits for a failed cluster to come back
REVIEW_SECONDS = 0.25
LISTEN_SECONDS = 0.002  # between two looks for results, while the coordinator is busy
KILL_SECONDS = 10.0  # past --timeout, a node kills the process that still runs a job

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Ticket:
    """Wraps Celery's AsyncResult, whose every ready() would be a round trip to Redis."""

    result: Any
    sent_at: float
    catch_up: Callable[[], None]
    start_by: float = -math.inf  # on the broker's clock
    results: list[Result] | None = None

    def ready(self) -> bool:
        if self.results is None:
            self.catch_up()
        return self.results is not None

    def get(self) -> list[Result]:
        assert self.results is not None
        return self.results


class ClusterPool:
    def __init__(self, config: Config) -> None:
        self._timeout = config.timeout
        self._settings = pack_settings(config)
        self._broker = Broker(config.broker or "")
        self._connection = ClusterConnection(self._broker)
        self._census = Census(self._broker.name, config.renders)
        self._most_tabs = config.tabs
        self._grace = GracePeriod()
        self._in_flight: dict[str, Ticket] = {}
        self._crashed = False
        self._has_news = False
        self._fault: str | None = None  # why there is no connection
        self._trouble_since: float | None = None
        self._listen_at = self._review_at = self._judge_from = -math.inf
        try:
            with self._broker.explaining_faults():
                self._connection.connect()
                self._await_a_worker()
        except BaseException:
            self._connection.close()
            raise

    @property
    def slots(self) -> int:
        return max(1, self._census.processes)

    @property
    def capacity(self) -> int:
        """No more than `slots`, since a node that has just joined would run the surplus too."""
        return 0 if self._fault or self._crashed else self._census.processes

    @property
    def tabs(self) -> int:
        return min(self._census.tabs, self._most_tabs or self._census.tabs)

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> Ticket:
        """`func` is not sent: nodes run load_page, and nothing that a message names."""
        requests, start_by = args
        ticket = Ticket(self._connection.new_job(), monotonic(), self._catch_up)
        self._in_flight[ticket.result.id] = ticket
        if not self._fault:
            with self._surviving_faults():
                ticket.start_by = self._connection.clock.from_local(start_by + self._grace.seconds)
                message = self._settings, pack_requests(requests), ticket.start_by
                order = requests[0].render
                time_limit = self._timeout + KILL_SECONDS + (order.overtime if order else 0)
                self._connection.send(ticket.result.id, message, time_limit, order is not None)
        return ticket

    def wait(self, timeout: float) -> None:
        if not self._has_news:
            self._listen(max(0.0, min(timeout, self._review_at - monotonic())))
        self._has_news = False

    def broken(self) -> bool:
        """True only once the other jobs are back, so that only the crashed job is blamed."""
        return self._crashed and not self._in_flight

    def rebuild(self) -> None:
        """Drop the jobs that are stuck on a node, and hand back the rest."""
        overdue = monotonic() - self._timeout
        for job, ticket in self._in_flight.items():
            if self._fault or ticket.sent_at > overdue or not self._census.hold(job):
                ticket.results = []
        self._in_flight.clear()
        self._crashed = False

    def close(self) -> None:
        if not self._fault:
            for job in self._in_flight:
                self._connection.forget(job)
            with self._surviving_faults():
                self._connection.tidy()
        self._connection.close()

    def _await_a_worker(self) -> None:
        end = monotonic() + FIRST_WORKER_SECONDS
        self._census.update(self._connection.reports())
        while shortage := self._census.shortage():
            if monotonic() > end:
                raise PagecrawlError(shortage)
            time.sleep(REVIEW_SECONDS)
            self._census.update(self._connection.reports())

    def _catch_up(self) -> None:
        if monotonic() >= self._listen_at:
            self._listen(0)

    def _listen(self, timeout: float) -> None:
        with self._surviving_faults():
            if self._fault:
                time.sleep(timeout)
            else:
                for job in self._connection.announced(timeout):
                    self._receive(job)
        if monotonic() >= self._review_at:
            with self._surviving_faults():
                self._review()
            self._review_at = monotonic() + REVIEW_SECONDS
            self._wait_out(self._trouble())
        self._listen_at = monotonic() + LISTEN_SECONDS

    def _receive(self, job: str) -> None:
        """Take a job's result, if it has one. That of a job which was given up is only removed."""
        ticket = self._in_flight.get(job)
        if ticket and not ticket.result.ready():
            return
        self._connection.forget(job)
        if ticket and ticket.result.successful():
            self._end(ticket, unpack_reply(ticket.result.get(disable_sync_subtasks=False)))
        elif ticket:
            del self._in_flight[job]
            self._crashed = self._has_news = True

    def _end(self, ticket: Ticket, results: list[Result]) -> None:
        del self._in_flight[ticket.result.id]
        ticket.results = results
        self._grace.learn(ticket.sent_at, started=bool(results), now=monotonic())
        self._has_news = True

    def _review(self) -> None:
        """Count the nodes, and hand back the jobs that none of them will answer."""
        if self._fault:
            self._connection.connect()
            self._fault = None
            self._judge_from = monotonic() + SILENT_SECONDS  # by then every node has reported again
        now = self._connection.clock.now()
        self._census.update(self._connection.reports())
        if monotonic() >= self._judge_from:
            for job, ticket in list(self._in_flight.items()):
                if self._census.passed_over(job, ticket.start_by, now):
                    self._receive(job)  # its announcement may have been missed
                    if job in self._in_flight:
                        self._end(ticket, [])
        self._connection.tidy()

    def _trouble(self) -> str | None:
        if self._fault or monotonic() < self._judge_from:
            return self._fault
        if shortage := self._census.shortage():
            return shortage
        if self._grace.exhausted and self._census.idle():
            return f"the workers at {self._broker.name} start no job in time"
        return None

    def _wait_out(self, trouble: str | None) -> None:
        """Log when trouble starts and ends, and raise if it lasts too long."""
        if trouble is None:
            if self._trouble_since is not None:
                log.info("the cluster is back")
            self._trouble_since = None
        elif self._trouble_since is None:
            log.warning("%s; waiting for up to %.0f s", trouble, PATIENCE_SECONDS)
            self._trouble_since = monotonic()
        elif monotonic() - self._trouble_since > PATIENCE_SECONDS:
            raise PagecrawlError(trouble)

    @contextmanager
    def _surviving_faults(self) -> Iterator[None]:
        try:
            yield
        except FAULTS as fault:
            self._fault = self._broker.explain(fault)
