"""The last checks on a URL, made as it leaves `toload`, since they depend on what has loaded."""

from collections import Counter
from collections.abc import Callable

from pagecrawl.config import Config
from pagecrawl.coordinator.hosts import Host
from pagecrawl.coordinator.outcome import Outcome
from pagecrawl.coordinator.quota import Quota
from pagecrawl.coordinator.robots import RobotsGate
from pagecrawl.coordinator.traps.watch import Watch
from pagecrawl.kinds import KINDS
from pagecrawl.records import Failure, Target
from pagecrawl.urls import host_of

_WAITS = Outcome(is_held=True)


class Gates:
    """A target that waits here is not in `toload`, but what it waits for is, or is in flight."""

    def __init__(
        self,
        config: Config,
        robots: RobotsGate,
        watch: Watch | None,
        pages_by_host: Callable[[], Counter[str]],
    ) -> None:
        self._robots = robots
        self._watch = watch
        most = config.max_pages_per_host
        self._quota = Quota(most, pages_by_host(), host_of) if most else None
        # With --assets a crawl goes on after its last page, so --max-pages is a gate for pages.
        self._limit = None
        if config.max_pages and config.assets:
            loaded = Counter({"all": pages_by_host().total()})
            self._limit = Quota(config.max_pages, loaded, lambda url: "all")
        self._quotas = [quota for quota in (self._quota, self._limit) if quota]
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
        if not KINDS[target.kind].is_page:
            return None
        if self._quota and self._quota.is_spent(target):
            return Outcome(target.ends("skipped", "max-pages-per-host"))
        if self._limit and self._limit.is_spent(target):
            return Outcome()  # it stays pending
        if self._watch is not None and not self._watch.lets_go(target):
            return _WAITS
        return (
            _WAITS
            if self._quotas and not all(quota.reserve(target) for quota in self._quotas)
            else None
        )

    def settled(self, target: Target, loaded: bool) -> list[Target]:
        """Returns the targets that waited for this one."""
        if not KINDS[target.kind].is_page:
            return []
        released = [] if self._watch is None else self._watch.release(target.url)
        for quota in self._quotas:
            released += quota.release(target, loaded)
        return released
