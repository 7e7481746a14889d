"""The coordinator's pool of nodes.

The jobs that the coordinator submits in one go share a message, and each comes back by itself. One
that the cluster loses comes back with no results, as one that expired does: its URLs go out again
and nothing counts against them.
"""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from time import monotonic
from typing import Any

from pagecrawl.cluster.broker import FAULTS, Broker
from pagecrawl.cluster.connection import ClusterConnection
from pagecrawl.cluster.heartbeats import SILENT_SECONDS, Roster
from pagecrawl.cluster.messages import Job, pack_requests, unpack_reply
from pagecrawl.cluster.settings import pack_settings
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Failure, Request, Result
from pagecrawl.pools import JobPool

FIRST_WORKER_SECONDS = 4.0
PATIENCE_SECONDS = 60.0  # how long a crawl waits for a failed cluster to come back
REVIEW_SECONDS = 0.25
CLOCK_MARGIN = 0.25
KILL_SECONDS = 10.0  # past --timeout, a node kills the process that still runs a job
MESSAGE_JOBS = 50  # at most, so that a burst is spread over the nodes
# A message, or a look for replies, costs the coordinator more than a page does. So the more jobs
# are out, the longer it lets replies gather, and the more new jobs share the next message.
GATHER_SECONDS_A_JOB = 0.0001
MAX_GATHER_SECONDS = 0.015
BUSY_GATHER_SECONDS = 0.002  # at least, while it has pages to parse

_WORKER_LOST = Failure("worker-lost", "a worker died or got stuck each time that it was loaded")

log = logging.getLogger(__name__)


@dataclass(eq=False, slots=True)
class Ticket:
    id: str
    requests: list[Request]
    start_by: float
    catch_up: Callable[[], None]
    sent_at: float
    node: str = ""  # until it is sent
    expires: float = math.inf  # `start_by` with its grace, on the broker's clock
    results: list[Result] | None = None

    def ready(self) -> bool:
        if self.results is None:
            self.catch_up()
        return self.results is not None

    def get(self) -> list[Result]:
        assert self.results is not None
        return self.results

    @property
    def renders(self) -> bool:
        return self.requests[0].render is not None


class GracePeriod:
    """The extra time that jobs get to reach a node, so that expiry cannot stop a crawl.

    Zero on an idle cluster nearby. It grows while jobs expire, and shrinks while they start.
    """

    STEP_SECONDS = 0.1
    MAX_SECONDS = 4.0  # less than what the coordinator allows a job on top of --timeout

    def __init__(self) -> None:
        self.seconds = 0.0
        self.exhausted = False  # jobs expire even at MAX_SECONDS
        self._changed_at = -math.inf

    def learn(self, sent_at: float, started: bool) -> None:
        if started:
            self.exhausted = False
        if sent_at < self._changed_at:
            return  # this job was sent with an earlier value
        self._changed_at = monotonic()
        if started:
            self.seconds *= 0.8
        else:
            self.exhausted = self.seconds == self.MAX_SECONDS
            self.seconds = min(self.MAX_SECONDS, 2 * self.seconds + self.STEP_SECONDS)


