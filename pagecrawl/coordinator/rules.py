"""The parts that decide for a coordinator, put together. None of them changes another's state."""

from collections.abc import Callable, Container, Sequence
from random import Random
from typing import TYPE_CHECKING

from pagecrawl.config import Config
from pagecrawl.coordinator.admission import Admission
from pagecrawl.coordinator.gates import Gates
from pagecrawl.coordinator.hooks import Hooks
from pagecrawl.coordinator.hosts import Hosts
from pagecrawl.coordinator.outages import LastRound
from pagecrawl.coordinator.outcomes import Outcomes
from pagecrawl.coordinator.redirects import Redirects
from pagecrawl.coordinator.requests import Requests, Session
from pagecrawl.coordinator.retries import Retry, retry_after_fault, retry_after_loss
from pagecrawl.coordinator.robots import RobotsGate
from pagecrawl.coordinator.scope import Scope
from pagecrawl.coordinator.toload import Job
from pagecrawl.coordinator.traps.watch import Watch
from pagecrawl.parse.links import LinkFinder, PageLinks
from pagecrawl.parse.robots import Robots, product_token
from pagecrawl.recorder import Recorder
from pagecrawl.records import Failure, Result, Target, Visit
from pagecrawl.urls import origin_of, parameter_stripper

if TYPE_CHECKING:
    from pagecrawl.coordinator.rendering import RenderPolicy


class Rules:
    def __init__(
        self,
        config: Config,
        seeds: Sequence[str],
        *,
        recorder: Recorder,
        session: Session,
        hooks: Hooks,
        clock: Callable[[], float],
        random: Random,
    ) -> None:
        self.config = config
        self.recorder = recorder
        self.session = session
        self.clock = clock
        self.random = random
        scope = Scope(config, seeds)
        strip = parameter_stripper(config.strip_param) if config.strip_param else None
        has_credentials = session.has_credentials if session.has_any_credentials() else None
        guard = None if config.follow_actions else has_credentials
        agent = product_token(config.user_agent)
        self.link_finder = LinkFinder(
            config.text_links, not config.ignore_nofollow, agent, bool(guard), config.renders
        )
        self.admission = Admission(config, scope, hooks.should_visit, guard)
        self.hosts = Hosts(config, seeds, random)
        self.robots = RobotsGate(config, clock)
        self.watch = None if config.ignore_traps else Watch(scope, recorder)
        self.gates = Gates(config, self.robots, self.watch, recorder.pages_by_host)
        self.requests = Requests(config, session, recorder, self.watch)
        self.redirects = Redirects(session.headers_for, strip, config.renders)
        self.outcomes = Outcomes(config, scope, self.redirects, strip, hooks.more_links)
        self.last_round = LastRound(config, self.hosts, clock)
        self.rendering: RenderPolicy | None = None
        if config.renders:
            from pagecrawl.coordinator import rendering

            self.rendering = rendering.RenderPolicy(config, recorder, self.link_finder.parse)

    def judge(self, visit: Visit | None, links: PageLinks, known: Container[str]) -> list[Target]:
        """Let the watch for traps see a page. Returns the URLs that it no longer holds back."""
        trimmed = visit and visit.response and visit.response.trimmed
        if visit and trimmed and trimmed.survey and self.watch is not None:
            return self.watch.hear(visit, trimmed.survey, links.urls, known)
        return []

    def learn_robots(self, origin: str, rules: Robots | Failure) -> list[Target]:
        """Returns the targets that waited for the origin's robots.txt."""
        if self.config.base_url and origin == origin_of(self.config.base_url):
            # A build folder's rules are for its visitors, and not for its owner.
            rules = Robots(b"", self.config.user_agent)
        if isinstance(rules, Robots) and rules.crawl_delay and not self.config.ignore_robots:
            self.hosts.of(origin + "/").obey_crawl_delay(rules.crawl_delay)
        return self.robots.learn(origin, rules)

    def retry_for(self, job: Job, target: Target, result: Result) -> Retry | None:
        """Let the host and the cookie jar hear of a result. None if the result is final."""
        if not isinstance(result, Failure):
            self.session.remember(target.url, result)
        elif result.kind == "worker-lost":
            return retry_after_loss(target, from_cache=job.host is None)
        elif result.kind == "not-cached" and not self.config.offline:
            return Retry(target)
        if job.host is None:
            return None
        if target.answer:  # a worker has tried a rendering's requests again by itself
            browsing = None if isinstance(result, Failure) else result.browsing
            if browsing and browsing.slow_down:
                job.host.hear(target, browsing.slow_down, job.sent_at, self.clock())
            return None
        blame = job.host.hear(target, result, job.sent_at, self.clock())
        return retry_after_fault(target, result, blame, self.config.retries, self.random)
