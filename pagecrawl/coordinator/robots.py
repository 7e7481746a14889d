"""robots.txt as a prerequisite: an origin's URLs are parked until its rules are back."""

from collections.abc import Callable
from typing import NamedTuple

from pagecrawl.config import Config
from pagecrawl.parse.robots import Robots
from pagecrawl.records import Failure, Job
from pagecrawl.urls import origin_of

LIFETIME_SECONDS = 24 * 3600  # RFC 9309, 2.4


class _Known(NamedTuple):
    rules: Robots | Failure
    expires: float


class RobotsGate:
    def __init__(self, config: Config, clock: Callable[[], float]) -> None:
        self._obey = not config.ignore_robots
        self._needed = self._obey or config.sitemap
        self._clock = clock
        self._known: dict[str, _Known] = {}
        self._parked: dict[str, list[Job]] = {}

    def must_wait(self, job: Job) -> bool:
        if not self._needed or job.kind == "robots":
            return False
        known = self._known.get(origin_of(job.url))
        return known is None or known.expires < self._clock()

    def park(self, job: Job) -> Job | None:
        """Returns the job that fetches the rules, unless it is out already."""
        origin = origin_of(job.url)
        parked = self._parked.setdefault(origin, [])
        parked.append(job)
        if len(parked) > 1:
            return None
        # The referrer says whose rules these are, wherever redirects may lead.
        return Job(origin + "/robots.txt", referrer=origin, kind="robots")

    def release(self, origin: str, rules: Robots | Failure) -> list[Job]:
        if isinstance(rules, Failure) and origin in self._known:
            earlier = self._known[origin].rules
            rules = earlier if isinstance(earlier, Robots) else rules
        self._known[origin] = _Known(rules, self._clock() + LIFETIME_SECONDS)
        return self._parked.pop(origin)

    def verdict(self, job: Job) -> bool | Failure:
        """Whether a job that need not wait is allowed, or why that cannot be known."""
        if not self._obey or job.kind == "robots":
            return True
        rules = self._known[origin_of(job.url)].rules
        return rules if isinstance(rules, Failure) else rules.allows(job.url)
