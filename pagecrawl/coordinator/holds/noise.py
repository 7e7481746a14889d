"""Noise: what differs when a page is loaded twice, such as a counter, a token or a quote."""

import json
from collections import defaultdict
from dataclasses import dataclass, field

from pagecrawl.coordinator.holds import KEPT, Hold, Release, probe
from pagecrawl.coordinator.outcomes.outcome import Arrival, Outcome
from pagecrawl.html.fingerprint import MAX_SIZE, lines_of, noise_between, source_of
from pagecrawl.model.recorder import NOISE_NOTE, Recorder
from pagecrawl.model.records import Response, Target, Visit
from pagecrawl.model.urls import host_of

COMPARED_PAGES = 20  # of a host, with the run before
SHARE_CHANGED = 0.25  # of those, for noise to be the likely cause
PAGES_LOADED_TWICE = 3


@dataclass
class _Comparison:
    pages: int = 0
    changed: list[Visit] = field(default_factory=list)


class Noise(Hold):
    """Learns it for `traps`, and for `changes` where many pages differ from the run before."""

    def __init__(self, recorder: Recorder, offline: bool, has_budget: bool) -> None:
        self._recorder = recorder
        self._offline = offline
        self.by_host = defaultdict[str, set[int]](set)
        for key, note in recorder.notes(NOISE_NOTE):
            self.by_host[key.removeprefix(NOISE_NOTE)].update(json.loads(note))
        self._to_ask: list[Visit] = []
        self._asked: dict[str, Response] = {}
        self._comparisons = defaultdict[str, _Comparison](_Comparison)
        # A budget goes to pages that have changed, so their share says nothing.
        self._compares = recorder.past.exists and not has_budget

    def load_again(self, page: Visit) -> None:
        self._to_ask.append(page)

    def answered(self, arrival: Arrival) -> Release | None:
        target, _, second, _ = arrival
        if not (target.kind == "probe" and target.referrer == "noise"):
            return None
        first, host = self._asked.pop(target.url, None), host_of(target.url)
        if first and isinstance(second, Response) and second.trimmed and second.size <= MAX_SIZE:
            both = (lines_of(source_of(each), each.content_type) for each in (first, second))
            if noise := noise_between(*both):
                self.by_host[host] |= noise
                self._recorder.note(NOISE_NOTE + host, json.dumps([*self.by_host[host]]).encode())
        return KEPT

    def settled(self, target: Target, outcome: Outcome) -> Release | None:
        if self._compares and outcome.visit and outcome.visit.state == "page":
            self._compare(outcome.visit)
        return self._ask() if self._to_ask else None

    def is_waiting(self) -> bool:
        return self._compares

    def when_idle(self, may_ask: bool) -> Release:
        """Only now, so that a clock on the page has had time to move on."""
        self._compares = False
        for each in self._comparisons.values() if may_ask else ():
            if len(each.changed) >= max(2, SHARE_CHANGED * each.pages):
                self._to_ask += each.changed[:PAGES_LOADED_TWICE]
        return self._ask()

    def _compare(self, page: Visit) -> None:
        comparison, now = self._comparisons[host_of(page.url)], page.response
        if comparison.pages >= COMPARED_PAGES or not now or now.size > MAX_SIZE:
            return
        before = now if now.source != "network" else self._recorder.past.response(page.url)
        comparison.pages += before is not None
        # A server that vouches for its pages with a validator does not make them anew.
        if before and before.sha256 != now.sha256 and not now.header("etag"):
            is_kept = len(comparison.changed) < PAGES_LOADED_TWICE
            comparison.changed.append(page if is_kept else comparison.changed[0])

    def _ask(self) -> Release:
        pages, self._to_ask = [] if self._offline else self._to_ask, []
        self._asked.update((page.url, page.response) for page in pages if page.response)
        return Release([probe(page.url, "noise") for page in pages])
