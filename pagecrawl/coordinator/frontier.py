"""`toload`: the jobs that wait, in one randomized list for each host, and which go next."""

import heapq
import logging
import sys
from collections.abc import Callable, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from pagecrawl.config import Config
from pagecrawl.coordinator.hosts import Host
from pagecrawl.coordinator.ledger import Ledger
from pagecrawl.coordinator.order import job_list
from pagecrawl.coordinator.quota import HostQuota
from pagecrawl.coordinator.robots import RobotsGate
from pagecrawl.coordinator.turns import Turns
from pagecrawl.parse.robots import Robots
from pagecrawl.records import Failure, Job
from pagecrawl.urls import host_of

OTHER_HOST_LIMIT = 2
MAX_CRAWL_DELAY = 60.0
CACHE_BATCH = 16
OVERDUE_SECONDS = 0.01

log = logging.getLogger(__name__)


class Batch(NamedTuple):
    """Jobs for one worker to load, one after another."""

    host: Host
    jobs: list[Job]
    from_cache: bool
    sent_at: float


class Frontier:
    def __init__(
        self,
        config: Config,
        seeds: Sequence[str],
        ledger: Ledger,
        clock: Callable[[], float],
        random: Random,
    ) -> None:
        self._config = config
        self._ledger = ledger
        self._clock = clock
        self._random = random
        self._seed_sites = {host_of(seed).removeprefix("www.") for seed in seeds}
        self._hosts: dict[str, Host] = {}
        self._turns = Turns()
        self._robots = RobotsGate(config, clock)
        self._delayed: list[tuple[float, int, Job]] = []  # a heap, by not-before time
        self._tie_breaker = count()
        # A URL is looked up before it queues for its host, so a hit waits for no throttle.
        self._lookups = Host("the cache", job_list(config.order, random), sys.maxsize, 0)
        self._use_cache = config.cache is not None and not config.refresh
        most = config.max_pages_per_host
        self._quota = HostQuota(most, ledger.recorder.pages_by_host()) if most else None
        # Batches depend on timing, so an order that is to be exact cannot have them.
        ordered = config.order != "random" or config.random_seed is not None
        self._one_by_one = ordered and not config.processes
        self.suspects: set[str] = set()  # of killing workers; while there are any, jobs go singly

    def __bool__(self) -> bool:
        """Whether anything waits. A parked or held job waits for one that does, or is out."""
        return bool(self._turns or self._delayed or self._lookups.waiting())

    def add(self, job: Job) -> None:
        if self._robots.must_wait(job):
            if fetch_rules := self._robots.park(job):
                self.add(fetch_rules)
        elif self._use_cache:
            self._queue(self._lookups, job)
        else:
            self.add_uncached(job)

    def add_uncached(self, job: Job) -> None:
        self._queue(self._host(job.url), job)

    def add_later(self, job: Job, seconds: float) -> None:
        heapq.heappush(self._delayed, (self._clock() + seconds, next(self._tie_breaker), job))

    def take(self, most: int, slots: int) -> Batch | None:
        """The next jobs that may be loaded now, all for one host."""
        now = self._clock()
        while self._delayed and self._delayed[0][0] <= now:
            self.add_uncached(heapq.heappop(self._delayed)[2])
        if self.suspects or self._one_by_one:
            most = min(most, 1)
        while most > 0 and (host := self._next_host(now, slots)):
            from_cache = host is self._lookups
            size = min(most, CACHE_BATCH if from_cache else host.batch_size())
            jobs: list[Job] = []
            while len(jobs) < size and host.waiting():
                if self._may_go(job := host.take(), host):
                    jobs.append(job)
            if jobs:
                host.in_flight += 1
                return Batch(host, jobs, from_cache, now)
        return None

    def batch_ended(self, batch: Batch, unstarted: list[Job]) -> None:
        host = batch.host
        host.in_flight -= 1
        host.first.extend(unstarted)
        if not batch.from_cache:
            if len(unstarted) < len(batch.jobs):
                host.was_asked(self._clock())
            self._turns.offer(host)

    def settled(self, job: Job, loaded: bool) -> None:
        self.suspects.discard(job.url)
        if self._quota and job.kind == "page":
            for held in self._quota.release(job, loaded):
                self.add(held)

    def learn_rules(self, origin: str, rules: Robots | Failure) -> None:
        """An origin's robots.txt is back, or will not be: its URLs can be decided."""
        if isinstance(rules, Robots) and rules.crawl_delay and not self._config.ignore_robots:
            self._obey_crawl_delay(self._host(origin + "/"), rules.crawl_delay)
        unreachable = isinstance(rules, Failure)
        for job in self._robots.release(origin, rules):
            if not unreachable or self._robots_allow(job):
                self.add(job)

    def seconds_to_wake(self) -> float:
        """Until a job that must wait may go. One that is overdue waits for a slot, not the time."""
        wake = min([self._turns.wake_time(), *(entry[0] for entry in self._delayed[:1])])
        seconds = wake - self._clock()
        return seconds if seconds > 0 else OVERDUE_SECONDS

    def longest_delay(self) -> float:
        return max((host.delay for host in self._hosts.values()), default=0.0)

    def _next_host(self, now: float, slots: int) -> Host | None:
        if self._lookups.waiting():
            return self._lookups
        return self._turns.next(now, slots)

    def _queue(self, host: Host, job: Job) -> None:
        (host.first if job.kind == "robots" else host.jobs).append(job)
        if host is not self._lookups:
            self._turns.offer(host)

    def _may_go(self, job: Job, host: Host) -> bool:
        """Else the job has been settled, parked or held."""
        if self._robots.must_wait(job):
            self.add(job)
        elif host.given_up and job.kind == "robots":
            self.suspects.discard(job.url)
            self.learn_rules(str(job.referrer), host.given_up)
        elif host.given_up:
            self._refuse(job, host.given_up)
        elif self._robots_allow(job):
            if not (self._quota and job.kind == "page"):
                return True
            if not self._quota.is_spent(job):
                return self._quota.reserve(job)
            self._refuse(job, "max-pages-per-host")
        return False

    def _robots_allow(self, job: Job) -> bool:
        verdict = self._robots.verdict(job)
        if verdict is not True:
            self._refuse(job, verdict or "robots")
        return verdict is True

    def _refuse(self, job: Job, why: Failure | str) -> None:
        if isinstance(why, Failure):
            self._ledger.fail(job, why)
        else:
            self._ledger.settle(job, "skipped", why)
        self.settled(job, loaded=False)

    def _host(self, url: str) -> Host:
        name = host_of(url)
        host = self._hosts.get(name)
        if host is None:
            config = self._config
            is_seed = name.removeprefix("www.") in self._seed_sites
            limit = config.per_host or (max(1, config.processes) if is_seed else OTHER_HOST_LIMIT)
            jobs = job_list(config.order, self._random)
            host = self._hosts[name] = Host(name, jobs, limit, config.delay)
        return host

    def _obey_crawl_delay(self, host: Host, asked: float) -> None:
        delay = min(asked, MAX_CRAWL_DELAY)
        if delay > host.delay:
            host.delay = delay
            capped = f", capped at {delay:g} s" if delay < asked else ""
            log.info("%s asks for %g s between requests (Crawl-delay)%s", host.name, asked, capped)
