"""The real coordinator on a fake clock and a scripted pool: hours of crawling in milliseconds."""

import math
from hashlib import sha256
from random import Random
from typing import NamedTuple

from pagecrawl.bodies import pack
from pagecrawl.config import Config
from pagecrawl.coordinator.admission import Hooks
from pagecrawl.coordinator.crawler import Coordinator
from pagecrawl.coordinator.ledger import NoRecorder
from pagecrawl.fetch.session import Session
from pagecrawl.records import Failure, Job, Response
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


class Ticket(NamedTuple):
    simulation: "Simulation"
    end: float
    results: list

    def ready(self):
        return self.end <= self.simulation.now

    def get(self):
        return self.results


class Simulation:
    """Is the pool. `web` maps a URL to its result, or to a function of the time that gives it."""

    def __init__(self, web, seeds=(A + "/",), **options):
        self.web = web
        self.now = 0.0
        self.log = []
        self.rebuilds = 0
        config = Config.from_options(**options)
        self.slots = max(1, config.processes * config.threads)
        self.capacity = 2 * self.slots if config.processes else 1
        self._free_at = [0.0] * self.slots
        self._tickets = []
        self._broken_at = math.inf
        self.coordinator = Coordinator(
            config,
            seeds,
            pool=self,
            load_page=None,
            recorder=NoRecorder(),
            session=Session(config, seeds),
            hooks=Hooks(),
            clock=lambda: self.now,
            random=Random(config.random_seed or 0),
        )
        self.coordinator.start(map(Job, seeds))
        self.visits = {}
        while not (ending := self.coordinator.ending()):
            self.visits.update((visit.url, visit) for visit in self.coordinator.step(60))
            assert self.now < 10**6, "the crawl does not end"
        tally = self.coordinator.ledger.tally
        assert sum(tally.states.values()) == len(self.coordinator.all_links)
        assert ending == "limit" or not tally.states["pending"]
        self.summary = tally.summary(ending, self.now)

    def pages(self):
        return {url for url, visit in self.visits.items() if visit.state == "page"}

    def asked(self, prefix=""):
        return sorted(
            (each for each in self.log if each.url.startswith(prefix)), key=lambda each: each.start
        )

    def tries(self, url):
        return [each for each in self.asked() if each.url == url]

    def most_at_once(self, prefix="", after=-1.0, before=math.inf):
        asked = self.asked(prefix)
        return max(
            sum(other.start <= each.start < other.end for other in asked)
            for each in asked
            if after <= each.start < before
        )

    def apply_async(self, func, args):
        requests, start_by = args
        slot = self._free_at.index(min(self._free_at))
        now, results = max(self.now, self._free_at[slot]), []
        for request in requests:
            if now > start_by:
                break
            result = self.web.get(request.url, status(404))
            result = result(now) if callable(result) else result
            end = now + getattr(result, "seconds", 0.01)
            self.log.append(Asked(request.url, now, end, result))
            if result is KILLS_WORKER:
                self._broken_at, end = min(self._broken_at, end), math.inf
            now = end
            results.append(result)
            if not isinstance(result, Response) or result.status in (429, 503):
                break
        self._free_at[slot] = now
        self._tickets.append(Ticket(self, now, results))
        return self._tickets[-1]

    def wait(self, timeout):
        self._tickets = [ticket for ticket in self._tickets if not ticket.ready()]
        ends = [ticket.end for ticket in self._tickets]
        self.now = min([self.now + max(timeout, 1e-6), self._broken_at, *ends])

    def broken(self):
        return self._broken_at <= self.now

    def rebuild(self):
        self.rebuilds += 1
        self._free_at = [self.now] * self.slots
        self._tickets, self._broken_at = [], math.inf


REFUSED = Failure("connect", "connection refused")
