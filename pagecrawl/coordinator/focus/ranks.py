"""The rank of each pending URL, and the lists that give out the highest first."""

import heapq
import math
from collections import deque
from collections.abc import Callable, Mapping
from numbers import Real
from random import Random
from typing import Protocol

from pagecrawl.coordinator.focus.anchors import Referrer, read_referrer
from pagecrawl.coordinator.holds import Hold
from pagecrawl.coordinator.hooks import FoundLink, Priority
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.model.errors import UsageError
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target, Visit
from pagecrawl.parse.resolver import Resolver


class Rater(Protocol):
    def after(self, page: Referrer, ranks: Mapping[str, float]) -> dict[str, float]:
        """The rank of each URL that the page links to, given those so far. None may fall."""

    def alone(self, target: Target) -> float:
        """Of a URL that no page has a link with text to: a seed, or one from a sitemap."""


class ByFunction:
    """A URL has the priority of its best link."""

    def __init__(self, priority: Priority) -> None:
        self._priority = priority

    def after(self, page: Referrer, ranks: Mapping[str, float]) -> dict[str, float]:
        new: dict[str, float] = {}
        for link in dict.fromkeys(FoundLink(url, text, page.url) for url, text, _ in page.anchors):
            before = new.get(link.url, ranks.get(link.url, -math.inf))
            new[link.url] = max(before, self._ask(link))
        return new

    def alone(self, target: Target) -> float:
        return (
            self._ask(FoundLink(target.url, "", target.referrer)) if target.referrer else math.inf
        )

    def _ask(self, link: FoundLink) -> float:
        rank: object = self._priority(link)
        if not isinstance(rank, Real) or math.isnan(rank):
            raise UsageError(f"priority must return a number, but gave {rank!r} for {link.url}")
        return float(rank)


class Ranks(Hold):
    """It keeps nothing back, but as a hold it sees each page before its links are followed."""

    def __init__(self, rater: Rater, wanted: Callable[[str], str | None], routes: bool) -> None:
        """`wanted` gives a URL as the crawl knows it, or None if it is out of scope."""
        self._rater = rater
        self._wanted = wanted
        self._resolver = Resolver(routes)
        self._ranks: dict[str, float] = {}
        self._ended: set[str] = set()
        self.waiting_in: dict[str, RankedList] = {}

    def new_list(self, random: Random) -> "RankedList":
        return RankedList(self, random)

    def of(self, target: Target) -> float:
        if target.url not in self._ranks:
            self._ranks[target.url] = self._rater.alone(target)
        return self._ranks[target.url]

    def settled(self, target: Target, outcome: Outcome) -> None:
        if outcome.visit:
            self._ended.add(target.url)
            self._ranks.pop(target.url, None)
            self._read(outcome.visit)

    def restore(self, recorder: Recorder) -> None:
        """From the stored pages, since the subject or the function may be another one now."""
        states = {url: state for url, state, *_ in recorder.known_urls()}
        pages = [url for url, state in states.items() if state == "page"]
        self._ended.update(pages)
        for visit in map(recorder.stored, pages if "pending" in states.values() else ()):
            if visit:
                self._read(visit)

    def _read(self, visit: Visit) -> None:
        if visit.state != "page":
            return
        page = read_referrer(visit, self._resolver, self._still_wanted)
        for url, rank in self._rater.after(page, self._ranks).items():
            if rank != self._ranks.get(url):
                self._ranks[url] = rank
                if url in self.waiting_in:
                    self.waiting_in[url].move(url, rank)

    def _still_wanted(self, url: str) -> str | None:
        known_as = None if url in self._ended else self._wanted(url)
        return None if known_as in self._ended else known_as


class RankedList:
    """Equal ranks leave at random. What is no link to choose, such as a redirect, goes first."""

    def __init__(self, ranks: Ranks, random: Random) -> None:
        self._ranks = ranks
        self._random = random.random
        self._ahead: deque[Target] = deque()
        self._targets: dict[str, Target] = {}
        # A URL that has moved leaves its old entry behind. Only those in `_entries` count.
        self._entries: dict[str, tuple[float, float, str]] = {}
        self._heap: list[tuple[float, float, str]] = []

    def __len__(self) -> int:
        return len(self._ahead) + len(self._targets)

    def append(self, target: Target) -> None:
        if target.kind not in ("page", "file") or target.redirects or target.url in self._targets:
            self._ahead.append(target)
        else:
            self.move(target.url, self._ranks.of(target))
            self._targets[target.url] = target
            self._ranks.waiting_in[target.url] = self

    def move(self, url: str, rank: float) -> None:
        self._entries[url] = entry = -rank, self._random(), url
        heapq.heappush(self._heap, entry)
        if len(self._heap) > 2 * len(self._entries):
            self._heap = sorted(self._entries.values())

    def best(self) -> float:
        """The rank of what goes next."""
        if self._ahead or not self._targets:
            return math.inf if self._ahead else -math.inf
        while self._entries.get(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        return -self._heap[0][0]

    def take(self) -> Target:
        if self._ahead:
            return self._ahead.popleft()
        self.best()
        _, _, url = heapq.heappop(self._heap)
        del self._entries[url]
        self._ranks.waiting_in.pop(url, None)
        return self._targets.pop(url)
