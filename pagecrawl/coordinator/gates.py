"""The last checks on a URL, made as it leaves `toload`, since they depend on what has loaded."""

from collections import Counter
from collections.abc import Callable

from pagecrawl.config import Config
from pagecrawl.coordinator.hosts import Host
from pagecrawl.coordinator.outcome import Outcome
from pagecrawl.coordinator.quota import HostQuota
from pagecrawl.coordinator.robots import RobotsGate
from pagecrawl.kinds import KINDS
from pagecrawl.records import Failure, Target

_WAITS = Outcome(is_held=True)


class Gates:
    """A target that waits here is not in `toload`, but what it waits for is, or is in flight."""

    def __init__(
        self, config: Config, robots: RobotsGate, pages_by_host: Callable[[], Counter[str]]
    ) -> None:
        self._robots = robots
        most = config.max_pages_per_host
        self._quota = HostQuota(most, pages_by_host()) if most else None
        self._actions: set[str] = set()

    def bar_action(self, url: str) -> None:
        self._actions.add(url)

    def stop(self, target: Target, host: Host | None) -> Outcome | Failure | None:
        """None if the target may be requested. A Failure stands for the result of a request."""
        if self._actions and target.url in self._actions and target.referrer:
            return Outcome(target.ends("skipped", "action"))
        if self._robots.must_wait(target):
            return Outcome(again=[target])  # the rules have expired
        if host and host.given_up and target.kind != "probe":
            return host.given_up
        verdict = self._robots.verdict(target)
        if verdict is not True:
            return verdict or Outcome(target.ends("skipped", "robots"))
        if self._quota and KINDS[target.kind].is_page:
            if self._quota.is_spent(target):
                return Outcome(target.ends("skipped", "max-pages-per-host"))
            if not self._quota.reserve(target):
                return _WAITS
        return None

    def settled(self, target: Target, loaded: bool) -> list[Target]:
        """Returns the targets that waited for this one."""
        if self._quota and KINDS[target.kind].is_page:
            return self._quota.release(target, loaded)
        return []
