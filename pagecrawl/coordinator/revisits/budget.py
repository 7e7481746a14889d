"""--budget: the run starts as a copy of the one before, and the likeliest changes are asked for."""

from collections.abc import Iterable
from itertools import chain

from pagecrawl.coordinator.frontier.hosts import Host
from pagecrawl.coordinator.holds import Hold, Release, skip
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.coordinator.revisits.schedule import Schedule
from pagecrawl.model.bodies import unpack
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target
from pagecrawl.parse.sitemap import parse_sitemap

SHARE_FOR_THE_OLDEST = 0.1  # so that no page starves
_SPENT_NOTE = "spent"


class Budget(Hold):
    def __init__(self, requests: int, recorder: Recorder) -> None:
        self._budget = requests
        self._recorder = recorder
        self._schedule = Schedule(recorder)
        self._spent = int(recorder.noted(_SPENT_NOTE, b"0"))
        self._paid: set[tuple[str, int]] = set()  # each try of a URL
        self._likeliest: list[str] | None = None
        self._has_begun = False
        self._is_waiting = True

    def check(self, target: Target, host: Host | None) -> Release | None:
        url = target.url
        if (url, target.tries) in self._paid or target.answer:
            return None
        is_new = url not in self._schedule.earlier and KINDS[target.kind].loads_as and target.depth
        if self._spent >= self._budget and is_new and not target.tries:
            return Release(ended=[skip(target, "budget")])
        self._pay(url, target.tries)
        return None

    def settled(self, target: Target, outcome: Outcome) -> None:
        if outcome.visit:
            self._schedule.hear(outcome.visit)
        if outcome.dates:
            self._schedule.claim(self._redated(target.url, outcome.dates))

    def is_waiting(self) -> bool:
        return self._is_waiting

    def when_idle(self, may_ask: bool) -> Release:
        """Half of what is left at a time, since the pages may name new URLs, which go first."""
        schedule, left = self._schedule, self._budget - self._spent
        if not self._has_begun:
            self._has_begun = True
            earlier = schedule.earlier.items()
            seeds = [url for url, (_, depth, referrer, *_) in earlier if not (depth or referrer)]
            lists = [
                url for url, (_, depth, _, kind, *_) in earlier if not depth or kind == "sitemap"
            ]
            urls = [*schedule.unasked(seeds), *schedule.unasked(lists)]
            return self._reopen(urls, max(left, len(seeds)) if may_ask else 0)
        oldest: list[str] = []
        if self._likeliest is None:
            unasked = schedule.unasked(schedule.earlier)
            oldest = unasked[: int(SHARE_FOR_THE_OLDEST * self._budget)]
            self._likeliest = sorted(unasked, key=schedule.changes_expected, reverse=True)
        urls_by_need = chain(oldest, schedule.claimed(), self._likeliest)
        release = self._reopen(urls_by_need, max(0, left + 1) // 2 if may_ask else 0)
        self._is_waiting = bool(release.ended)
        return release

    def _reopen(self, urls: Iterable[str], most: int) -> Release:
        ended: list[tuple[Target, Outcome]] = []
        for url in urls:
            if len(ended) >= most:
                break
            visit = None if (url, 0) in self._paid else self._recorder.stored(url, with_body=False)
            if visit and visit.response and visit.response.source == "carried":
                kind = "page" if visit.kind == "file" else visit.kind
                target = visit.target()._replace(kind=kind)
                self._pay(url, 0)
                ended.append((target, Outcome(retracted=[visit], again=[target])))
        return Release(ended=ended)

    def _redated(self, url: str, dates: dict[str, str]) -> list[str]:
        """The pages whose dates a sitemap or a feed gives otherwise than last time."""
        earlier = self._recorder.past.response(url)
        before = (
            parse_sitemap(unpack(earlier.packed), url).dates if earlier and earlier.packed else {}
        )
        return [page for page, date in dates.items() if before.get(page) != date]

    def _pay(self, url: str, tries: int) -> None:
        self._paid.add((url, tries))
        self._spent += 1
        self._recorder.note(_SPENT_NOTE, b"%d" % self._spent)
