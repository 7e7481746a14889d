"""A limit on pages, kept exact while requests are out and may yet fail."""

from collections import Counter
from collections.abc import Callable

from pagecrawl.coordinator.frontier.hosts import Host
from pagecrawl.coordinator.frontier.retries import Retry
from pagecrawl.coordinator.holds import KEPT, Hold, Release, skip
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.records import Target


class Quota(Hold):
    """At most `most` pages for each group of URLs, such as a host's.

    The others are skipped for `reason`. With none, they stay pending.
    """

    def __init__(
        self, most: int, loaded: Counter[str], group_of: Callable[[str], str], reason: str | None
    ) -> None:
        self._most = most
        self._loaded = loaded
        self._group_of = group_of
        self._reason = reason
        self._out: dict[str, set[str]] = {}
        self._held: dict[str, list[Target]] = {}

    def check(self, target: Target, host: Host | None) -> Release | None:
        """Take a place for the target until it is settled, or else hold it until one is free."""
        if not KINDS[target.kind].is_page:
            return None
        group = self._group_of(target.url)
        if self._loaded[group] >= self._most:
            return Release(
                ended=[skip(target, self._reason) if self._reason else (target, Outcome())]
            )
        out = self._out.setdefault(group, set())
        if target.url in out or self._loaded[group] + len(out) < self._most:
            out.add(target.url)
            return None
        self._held.setdefault(group, []).append(target)
        return KEPT

    def settled(self, target: Target, outcome: Outcome) -> Release | None:
        for visit in outcome.retracted:
            self._loaded[self._group_of(visit.url)] -= visit.state == "page"
        if not KINDS[target.kind].is_page:
            return None
        group = self._group_of(target.url)
        loaded = outcome.visit is not None and outcome.visit.state == "page"
        self._out.get(group, set()).discard(target.url)
        self._loaded[group] += loaded
        if self._loaded[group] >= self._most:
            return Release([Retry(each, "cache") for each in self._held.pop(group, [])])
        if self._held.get(group) and not loaded:
            return Release([Retry(self._held[group].pop(), "cache")])
        return None
