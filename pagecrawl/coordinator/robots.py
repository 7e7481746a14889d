"""robots.txt as a prerequisite: an origin's URLs are parked until its rules are back."""

from collections.abc import Callable
from typing import NamedTuple

from pagecrawl.bodies import unpack
from pagecrawl.config import Config
from pagecrawl.coordinator.retries import failure_of
from pagecrawl.kinds import KINDS
from pagecrawl.parse.robots import Robots
from pagecrawl.records import Failure, Response, Result, Target
from pagecrawl.urls import origin_of

LIFETIME_SECONDS = 24 * 3600  # RFC 9309, 2.4
# What is true of robots.txt here is true of every URL of its origin.
_FAILURES_OF_AN_ORIGIN = ("dns", "connect", "tls", "proxy", "private-address", "host-given-up")


class _Known(NamedTuple):
    rules: Robots | Failure
    expires: float


class RobotsGate:
    def __init__(self, config: Config, clock: Callable[[], float]) -> None:
        self._obey = not config.ignore_robots
        self._needed = self._obey or config.sitemap
        self._clock = clock
        self._known: dict[str, _Known] = {}
        self._parked: dict[str, list[Target]] = {}

    def must_wait(self, target: Target) -> bool:
        if not self._needed:
            return False
        known = self._known.get(origin_of(target.url))
        is_unknown = known is None or known.expires < self._clock()
        return is_unknown and KINDS[target.kind].loads_as is not None

    def park(self, target: Target) -> list[Target]:
        """Returns the request for the rules, unless it is out already."""
        request = self.ask(origin_of(target.url))
        self._parked[origin_of(target.url)].append(target)
        return request

    def ask(self, origin: str) -> list[Target]:
        if origin in self._parked:
            return []
        self._parked[origin] = []
        # The referrer says whose rules these are, wherever redirects may lead.
        return [Target(origin + "/robots.txt", referrer=origin, kind="robots")]

    def learn(self, origin: str, rules: Robots | Failure) -> list[Target]:
        """Returns the targets that waited for these rules."""
        if isinstance(rules, Failure) and origin in self._known:
            earlier = self._known[origin].rules
            rules = earlier if isinstance(earlier, Robots) else rules
        self._known[origin] = _Known(rules, self._clock() + LIFETIME_SECONDS)
        return self._parked.pop(origin)

    def forget_failure(self, origin: str) -> None:
        if origin in self._known and isinstance(self._known[origin].rules, Failure):
            del self._known[origin]

    def verdict(self, target: Target) -> bool | Failure:
        """Whether a target that need not wait is allowed, or why that cannot be known."""
        if not self._obey or KINDS[target.kind].loads_as is None:
            return True
        rules = self._known[origin_of(target.url)].rules
        return rules if isinstance(rules, Failure) else rules.allows(target.url)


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
