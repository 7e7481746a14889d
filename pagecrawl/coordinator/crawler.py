"""The coordinator.

One process keeps the `all_links` set and the randomized `toload` list. It submits `load_page`
jobs to a multiprocessing.Pool with `apply_async`, polls them with `ready()` and `get()`, and
parses the links of each page itself, with lxml. Sequential mode and a cluster run this same loop,
with another pool. The rules in `self.rules` decide, and what they decide is applied here.
"""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pagecrawl.config import Config
from pagecrawl.coordinator.hosts import Host
from pagecrawl.coordinator.intake import Intake
from pagecrawl.coordinator.ledger import Ledger
from pagecrawl.coordinator.outages import Plan
from pagecrawl.coordinator.outcome import Arrival, Outcome
from pagecrawl.coordinator.rules import Rules
from pagecrawl.coordinator.toload import Job, ToLoad
from pagecrawl.parse.links import PageLinks
from pagecrawl.pools import AsyncResult, JobPool
from pagecrawl.records import Failure, Request, Response, Result, Target, Visit

# A worker hands back what it could not start this soon, so a host's 429 stops every job in time.
START_SECONDS = 0.25
# A job that outlasts its time-out by this much is stuck where no time-out reaches.
GRACE_SECONDS = 5.0
# While results wait to be parsed, the pool is polled no more often than this, and less often
# if very many jobs are out.
POLL_SECONDS = 0.002
POLL_SECONDS_A_JOB = 0.000025

LoadPage = Callable[[Sequence[Request], float], list[Result]]

log = logging.getLogger(__name__)


class Submitted(NamedTuple):
    job: Job
    requests: list[Request]
    result: AsyncResult


