"""Crawling again: the earlier pages that no link leads to any more, and a budget's choice."""

from collections.abc import Iterator

from pagecrawl.coordinator.holds import Hold, Release
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.coordinator.revisits.schedule import Schedule
from pagecrawl.model.reasons import is_transient
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target
from pagecrawl.model.summary import RunWarning


class Revisits(Hold):
    """Without a budget. An earlier page is gone only if the site says so, so each is asked for."""

    def __init__(self, recorder: Recorder, is_folder: bool, has_budget: bool) -> None:
        self._has_budget = has_budget
        self._recorder = recorder
        self._schedule = Schedule(recorder)
        self._has_faults = False
        self._is_waiting = not is_folder  # which shows by itself what it holds

    def settled(self, target: Target, outcome: Outcome) -> None:
        if visit := outcome.visit:
            self._schedule.hear(visit)
            self._has_faults |= is_transient(visit.reason, visit.response and visit.response.status)

    def is_waiting(self) -> bool:
        return self._is_waiting

    def when_idle(self, may_ask: bool) -> Release:
        """At a limit too, or the run might count as whole without them."""
        self._is_waiting = False
        has_seen_all_links = may_ask and not self._has_faults
        # Pages without news would lead further into their trap on each refresh.
        unlinked = [
            (
                page._replace(referrer=None) if has_seen_all_links else page,
                "trap" if is_dull else None,
            )
            for page, is_dull in self._schedule.pages()
        ]
        return Release(ended=[(Target("", kind="probe"), Outcome(unlinked=unlinked))])

    def warnings(self) -> Iterator[RunWarning]:
        if differences := self._recorder.past.differences:
            message = (
                f"The run before was another crawl ({'; '.join(differences)});"
                " pagecrawl update DB repeats a file's own seeds and options."
            )
            yield RunWarning(code="other-crawl", message=message)
        if self._has_budget:
            message = (
                "Every page was asked for in spite of --budget, since the run before had other"
                " seeds, filters, headers or credentials."
            )
            yield RunWarning(code="no-budget", message=message)
