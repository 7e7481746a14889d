"""Links that turn out to act after an unmarked link to the same URL has queued it."""

from pagecrawl.coordinator.frontier.hosts import Host
from pagecrawl.coordinator.holds import Hold, Release, skip
from pagecrawl.model.records import Target


class BarredActions(Hold):
    def __init__(self) -> None:
        self.urls: set[str] = set()

    def check(self, target: Target, host: Host | None) -> Release | None:
        if self.urls and target.url in self.urls and target.referrer:
            return Release(ended=[skip(target, "action")])
        return None
