"""robots.txt as a prerequisite: an origin's URLs are parked until its rules are back."""

from collections.abc import Callable
from typing import NamedTuple

from pagecrawl.coordinator.frontier.hosts import Host, Hosts
from pagecrawl.coordinator.frontier.retries import Retry, failure_of
from pagecrawl.coordinator.holds import Hold, Release, skip
from pagecrawl.coordinator.outcomes.outcome import Arrival, Outcome
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.records import Failure, Request, Response, Result, Target
from pagecrawl.model.urls import origin_of
from pagecrawl.parse.robots import Robots

LIFETIME_SECONDS = 24 * 3600  # RFC 9309, 2.4
# What is true of robots.txt here is true of every URL of its origin.
_FAILURES_OF_AN_ORIGIN = ("dns", "connect", "tls", "proxy", "private-address", "host-given-up")


class _Known(NamedTuple):
    rules: Robots | Failure
    expires: float


class RobotsGate(Hold):
    def __init__(self, config: Config, hosts: Hosts, clock: Callable[[], float]) -> None:
        self._config = config
        self._obey = not config.ignore_robots
        self._needed = self._obey or config.sitemap
        self._hosts = hosts
        self._clock = clock
        self._known: dict[str, _Known] = {}
        self._parked: dict[str, list[Target]] = {}

    def admit(self, target: Target) -> Release | None:
        if not (self._needed and KINDS[target.kind].loads_as):
            return None
        origin = origin_of(target.url)
        if (known := self._known.get(origin)) and known.expires >= self._clock():
            return None
        requests = self.ask(origin)
        self._parked[origin].append(target)
        return Release([Retry(request, "cache") for request in requests])

    def check(self, target: Target, host: Host | None) -> Release | None:
        if (waits := self.admit(target)) is not None:  # the rules have expired
            return waits
        verdict = self._verdict(target)
        if isinstance(verdict, Failure):
            return Release(arrivals=[Arrival(target, Request(target.url), verdict)])
        return None if verdict else Release(ended=[skip(target, "robots")])

    def settled(self, target: Target, outcome: Outcome) -> Release | None:
        if outcome.rules is None:
            return None
        origin = str(target.referrer)
        rules, parked = self._learn(origin, outcome.rules), self._parked.pop(origin)
        if isinstance(rules, Failure) and self._obey:  # no use in waiting out the host's pause
            return Release(arrivals=[Arrival(each, Request(each.url), rules) for each in parked])
        return Release([Retry(each, "cache") for each in parked])

    def ask(self, origin: str) -> list[Target]:
        """The request for an origin's rules, unless it is out already."""
        if origin in self._parked:
            return []
        self._parked[origin] = []
        # The referrer says whose rules these are, wherever redirects may lead.
        return [Target(origin + "/robots.txt", referrer=origin, kind="robots")]

    def forget_failure(self, origin: str) -> None:
        if origin in self._known and isinstance(self._known[origin].rules, Failure):
            del self._known[origin]

    def allows(self, target: Target) -> bool:
        """Of a URL at an origin whose rules are known."""
        return self._verdict(target) is True

    def _verdict(self, target: Target) -> bool | Failure:
        """Whether a target that need not wait is allowed, or why that cannot be known."""
        if not (self._obey and KINDS[target.kind].loads_as):
            return True
        rules = self._known[origin_of(target.url)].rules
        return rules if isinstance(rules, Failure) else rules.allows(target.url)

    def _learn(self, origin: str, rules: Robots | Failure) -> Robots | Failure:
        config = self._config
        if config.base_url and origin == origin_of(config.base_url):
            # A build folder's rules are for its visitors, and not for its owner.
            rules = Robots(b"", config.user_agent)
        if isinstance(rules, Failure) and origin in self._known:
            earlier = self._known[origin].rules
            rules = earlier if isinstance(earlier, Robots) else rules
        if isinstance(rules, Robots) and rules.crawl_delay and self._obey:
            self._hosts.of(origin + "/").obey_crawl_delay(rules.crawl_delay)
        self._known[origin] = _Known(rules, self._clock() + LIFETIME_SECONDS)
        return rules


def rules_from(result: Result, user_agent: str) -> Robots | Failure:
    """RFC 9309, 2.3.1: a file that is unavailable allows all, an unreachable one nothing."""
    if isinstance(result, Response) and result.status < 500 and result.status != 429:
        return Robots(unpack(result.packed) if result.packed else b"", user_agent)
    failure = failure_of(result)
    if failure.kind == "not-cached":  # offline, where no request could break a rule
        return Robots(b"", user_agent)
    if failure.kind in _FAILURES_OF_AN_ORIGIN:
        return failure
    return Failure("robots-unreachable", f"robots.txt could not be loaded: {failure}")
