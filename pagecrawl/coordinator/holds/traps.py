"""Traps: pages without news that keep making new URLs.

A URL that only such pages name waits here until the crawl has nothing else to do. It belongs to
the *family* of the first page without news on its way, and is cut only if that family is endless.
"""

import json
import re
from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from pagecrawl.coordinator.frontier.retries import Retry
from pagecrawl.coordinator.holds import KEPT, Hold, Release, skip
from pagecrawl.coordinator.holds.news import News
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target, Visit
from pagecrawl.model.summary import RunWarning

ENDLESS_GROWTH = 2000  # new URLs with no news in between
# What a page's first new URLs count for: a family has 400 pages to show news, or 80 copies.
GROWTH = {"none": [1] * 5, "copy": [5] * 5}
AT_ONCE = 20
FARTHEST_EVERY = 4  # else a wide tree could use up the patience before its first leaf
FAMILIES_NAMED = 3
_DULL_NOTE, _GROWTH_NOTE, _VOUCHED_NOTE = "dull ", "growth ", "vouched "
_DIGITS = re.compile(r"\d+")
_SECTION = re.compile(r"[^/]*//([^/]*/(?:[^/?\d]*(?=[/?]))?)")


class _Lineage(NamedTuple):
    family: str
    distance: int  # pages without news on the way


class _Family:
    """Its waiting URLs stand in lanes by their look, so that a month's days delay no next month."""

    def __init__(self) -> None:
        self.growth = 0
        self.urls: set[str] = set()
        self._lanes: dict[tuple[str, bool], list[tuple[int, int, str]]] = {}
        self._added, self._taken = count(), count(1)

    def add(self, url: str, referrer: str, distance: int) -> None:
        if url not in self.urls:
            self.urls.add(url)
            counts_on = _DIGITS.sub("", url) == _DIGITS.sub("", referrer)
            lane = self._lanes.setdefault((_family_of(url), counts_on), [])
            insort(lane, (-distance, -next(self._added), url))

    def take(self) -> Iterator[tuple[str, int]]:
        """As many from each lane, mostly the nearest."""
        looks = list(self._lanes)[:AT_ONCE]
        share = min(AT_ONCE, *(len(self._lanes[look]) for look in looks))
        for look in looks:
            lane = self._lanes.pop(look)
            for _ in range(share):
                distance, _, url = lane.pop(-1 if next(self._taken) % FARTHEST_EVERY else 0)
                self.urls.remove(url)
                yield url, -distance
            if lane:
                self._lanes[look] = lane