class Coordinator:
    def __init__(
        self, config: Config, pool: JobPool, load_page: LoadPage, rules: Rules, ledger: Ledger
    ) -> None:
        self.config = config
        self.pool = pool
        self.load_page = load_page
        self.rules = rules
        self.ledger = ledger
        self.clock = rules.clock
        self.all_links: set[str] = set()
        self.toload = ToLoad(config, rules.hosts, rules.clock, rules.random)
        self.intake = Intake(self.all_links, self.toload, rules, ledger)
        self.in_flight: list[Submitted] = []
        self.arrived: deque[deque[Arrival]] = deque()  # jobs that are back, and not yet parsed
        self.poll_at = 0.0
        self.stopped = False

    def step(self, wait: float) -> list[Visit]:
        """Move the crawl on by one result, or wait for one. Returns the URLs that were settled."""
        self.ledger.commit_if_due()  # only now, when the caller has dealt with the last step's
        if not self.arrived or self.clock() >= self.poll_at:
            self.collect()
            self.submit()
            pause = max(POLL_SECONDS, POLL_SECONDS_A_JOB * len(self.in_flight))
            self.poll_at = self.clock() + pause
        if self.arrived:
            self.settle(self.next_arrival())
        elif not (self.in_flight or self.toload):
            self.turn_to_what_waits()
        elif not self.at_limit():
            self.pool.wait(min(wait, self.toload.seconds_to_wake()))
        if self.rules.last_round and self.at_limit():
            self.carry_out(self.rules.last_round.give_up())
        return self.ledger.take_news()

    def submit(self) -> None:
        """Fill every free slot of the pool from `toload`."""
        capacity = 1 if self.toload.has_suspects else self.pool.capacity
        while len(self.in_flight) + len(self.arrived) < capacity:
            if (job := self.next_job()) is None:
                return
            requests = self.rules.requests.for_job(job)
            result = self.pool.apply_async(self.load_page, (requests, job.sent_at + START_SECONDS))
            self.in_flight.append(Submitted(job, requests, result))

    def next_job(self) -> Job | None:
        """Pages that wait for a browser go first, since they wait in memory."""
        pool, wanted = self.pool, self.pages_wanted()
        if self.rules.rendering:
            if job := self.toload.take_rendering(pool.slots, pool.tabs):
                return job
            wanted = self.rules.rendering.room(wanted)
        return self.toload.take(wanted, pool.slots, self.may_go)

    def collect(self) -> None:
        """Take in every job that is ready, before any more go out: it may say to slow down."""
        polled, self.in_flight = self.in_flight, []
        for submitted in polled:
            if submitted.result.ready():
                self.receive(submitted, submitted.result.get())
            else:
                self.in_flight.append(submitted)
        if self.pool.broken():
            self.heal("a worker died")
        elif self.in_flight and self.is_stuck(self.in_flight[0]):
            self.heal("a worker got stuck past the time-out")

    def settle(self, arrival: Arrival) -> None:
        """Parse the links of one result, and see its URL to its end."""
        if self.rules.rendering:
            verdict = self.rules.rendering.decide(arrival)
            if verdict.to_render:
                self.toload.add(verdict.to_render)
            if verdict.released:
                self.arrived.append(deque(verdict.released))
            if verdict.final is None:
                return
            arrival = verdict.final
        target, request, result = arrival
        if target.kind == "probe":
            self.carry_out(self.rules.last_round.hear_probe(target, result))
        elif self.rules.last_round.postpones(arrival):
            self.apply(target, Outcome())
        else:
            target, links = self.intake.up_to_date(target), None
            if isinstance(result, Response) and result.trimmed is not None:
                parse_links = self.rules.link_finder.parse
                links = parse_links(target.url, result.trimmed, result, lambda: self.stopped)
                if self.stopped:  # the page stays pending
                    return
            self.apply(target, self.rules.outcomes.decide(target, request, result, links))

    def apply(self, target: Target, outcome: Outcome) -> None:
        visit = outcome.visit
        # The links come first: whatever stops the crawl here, the page is then loaded again.
        if outcome.links is not None:
            for doubted in self.rules.judge(visit, outcome.links, self.all_links):
                self.intake.queue(doubted)
            self.follow(target, outcome.links)
            if self.stopped:
                return
        if outcome.rules is not None:
            for parked in self.rules.learn_robots(str(target.referrer), outcome.rules):
                # What cannot be loaded need not wait until its host's pause is over.
                if not isinstance(outcome.rules, Failure) or self.may_go(parked, None):
                    self.intake.queue(parked)
        self.intake.take_found(target, outcome)
        if visit:
            self.ledger.record(visit)
        self.intake.take_again(target, outcome)

    def follow(self, page: Target, links: PageLinks) -> None:
        """The links that are new join `all_links` and `toload`."""
        known, held_back = self.all_links, self.intake.held_back
        if held_back or not known.issuperset(links.urls):  # most pages bring nothing new
            for url in [url for url in links.urls if url not in known or url in held_back]:
                if self.stopped:  # a page may have 100,000 links
                    return
                self.intake.admit(Target(url, page.depth + 1, page.url))
        self.intake.take_marked(page, links)

    def receive(self, submitted: Submitted, results: list[Result]) -> None:
        """`results` may be those of the job's first URLs only."""
        job, final = submitted.job, deque[Arrival]()
        self.toload.end(job, len(results))
        for target, request, result in zip(job.targets, submitted.requests, results, strict=False):
            if retry := self.rules.retry_for(job, target, result):
                self.toload.add(*retry)
            else:
                final.append(Arrival(target, request, result))
        if final:
            self.arrived.append(final)

    def next_arrival(self) -> Arrival:
        arrival = self.arrived[0].popleft()
        if not self.arrived[0]:
            self.arrived.popleft()
        return arrival

    def may_go(self, target: Target, host: Host | None) -> bool:
        """Asked of each URL as it leaves `toload`. If it may not go, it is dealt with here."""
        stop = self.rules.gates.stop(target, host)
        if isinstance(stop, Failure):
            self.settle(Arrival(target, Request(target.url), stop))
        elif stop is not None:
            self.apply(target, stop)
        return stop is None

    def turn_to_what_waits(self) -> None:
        """With nothing else to do: the last round, then samples of likely traps, then their cut."""
        watch = self.rules.watch
        if self.rules.last_round or watch is None:
            self.carry_out(self.rules.last_round.begin())
        elif samples := watch.sample():
            for target in samples:
                self.intake.queue(target)
        else:
            for visit in watch.cut():
                self.ledger.record(visit)

    def carry_out(self, plan: Plan) -> None:
        for retry in plan.retries:
            self.intake.queue(*retry)
        for arrival in plan.final:
            self.settle(arrival)

    def is_stuck(self, submitted: Submitted) -> bool:
        allowed = START_SECONDS + self.config.timeout + GRACE_SECONDS
        if order := submitted.requests[0].render:
            allowed += order.overtime
        return self.clock() > submitted.job.sent_at + allowed and not submitted.result.ready()

    def heal(self, cause: str) -> None:
        """A Pool that lost a worker cannot be trusted: build another, and send the jobs again."""
        log.warning("%s; starting new workers and sending their URLs again", cause)
        self.pool.rebuild()
        for submitted in [each for each in self.in_flight if not each.result.ready()]:
            self.in_flight.remove(submitted)
            lost = Failure("worker-lost", f"{cause} each time that it was loaded")
            self.receive(submitted, [lost] * len(submitted.requests))

    def pages_wanted(self) -> int:
        """--max-pages is exact, because every URL that is out counts as a page until it is back."""
        if self.config.max_pages is None or self.config.assets:  # see Gates
            return sys.maxsize
        out = sum(len(each.requests) for each in self.in_flight) + sum(map(len, self.arrived))
        return self.config.max_pages - self.ledger.tally.states["page"] - out

    def at_limit(self) -> bool:
        max_pages, max_time = self.config.max_pages, self.config.max_time
        if max_pages and self.ledger.tally.states["page"] >= max_pages:
            return not (self.config.assets and (self.in_flight or self.arrived or self.toload))
        return bool(max_time and self.ledger.seconds_this_time() >= max_time)

    def ending(self) -> str | None:
        """Why the crawl is over, or None while it is not."""
        rules = self.rules
        has_work = self.in_flight or self.arrived or self.toload or rules.last_round or rules.watch
        if has_work and not self.at_limit():
            return None
        if not self.ledger.tally.states["pending"]:
            return "finished"
        return "limit" if self.at_limit() else "interrupted"

    def start(self, targets: Iterable[Target]) -> None:
        """Take up where the recorder's run left off, if it did, and add the first URLs."""
        for page, outcome in self.intake.restore():
            self.apply(page, outcome)
        for target in targets:
            self.intake.add_seed(target)

    def stop(self) -> None:
        """Make the present step end soon. Safe in a signal handler and from another thread."""
        self.stopped = True

    def forget(self) -> None:
        """Let a finished crawl load its URLs again. What it learnt of the hosts stays."""
        self.intake.forget()

    def urls_in_flight(self) -> list[str]:
        return [request.url for each in self.in_flight for request in each.requests]