class ClusterPool(JobPool):
    def __init__(self, config: Config) -> None:
        self._timeout = config.timeout
        self._most_tabs = config.tabs
        self._settings = pack_settings(config)
        self._broker = Broker(config.broker or "")
        self._connection = ClusterConnection(self._broker)
        self._roster = Roster(self._broker.name, config.renders)
        self._grace = GracePeriod()
        self._random = Random()
        self._unsent: list[Ticket] = []
        self._sent: dict[str, Ticket] = {}
        self._has_news = False
        self._fault: str | None = None  # why there is no connection
        self._trouble_since: float | None = None
        self._gathered_at = self._catch_up_at = self._review_at = self._judge_from = -math.inf
        try:
            with self._broker.explaining_faults():
                self._connection.connect()
                self._await_a_worker()
        except BaseException:
            self._connection.close()
            raise

    @property
    def slots(self) -> int:
        return max(1, self._roster.slots)

    @property
    def capacity(self) -> int:
        """No more than `slots`, since a node that has just joined would run the surplus too."""
        return 0 if self._fault else self._roster.slots

    @property
    def tabs(self) -> int:
        tabs = sum(self._roster.tabs.values())
        return min(tabs, self._most_tabs or tabs)

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> Ticket:
        """The job leaves with the next poll or wait. Nodes run load_page, so `func` is not sent."""
        requests, start_by = args
        job = next(self._connection.job_ids)
        self._unsent.append(Ticket(job, requests, start_by, self._catch_up, monotonic()))
        return self._unsent[-1]

    def wait(self, timeout: float) -> None:
        self._send()
        if not self._has_news:
            end = min(monotonic() + timeout, self._review_at)
            time.sleep(max(0.0, min(end, self._gathered_at) - monotonic()))
            self._listen(max(0.0, end - monotonic()))
        self._has_news = False

    def broken(self) -> bool:
        """Never: a node replaces its own processes, and says which jobs they took with them."""
        return False

    def rebuild(self) -> None:
        """Drop the jobs that are stuck on a node, and hand back the rest."""
        overdue = monotonic() - self._timeout
        for ticket in (*self._unsent, *self._sent.values()):
            if self._fault or ticket.sent_at > overdue or ticket.id not in self._roster.held:
                ticket.results = []
        self._unsent.clear()
        self._sent.clear()

    def close(self) -> None:
        if not self._fault:
            with self._surviving_faults():
                self._connection.expire_queues(self._roster.nodes)
        self._connection.close()

    def _await_a_worker(self) -> None:
        end = monotonic() + FIRST_WORKER_SECONDS
        self._roster.update(self._connection.read_heartbeats())
        while shortage := self._roster.shortage():
            if monotonic() > end:
                raise PagecrawlError(shortage)
            time.sleep(REVIEW_SECONDS)
            self._roster.update(self._connection.read_heartbeats())

    def _catch_up(self) -> None:
        if monotonic() >= self._catch_up_at:
            self._send()
            self._listen(0)

    def _send(self) -> None:
        """A job for which no node has room waits here, for as long as it may still start."""
        waiting, self._unsent = self._unsent, []
        for renders in (True, False):
            tickets = [each for each in waiting if each.renders == renders]
            tickets = [each for each in tickets if not self._expire(each)]
            while tickets and not self._fault and (place := self._freest_node(renders)):
                node, room = place
                self._send_to(node, tickets[:room])
                del tickets[:room]
            self._unsent += tickets

    def _expire(self, unsent: Ticket) -> bool:
        if monotonic() > unsent.start_by:
            unsent.results, self._has_news = [], True
        return unsent.results is not None

    def _freest_node(self, renders: bool) -> tuple[str, int] | None:
        """With how many jobs it may get in one message. Equally free nodes are equally likely."""
        jobs = Counter([ticket.node for ticket in self._sent.values()])
        slots = {node: beat.slots for node, beat in self._roster.nodes.items()}
        free = {node: slots[node] - jobs[node] for node in slots if slots[node] > jobs[node]}
        if renders:
            jobs = Counter(ticket.node for ticket in self._sent.values() if ticket.renders)
            slots = self._roster.tabs
            free = {node: 1 for node in free if slots.get(node, 0) > jobs[node]}
        if not free:
            return None
        node = min(free, key=lambda node: (jobs[node] / slots[node], self._random.random()))
        return node, min(free[node], MESSAGE_JOBS)

    def _send_to(self, node: str, tickets: list[Ticket]) -> None:
        with self._surviving_faults():
            for ticket in tickets:
                ticket.node, ticket.sent_at, ticket.expires = node, monotonic(), -math.inf
                self._sent[ticket.id] = ticket
            self._connection.send(node, self._settings, list(map(self._job_for, tickets)))

    def _job_for(self, ticket: Ticket) -> Job:
        ticket.expires = self._connection.clock.from_local(ticket.start_by + self._grace.seconds)
        order = ticket.requests[0].render
        time_limit = self._timeout + KILL_SECONDS + (order.overtime if order else 0)
        return Job(ticket.id, pack_requests(ticket.requests), ticket.expires, time_limit)

    def _listen(self, timeout: float) -> None:
        with self._surviving_faults():
            if self._fault:
                time.sleep(timeout)
            elif self._connection.await_replies(timeout):
                self._receive()
        if monotonic() >= self._review_at:
            with self._surviving_faults():
                self._review()
            self._review_at = monotonic() + REVIEW_SECONDS
            self._wait_out(self._trouble())
        gather = min(MAX_GATHER_SECONDS, GATHER_SECONDS_A_JOB * len(self._sent))
        self._gathered_at = monotonic() + gather
        self._catch_up_at = monotonic() + max(gather, BUSY_GATHER_SECONDS)

    def _receive(self) -> None:
        """The reply to a job that was given up is ignored."""
        crashed = set()
        for job, results in map(unpack_reply, self._connection.take_replies()):
            if ticket := self._sent.get(job):
                if results is None:
                    crashed.add(ticket.node)
                    results = [_WORKER_LOST] * len(ticket.requests)
                self._end(ticket, results)
        if crashed:
            log.warning("a worker died or got stuck on a node; sending its URLs again")

    def _end(self, ticket: Ticket, results: list[Result]) -> None:
        del self._sent[ticket.id]
        ticket.results, self._has_news = results, True
        if ticket.node in self._roster.nodes:
            self._grace.learn(ticket.sent_at, started=bool(results))

    def _review(self) -> None:
        """Count the nodes, and hand back the jobs that they do not hold and cannot start now."""
        if self._fault:
            self._connection.connect()
            self._fault = None
            self._judge_from = monotonic() + SILENT_SECONDS  # by then each node is heard again
        now = self._connection.clock.now()
        self._roster.update(self._connection.read_heartbeats())
        self._receive()  # only now: a job leaves its node's heartbeats once its reply is there
        if monotonic() < self._judge_from:
            return
        for ticket in [each for each in self._sent.values() if each.id not in self._roster.held]:
            beat = self._roster.nodes.get(ticket.node)
            if (beat.time if beat else now) > ticket.expires + CLOCK_MARGIN:
                self._end(ticket, [])
        self._connection.expire_queues(self._roster.nodes)

    def _trouble(self) -> str | None:
        if self._fault or monotonic() < self._judge_from:
            return self._fault
        if shortage := self._roster.shortage():
            return shortage
        if self._grace.exhausted and not self._roster.held:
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