class Traps(Hold):
    """`is_exempt` is true of the URLs that are never to wait here."""

    def __init__(self, news: News, recorder: Recorder, is_exempt: Callable[[Target], bool]) -> None:
        self._news = news
        self._recorder = recorder
        self._is_exempt = is_exempt
        self._families: dict[str, _Family] = {}
        self._waiting: dict[str, Target] = {}
        self._out: dict[str, _Lineage] = {}  # have waited, and are being loaded
        self._cut = Counter[str]()
        self._dull = {url: _Lineage(*json.loads(note)) for url, note in self._noted(_DULL_NOTE)}
        self._vouched = {url for url, _ in self._noted(_VOUCHED_NOTE)}
        for name, note in self._noted(_GROWTH_NOTE):
            self._family(name).growth = int(note)
        # The page whose links are being followed. It is judged only if that matters.
        self._page: Visit | None = None
        self._is_judged = False
        self._growth_left: list[int] = []  # what its next new URLs count for

    def settled(self, target: Target, outcome: Outcome) -> Release | None:
        visit, lineage = outcome.visit, self._out.pop(target.url, None)
        self._page = visit if visit and visit.state == "page" else None
        self._is_judged, self._growth_left = False, []
        if lineage and outcome.found and visit and visit.location:
            self._out[visit.location] = lineage
        links = outcome.links.urls if outcome.links and self._waiting else ()
        named = [url for url in links if url in self._waiting]
        if self._page and (lineage or named):
            self._judge(self._page, lineage)
        if dull := self._dull.get(target.url):
            for url in named:
                self._family(dull.family).add(url, target.url, dull.distance)
            return None
        for url in named:
            self._vouched.add(url)
            self._recorder.note(_VOUCHED_NOTE + url, b"")
        return Release([Retry(self._waiting.pop(url), "cache") for url in named]) if named else None

    def admit(self, target: Target) -> Release | None:
        url, referrer = target.url, target.referrer or ""
        if self._page and referrer == self._page.url:
            self._news.count_new_url(self._page)
            if not self._is_judged:
                self._judge(self._page, None)
        dull = self._dull.get(referrer)
        if not dull or target.kind != "page" or url in self._out or url in self._vouched:
            return None
        if self._is_exempt(target):
            return None
        self._waiting[url] = target
        family = self._family(dull.family)
        family.add(url, referrer, dull.distance)
        if self._growth_left and self._page and referrer == self._page.url:
            self._set_growth(dull.family, family.growth + self._growth_left.pop())
        return KEPT

    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def when_idle(self, may_ask: bool) -> Release:
        if not may_ask:
            return KEPT
        retries = []
        hopeful = [
            (name, family)
            for name, family in self._families.items()
            if family.urls and family.growth < ENDLESS_GROWTH
        ]
        for name, family in hopeful:
            for url, distance in family.take():
                if url in self._waiting:
                    self._out[url] = _Lineage(name, distance)
                    retries.append(Retry(self._waiting.pop(url), "cache"))
        return Release(retries) if hopeful else Release(ended=list(self._cut_the_rest()))

    def warnings(self) -> Iterator[RunWarning]:
        if self._cut:
            largest = self._cut.most_common(FAMILIES_NAMED)
            message = (
                f"Left out {self._cut.total():,} URLs that only pages without news lead to, and"
                f" that seem to have no end: {', '.join(f'{n:,} behind {x}' for x, n in largest)}."
                " --resume loads them with --no-trap RE or --ignore-traps."
            )
            yield RunWarning(code="trap", message=message)

    def _judge(self, page: Visit, lineage: _Lineage | None) -> None:
        self._is_judged = True
        name = lineage.family if lineage else _family_of(page.url)
        novelty = self._news.novelty_of(page, must_look=lineage is not None)
        if novelty == "news":
            self._dull.pop(page.url, None)
            if name in self._families and self._families[name].growth:
                self._set_growth(name, 0)
        else:
            dull = self._dull[page.url] = _Lineage(name, lineage.distance + 1 if lineage else 1)
            self._recorder.note(_DULL_NOTE + page.url, json.dumps(dull).encode())
            if lineage:  # what pages with news name is finite, however it grows
                self._growth_left = list(GROWTH[novelty])

    def _cut_the_rest(self) -> Iterator[tuple[Target, Outcome]]:
        for name, family in self._families.items():
            message = f"only pages without news name it, and those behind {name} keep making URLs"
            for url in family.urls & self._waiting.keys():
                self._cut[name] += 1
                yield skip(self._waiting.pop(url), "trap", message)

    def _family(self, name: str) -> _Family:
        return self._families.get(name) or self._families.setdefault(name, _Family())

    def _set_growth(self, name: str, growth: int) -> None:
        self._family(name).growth = growth
        self._recorder.note(_GROWTH_NOTE + name, b"%d" % growth)

    def _noted(self, prefix: str) -> Iterator[tuple[str, bytes]]:
        return ((key.removeprefix(prefix), note) for key, note in self._recorder.notes(prefix))


def _family_of(url: str) -> str:
    """Such as example.org/events?…: the host, the first segment, and whether there is a query."""
    section = _SECTION.match(url)
    return f"{section[1] if section else ''}{'?' if '?' in url else ''}…"
