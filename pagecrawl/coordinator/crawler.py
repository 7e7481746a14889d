"""The coordinator.

One process keeps the `all_links` set and the randomized `toload` list. It submits `load_page`
jobs to a multiprocessing.Pool with `apply_async`, polls them with `ready()` and `get()`, and
parses the links of each page itself. Sequential mode and a cluster run this same loop, with
another pool.
"""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from pagecrawl.config import Config
from pagecrawl.coordinator.admission import Admission, Hooks
from pagecrawl.coordinator.frontier import Batch, Frontier
from pagecrawl.coordinator.ledger import Ledger, Recorder
from pagecrawl.coordinator.outcomes import Outcomes
from pagecrawl.coordinator.requests import Requests, Session
from pagecrawl.coordinator.retries import Answer, Retries
from pagecrawl.pools import AsyncResult, JobPool
from pagecrawl.records import Job, Request, Result, Visit

# A worker hands back what it could not start this soon, so a host's 429 stops every batch in time.
START_SECONDS = 0.25
# A batch that outlasts --timeout by this much is stuck where no time-out reaches.
GRACE_SECONDS = 5.0
# While answers wait to be parsed, the pool is polled no more often than this.
POLL_SECONDS = 0.002

LoadPage = Callable[[Sequence[Request], float], list[Result]]

log = logging.getLogger(__name__)


class Submitted(NamedTuple):
    batch: Batch
    requests: list[Request]
    result: AsyncResult


class Coordinator:
    def __init__(
        self,
        config: Config,
        seeds: Sequence[str],
        *,
        pool: JobPool,
        load_page: LoadPage,
        recorder: Recorder,
        session: Session,
        hooks: Hooks,
        clock: Callable[[], float],
        random: Random,
    ) -> None:
        self.config = config
        self.pool = pool
        self.load_page = load_page
        self.clock = clock
        self.ledger = Ledger(recorder, clock)
        self.all_links: set[str] = set()
        self.toload = Frontier(config, seeds, self.ledger, clock, random)
        self.in_flight: list[Submitted] = []
        self.arrived: deque[deque[Answer]] = deque()  # batches that are back, and not yet parsed
        self.poll_at = 0.0

        self.admission = Admission(config, seeds, self.all_links, self.toload, self.ledger, hooks)
        self.requests = Requests(config, session, recorder)
        self.retries = Retries(config, self.toload, session, clock, random)
        self.outcomes = Outcomes(config, self.admission, self.toload, self.ledger, self.requests)

    def step(self, wait: float) -> list[Visit]:
        """Move the crawl on by one answer, or wait for one. Returns the URLs that were settled."""
        if not self.arrived or self.clock() >= self.poll_at:
            self.collect()
            self.submit()
            self.poll_at = self.clock() + POLL_SECONDS
        if self.arrived:
            self.parse_next()
        elif not self.ending():
            self.pool.wait(min(wait, self.toload.seconds_to_wake()))
        self.ledger.commit_if_due()
        return self.ledger.take_news()

    def submit(self) -> None:
        """Fill every free slot of the pool from `toload`."""
        capacity = 1 if self.toload.suspects else self.pool.capacity
        while len(self.in_flight) + len(self.arrived) < capacity:
            batch = self.toload.take(self.pages_wanted(), self.pool.slots)
            if batch is None:
                return
            requests = self.requests.for_batch(batch)
            result = self.pool.apply_async(
                self.load_page, (requests, batch.sent_at + START_SECONDS)
            )
            self.in_flight.append(Submitted(batch, requests, result))

    def collect(self) -> None:
        """Take in every job that is ready, before any more go out: it may say to slow down."""
        polled, self.in_flight = self.in_flight, []
        for job in polled:
            if not job.result.ready():
                self.in_flight.append(job)
            elif answers := self.retries.final_answers(job.batch, job.requests, job.result.get()):
                self.outcomes.read_ahead.expect(answers)
                self.arrived.append(answers)
        if self.pool.broken():
            self.heal("a worker died")
        elif self.in_flight and self.is_stuck(self.in_flight[0]):
            self.heal("a worker got stuck past the time-out")

    def parse_next(self) -> None:
        """Turn one answer into a visit; its new links join `all_links` and `toload`."""
        answer = self.arrived[0].popleft()
        if not self.arrived[0]:
            self.arrived.popleft()
        self.outcomes.settle(answer)

    def ending(self) -> str | None:
        """Why the crawl is over, or None while it is not."""
        if not (self.in_flight or self.arrived or self.toload):
            return "finished"
        pages = self.ledger.tally.states["page"]
        if self.config.max_pages and pages >= self.config.max_pages:
            return "limit" if self.ledger.tally.states["pending"] else "finished"
        if self.config.max_time and self.ledger.seconds_this_time() >= self.config.max_time:
            return "limit"
        return None

    def pages_wanted(self) -> int:
        """--max-pages is exact, because every URL that is out counts as a page until it is back."""
        if self.config.max_pages is None:
            return sys.maxsize
        out = sum(len(job.requests) for job in self.in_flight) + sum(map(len, self.arrived))
        return self.config.max_pages - self.ledger.tally.states["page"] - out

    def is_stuck(self, job: Submitted) -> bool:
        allowed = START_SECONDS + self.config.timeout + GRACE_SECONDS
        return self.clock() > job.batch.sent_at + allowed and not job.result.ready()

    def heal(self, cause: str) -> None:
        """A Pool that lost a worker cannot be trusted: build another, and send the jobs again."""
        log.warning("%s; starting new workers and sending their URLs again", cause)
        self.pool.rebuild()
        lost = [job for job in self.in_flight if not job.result.ready()]
        for job in lost:
            self.in_flight.remove(job)
            if answers := self.retries.after_loss(job.batch, job.requests, cause):
                self.arrived.append(answers)

    def start(self, jobs: Iterable[Job]) -> None:
        """Take up where the recorder's run left off, if it did, and add the first jobs."""
        self.admission.restore(self.outcomes.redirects.remember)
        for job in jobs:
            self.admission.add_seed(job)

    def forget(self) -> None:
        """Let a finished crawl load its URLs again. What it learnt of the hosts stays."""
        self.admission.forget()
        self.outcomes.redirects.forget()
