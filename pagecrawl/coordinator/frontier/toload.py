"""`toload`: the queue of URLs to load. It is one randomized list for each host."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from pagecrawl.coordinator.frontier.hosts import Host, Hosts
from pagecrawl.coordinator.frontier.order import WaitingList
from pagecrawl.coordinator.frontier.retries import LOSSES_TO_SUSPECT, QueuePlace
from pagecrawl.coordinator.frontier.torender import ToRender
from pagecrawl.coordinator.frontier.turns import Turns
from pagecrawl.model.config import Config
from pagecrawl.model.records import Target

if TYPE_CHECKING:
    from pagecrawl.coordinator.focus.ranks import Ranks

CACHE_JOB_SIZE = 16
OVERDUE_SECONDS = 0.01

MayGo = Callable[[Target, Host | None], bool]


class Job(NamedTuple):
    """URLs for one worker to load, one after another."""

    host: Host | None  # None if they are to be looked up in the cache
    targets: list[Target]
    sent_at: float
    at_once: int = 1  # requests to the host; more than one only for a page in a browser
    keep_alive: bool = True  # its connection may stay open afterwards
    others: Sequence[Host] = ()  # of the same server, whose URLs follow those of `host`


class ToLoad:
    def __init__(
        self,
        config: Config,
        hosts: Hosts,
        clock: Callable[[], float],
        random: Random,
        ranks: "Ranks | None" = None,
    ) -> None:
        self._hosts = hosts
        self._workers = config.processes
        self._clock = clock
        self._lists: dict[Host, WaitingList] = defaultdict(
            lambda: WaitingList(config.order, random, ranks)
        )
        self._turns = Turns(
            self._lists, (lambda host: self._lists[host].best_rank()) if ranks else None
        )
        # A URL is looked up before it queues for its host, so a hit waits for no throttle.
        self._lookups = WaitingList(config.order, random, ranks)
        self._has_cache = config.cache is not None and not config.refresh
        self._offline = config.offline
        self._delayed: list[tuple[float, int, Target, QueuePlace]] = []  # a heap, by time
        self._tie_breaker = count()
        # Jobs of several URLs depend on timing, so an order that is to be exact cannot have them.
        ordered = config.order != "random" or config.random_seed is not None
        self._one_by_one = bool(ranks) or (ordered and not config.processes)
        self._suspects: set[str] = set()
        self._torender = ToRender(config.per_host is not None) if config.renders else None

    def __bool__(self) -> bool:
        waits_for_tab = self._torender and self._torender.turns
        return bool(self._turns or self._delayed or self._lookups or waits_for_tab)

    @property
    def has_suspects(self) -> bool:
        """Whether some URL may be killing workers. Each job then goes alone, to find out which."""
        return bool(self._suspects)

    def add(self, target: Target, place: QueuePlace = "cache", delay: float = 0.0) -> None:
        if target.losses >= LOSSES_TO_SUSPECT and not delay:
            self._suspects.add(target.url)
        if delay:
            entry = self._clock() + delay, next(self._tie_breaker), target, place
            heapq.heappush(self._delayed, entry)
        elif self._torender and target.answer:
            self._torender.add(target, self._hosts.of(target.url))
        elif self._offline or (self._has_cache and place == "cache"):
            self._lookups.add(target, place)
        else:
            host = self._hosts.of(target.url)
            self._lists[host].add(target, place)
            self._turns.offer(host)

    def take(self, most: int, slots: int, tabs: int, may_go: MayGo) -> Job | None:
        """The next job that may start now. A target that `may_go` refuses leaves the queue."""
        if self._torender and (job := self._take_rendering(slots, tabs)):
            return job  # first, since those pages wait in memory
        now = self._clock()
        while self._delayed and self._delayed[0][0] <= now:
            self.add(*heapq.heappop(self._delayed)[2:])
        if self._suspects or self._one_by_one:
            most = min(most, 1)
        while most > 0 and self._lookups:
            if targets := self._take_from(None, min(most, CACHE_JOB_SIZE), may_go):
                return Job(None, targets, now)
        while most > 0 and (host := self._turns.next(now, slots)):
            if job := self._job_for(host, most, now, may_go):
                return job
        return None

    def _job_for(self, first: Host, most: int, now: float, may_go: MayGo) -> Job | None:
        """If its host has too few URLs to fill it, other hosts of the same server add theirs."""
        server, targets, hosts, asked = first.server, list[Target](), list[Host](), list[Host]()
        room = min(most, server.job_size(self._turns.in_line(server)))
        host: Host | None = first
        while host:
            size = min(most - len(targets), host.job_size(len(self._lists[host])))
            if taken := self._take_from(host, size, may_go):
                host.job_sent(taken[0].kind)
                targets += taken
                hosts.append(host)
            asked.append(host)
            has_room = len(targets) < room and not host.goes_singly()
            host = self._turns.companion(server, now) if has_room else None
        for each in asked:
            self._turns.offer(each)
        if not targets:
            return None
        server.job_sent(targets[0].kind)
        waiting = min(len(self._lists[each]) for each in hosts)
        keep_alive = server.may_keep_connection(self._workers, waiting)
        return Job(hosts[0], targets, now, 1, keep_alive, hosts[1:])

    def _take_from(self, host: Host | None, most: int, may_go: MayGo) -> list[Target]:
        waiting, targets = self._lists[host] if host else self._lookups, list[Target]()
        while len(targets) < most and waiting:
            if may_go(target := waiting.take(host is not None and host.in_trouble), host):
                targets.append(target)
            else:
                self._suspects.discard(target.url)
        return targets

    def _take_rendering(self, slots: int, tabs: int) -> Job | None:
        """The next page that may go to a browser now."""
        now = self._clock()
        if not (self._torender and (taken := self._torender.take(now, slots, tabs))):
            return None
        host, target, at_once = taken
        for pace in (host, host.server):
            pace.job_sent(target.kind, at_once)
        self._torender.turns.offer(host)
        return Job(host, [target], now, at_once)

    def end(self, job: Job, started: int) -> None:
        """The job is back. Its targets after the first `started` wait again."""
        if self._suspects:
            self._suspects.difference_update(target.url for target in job.targets)
        for target in reversed(job.targets[started:]):
            self.add(target, "first" if job.host else "cache")
        if job.host:
            job.host.server.job_ended(now := self._clock(), started > 0, job.at_once)
            for host in (job.host, *job.others):
                host.job_ended(now, started > 0, job.at_once)
                self._turns.offer(host)
                if self._torender:
                    self._torender.job_ended(host, job.targets[0])

    def seconds_to_wake(self) -> float:
        """Until a URL that must wait may go. One that is overdue waits for a slot, not the time."""
        wake = min([self._turns.wake_time(), *(entry[0] for entry in self._delayed[:1])])
        if self._torender:
            wake = min(wake, self._torender.turns.wake_time())
        seconds = wake - self._clock()
        return seconds if seconds > 0 else OVERDUE_SECONDS
