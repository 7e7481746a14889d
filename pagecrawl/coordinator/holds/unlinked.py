"""The pages of a build folder to which no link leads.

They enter when the links have run out. Before that, nobody knows whether a file will be read as
/a/, /a/index.html, /a or /a.html, nor at what depth.
"""

from pagecrawl.coordinator.holds import KEPT, Hold, Release
from pagecrawl.coordinator.hooks import PagesBesides
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target


class UnlinkedPages(Hold):
    def __init__(self, base_url: str, pages_besides: PagesBesides, recorder: Recorder) -> None:
        self._base_url = base_url
        self._pages_besides = pages_besides
        self._states = {url: state for url, state, *_ in recorder.known_urls()}
        self._is_waiting = True

    def admit(self, target: Target) -> None:
        if target.kind == "page":
            self._states[target.url] = "pending"

    def settled(self, target: Target, outcome: Outcome) -> None:
        if outcome.visit:
            self._states[target.url] = outcome.visit.state
        for url in outcome.links.nofollow if outcome.links else ():
            self._states.setdefault(url, "skipped")

    def is_waiting(self) -> bool:
        return self._is_waiting

    def when_idle(self, may_ask: bool) -> Release:
        """Also at a limit that the last linked page reached, or the run would count as whole."""
        states = self._states
        if not may_ask and "pending" in states.values():
            return KEPT
        self._is_waiting = False
        # A page that the crawl knows of, as from a nofollow link, keeps that URL.
        found = [
            Target(next((url for url in urls if url in states), urls[0]), depth=1)
            for urls in self._pages_besides(url for url in states if states[url] == "page")
        ]
        return Release(ended=[(Target(self._base_url), Outcome(found=found))])
