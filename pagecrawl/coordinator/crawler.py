"""The coordinator.

One process keeps the `all_links` set and the randomized `toload` list. It submits `load_page`
jobs to a multiprocessing.Pool with `apply_async`, polls them with `ready()` and `get()`, and
parses the links of each page itself, with lxml. Sequential mode and a cluster run this same loop,
with another pool. Whatever has to wait, as for robots.txt or a browser, waits in `holds`.
"""

from collections.abc import Callable, Iterable, Sequence

from pagecrawl.coordinator.entry.intake import Intake
from pagecrawl.coordinator.frontier.toload import Job, ToLoad
from pagecrawl.coordinator.limits import Limits
from pagecrawl.coordinator.outcomes.ledger import Ledger
from pagecrawl.coordinator.outcomes.outcome import Arrival, Outcome
from pagecrawl.coordinator.rules import Rules
from pagecrawl.model.records import Request, Response, Result, Target, Visit
from pagecrawl.pools import JobPool
from pagecrawl.pools.inflight import START_SECONDS, InFlight, Submitted

LoadPage = Callable[[Sequence[Request], float], list[Result]]


class Coordinator:
    def __init__(self, pool: JobPool, load_page: LoadPage, rules: Rules, ledger: Ledger) -> None:
        self.pool = pool
        self.load_page = load_page
        self.rules = rules
        self.holds = rules.holds
        self.ledger = ledger
        self.all_links: set[str] = set()
        self.toload = ToLoad(rules.config, rules.hosts, rules.clock, rules.random, rules.ranks)
        self.intake = Intake(self.all_links, self.toload, rules, ledger)
        self.in_flight = InFlight[Job, Arrival](pool, rules.config.timeout, rules.clock)
        self.limits = Limits(rules.config, ledger, rules.rendering)
        self.stopped = False

    def start(self, targets: Iterable[Target]) -> None:
        """Take up where the recorder's run left off, if it did, and add the first URLs."""
        for page, outcome in self.intake.restore():
            self.follow(page, outcome)
        for target in targets:
            self.intake.add_seed(target)
        self.release()

    def step(self, wait: float) -> list[Visit]:
        """Move the crawl on by one result, or wait for one. Returns the URLs that were settled."""
        self.ledger.commit_if_due()  # only now, when the caller has dealt with the last step's
        if self.in_flight.is_poll_due():
            self.collect()
            self.release()
            self.submit()
            self.in_flight.note_poll()
        if arrival := self.in_flight.next_arrival():
            self.settle(arrival)
        elif not self.is_busy():
            self.holds.when_idle(may_ask=True)
        elif not (self.holds.released or self.at_limit()):
            self.pool.wait(
                min(wait, self.toload.seconds_to_wake(), self.in_flight.seconds_to_wake())
            )
        self.release()
        if self.at_limit():
            self.holds.when_idle(may_ask=False)
            self.release()
        return self.ledger.take_news()

    def submit(self) -> None:
        """Fill every free slot of the pool from `toload`."""
        if self.pool.may_widen and self.rules.hosts.have_many_servers:
            self.in_flight.widen()
        while self.in_flight.has_room(self.toload.has_suspects, self.rules.congestion.most_jobs):
            wanted = self.limits.pages_wanted(self.in_flight)
            job = self.toload.take(wanted, self.pool.slots, self.pool.tabs, self.holds.check)
            if job is None:
                return
            requests = self.rules.requests.for_job(job)
            result = self.pool.apply_async(self.load_page, (requests, job.sent_at + START_SECONDS))
            self.in_flight.add(job, requests, result, job.sent_at)

    def collect(self) -> None:
        """Take in every job that is ready, before any more go out: it may say to slow down."""
        for submitted in [each for each in self.in_flight.jobs if each.result.ready()]:
            self.receive(submitted, submitted.result.get())
        for submitted, failures in self.in_flight.heal():
            self.receive(submitted, failures)

    def receive(self, submitted: Submitted[Job], results: Sequence[Result]) -> None:
        """`results` may be those of the job's first URLs only."""
        job = submitted.job
        self.toload.end(job, len(results))
        answers = zip(job.targets, submitted.requests, results, strict=False)
        arrivals = (Arrival(*answer, job) for answer in answers)
        self.in_flight.land(submitted, filter(self.holds.let_pass, arrivals))

    def settle(self, arrival: Arrival) -> None:
        """Parse the links of one result, and see its URL to its end."""
        target, request, result, _ = arrival
        if self.limits.is_one_too_many(target):
            return
        target, links = self.intake.up_to_date(target), None
        if isinstance(result, Response) and result.trimmed is not None:
            parse_links = self.rules.link_finder.parse
            links = parse_links(target.url, result.trimmed, result, lambda: self.stopped)
        if not self.stopped:  # else the page stays pending
            self.apply(target, self.rules.outcomes.decide(target, request, result, links))

    def apply(self, target: Target, outcome: Outcome) -> None:
        self.holds.settled(target, outcome)
        # The links come first: whatever stops the crawl here, the page is then loaded again.
        self.follow(target, outcome)
        if outcome.links is None or not self.stopped:
            self.intake.conclude(outcome)

    def follow(self, page: Target, outcome: Outcome) -> None:
        """The links that are new join `all_links` and `toload`."""
        links = outcome.links.urls if outcome.links else ()
        known, held_back = self.all_links, self.intake.held_back
        if held_back or not known.issuperset(links):  # most pages bring nothing new
            for url in [url for url in links if url not in known or url in held_back]:
                if self.stopped:  # a page may have 100,000 links
                    return
                self.intake.admit(Target(url, page.depth + 1, page.url))
        self.intake.admit_others(page, outcome)

    def release(self) -> None:
        """Apply what the holds have let go of."""
        while self.holds.released:
            retries, arrivals, ended = self.holds.released.popleft()
            for target, outcome in ended:
                self.apply(target, outcome)
            for retry in retries:
                self.intake.queue(*retry)
            for arrival in arrivals:
                self.settle(arrival)

    def is_busy(self) -> bool:
        return bool(self.in_flight or self.toload or self.holds.released)

    def at_limit(self) -> bool:
        return self.limits.are_reached(self.is_busy)

    def ending(self) -> str | None:
        """Why the crawl is over, or None while it is not."""
        if (self.is_busy() or self.holds.are_waiting()) and not self.at_limit():
            return None
        if not self.ledger.tally.states["pending"]:
            return "finished"
        return "limit" if self.at_limit() else "interrupted"

    def stop(self) -> None:
        """Make the present step end soon. Safe in a signal handler and from another thread."""
        self.stopped = True
