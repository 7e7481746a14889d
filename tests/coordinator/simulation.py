"""The real coordinator and Loader on a fake clock and network: hours of crawling in no time."""

import math
from hashlib import sha256
from random import Random
from typing import NamedTuple

from pagecrawl.coordinator.crawler import Coordinator
from pagecrawl.coordinator.hooks import Hooks
from pagecrawl.coordinator.outcomes.ledger import Ledger
from pagecrawl.coordinator.rules import Rules
from pagecrawl.fetch.loader import Loader
from pagecrawl.fetch.session import Session
from pagecrawl.model.bodies import pack
from pagecrawl.model.config import Config
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Failure, Response, Target
from pagecrawl.pools.processes import MOST_THREADS, WIDE_THREADS
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.writer import CrawlWriter
from tests.sites import html

A, B = "http://a.test", "http://b.test"
KILLS_WORKER = object()


def text(body, content_type="text/plain", seconds=0.01):
    body = body.encode()
    digest = sha256(body).digest()
    return Response(200, (), content_type, "utf-8", pack(body), digest, len(body), 0, seconds)


def page(*links, seconds=0.01):
    return text(html(*links), "text/html", seconds)


def status(code, seconds=0.01, **headers):
    pairs = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Response(code, pairs, seconds=seconds)


def hub(origin, count, answer=None):
    """A start page that links to `count` others."""
    urls = [f"{origin}/{number}" for number in range(count)]
    return {origin + "/": page(*urls), **dict.fromkeys(urls, answer or page())}


def in_turn(*answers):
    """Each answer once, and the last from then on."""
    left = list(answers)
    return lambda now: left.pop(0) if len(left) > 1 else left[0]


class Asked(NamedTuple):
    url: str
    start: float
    end: float
    result: object
    kind: str


class Ticket(NamedTuple):
    simulation: "Simulation"
    end: float
    results: list

    def ready(self):
        return self.end <= self.simulation.now

    def get(self):
        return self.results


class Simulation:
    """Is the pool and the network, and runs a crawl to its end or for `steps`.

    `web` maps a URL to its result, or to a function of the time that gives it.
    """

    tabs = 1

    def __init__(self, web, seeds=(A + "/",), steps=math.inf, log_in=None, **options):
        self.web = web
        self.now = 0.0
        self.log = []
        self.requests = {}  # the latest for each URL
        self.rebuilds = 0
        config = Config.from_options(**options)
        self.slots = max(1, config.processes * (config.threads or 1))
        self.capacity = 2 * self.slots if config.processes else 1
        self.may_widen = bool(config.processes and not config.threads)
        self.spare_slots = 0
        self._free_at = [0.0] * self.slots
        self._tickets = []
        self._broken_at = math.inf
        self._worker_time = 0.0
        loader = Loader(config, transport=self, clock=lambda: self._worker_time)
        recorder = CrawlWriter(config.db, seeds, config) if config.db else Recorder()
        rules = Rules(
            config,
            seeds,
            recorder=recorder,
            session=Session(config, seeds),
            hooks=Hooks(log_in=log_in),
            clock=lambda: self.now,
            random=Random(config.random_seed or 0),
        )
        ledger = Ledger(recorder, lambda: self.now)
        coordinator = Coordinator(self, loader.load_page, rules, ledger)
        coordinator.start(map(Target, seeds))
        self.visits = {}
        taken = 0
        while not coordinator.ending() and taken < steps:
            self.visits.update((visit.url, visit) for visit in coordinator.step(60))
            taken += 1
            assert self.now < 10**6 and taken < 500_000, "the crawl spins, or does not end"
        self.state = coordinator.ending() or "interrupted"
        self.summary = ledger.summary(self.state)
        ledger.close(self.summary)
        assert ledger.tally.states.total() == len(coordinator.all_links)
        assert self.state != "interrupted" or taken == steps
        if config.db:
            with CrawlReader(config.db, "last") as reader:
                assert reader.summary() == self.summary
                self.visits = {visit.url: visit for visit in reader.visits()}
            assert set(self.visits) == coordinator.all_links

    def pages(self):
        return {url for url, visit in self.visits.items() if visit.state == "page"}

    def asked(self, prefix=""):
        return sorted(
            (each for each in self.log if each.url.startswith(prefix)), key=lambda each: each.start
        )

    def tries(self, url):
        return [each for each in self.asked() if each.url == url and each.kind != "probe"]

    def most_at_once(self, prefix="", after=-1.0, before=math.inf):
        asked = self.asked(prefix)
        return max(
            sum(other.start <= each.start < other.end for other in asked)
            for each in asked
            if after <= each.start < before
        )

    def widen(self):
        processes, self.may_widen = self.slots, False
        self.slots = self.capacity = processes * WIDE_THREADS
        self.spare_slots = processes * MOST_THREADS - self.slots
        self._free_at += [self.now] * (processes * (MOST_THREADS - 1))

    def apply_async(self, func, args):
        slot = self._free_at.index(min(self._free_at))
        self._worker_time = max(self.now, self._free_at[slot])
        results = func(*args)
        self._free_at[slot] = self._worker_time
        self._tickets.append(Ticket(self, self._worker_time, results))
        return self._tickets[-1]

    def fetch(self, request):
        self.requests[request.url] = request
        start = self._worker_time
        result = self.web.get(request.url, status(404))
        result = result(start) if callable(result) else result
        self._worker_time += getattr(result, "seconds", 0.01)
        self.log.append(Asked(request.url, start, self._worker_time, result, request.kind))
        if result is KILLS_WORKER:
            self._broken_at, self._worker_time = min(self._broken_at, self._worker_time), math.inf
            return REFUSED  # which never arrives
        return result

    def wait(self, timeout):
        self._tickets = [ticket for ticket in self._tickets if not ticket.ready()]
        ends = [ticket.end for ticket in self._tickets]
        self.now = min([self.now + max(timeout, 1e-6), self._broken_at, *ends])

    def broken(self):
        return self._broken_at <= self.now

    def rebuild(self):
        self.rebuilds += 1
        self._free_at = [self.now] * len(self._free_at)
        self._tickets, self._broken_at = [], math.inf


REFUSED = Failure("connect", "connection refused")
