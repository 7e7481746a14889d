"""The parts that decide for a coordinator, put together."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from pagecrawl.coordinator.entry.admission import Admission, BarredActions
from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.coordinator.focus import ranks_for
from pagecrawl.coordinator.frontier.hosts import Hosts
from pagecrawl.coordinator.holds import Hold, Holds
from pagecrawl.coordinator.holds.congestion import Congestion
from pagecrawl.coordinator.holds.news import News
from pagecrawl.coordinator.holds.noise import Noise
from pagecrawl.coordinator.holds.outages import LastRound
from pagecrawl.coordinator.holds.quota import Quota
from pagecrawl.coordinator.holds.retrying import Retrying
from pagecrawl.coordinator.holds.robots import RobotsGate
from pagecrawl.coordinator.holds.traps import Traps
from pagecrawl.coordinator.holds.unlinked import UnlinkedPages
from pagecrawl.coordinator.holds.walls import Walls
from pagecrawl.coordinator.hooks import Hooks
from pagecrawl.coordinator.outcomes.deciding import Outcomes
from pagecrawl.coordinator.outcomes.redirects import Redirects
from pagecrawl.coordinator.requests import Requests, Session
from pagecrawl.model.config import Config
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target
from pagecrawl.model.urls import host_of, parameter_stripper
from pagecrawl.parse.links import LinkFinder
from pagecrawl.parse.robots import product_token

if TYPE_CHECKING:
    from pagecrawl.coordinator.holds.rendering import RenderPolicy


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
        self.requests = Requests(config, session, recorder)
        self._is_carried = config.refresh and recorder.inherit(everything=bool(config.budget))
        self.redirects = Redirects(session.headers_for, strip, config.renders)
        self.outcomes = Outcomes(config, scope, self.redirects, strip, hooks.more_links)
        self.robots = RobotsGate(config, self.hosts, clock)
        self.congestion = Congestion(config.processes)
        self.barred_actions = BarredActions()
        self.rendering: RenderPolicy | None = None
        if config.renders:
            from pagecrawl.coordinator.holds import rendering

            self.rendering = rendering.RenderPolicy(
                config.render == "always", config.refresh, recorder, self.link_finder.parse
            )
        self.ranks = ranks_for(
            config,
            hooks.priority,
            recorder,
            lambda url: None if scope.refusal(url := strip(url) if strip else url) else url,
        )
        self.holds = Holds(list(self._holds(hooks)))

    def _holds(self, hooks: Hooks) -> Iterator[Hold]:
        """In the order in which they see a URL and its answer."""
        config, recorder = self.config, self.recorder
        noise = Noise(recorder, config.offline, bool(config.budget))
        if hooks.pages_besides and config.max_depth is None:  # they are beyond any depth
            yield UnlinkedPages(str(config.base_url), hooks.pages_besides, recorder)
        yield from (self.requests, self.barred_actions, self.robots)
        if config.adapts_threads:
            yield self.congestion
        if not config.offline:
            yield Walls(
                config.renders,
                config.base_url,
                recorder,
                self.robots.allows,
                self.admission.is_no_trap,
                hooks.log_in,
                self.clock,
            )
        yield noise
        yield Retrying(config.retries, config.offline, self.hosts, self.clock, self.random)
        if not config.ignore_traps:
            yield Traps(News(recorder, noise), recorder, self._is_no_trap)
        if config.refresh and recorder.past.exists:
            yield self._revisits()
        if config.max_pages_per_host:
            loaded = _loaded_by(host_of, recorder)
            yield Quota(config.max_pages_per_host, loaded, host_of, "max-pages-per-host")
        if config.max_pages and config.assets:  # the crawl goes on after its last page
            loaded = _loaded_by(lambda url: "all", recorder)
            yield Quota(config.max_pages, loaded, lambda url: "all", None)
        if self.rendering:
            yield self.rendering
        if self.ranks:
            yield self.ranks
        yield LastRound(
            0 if config.offline else config.retries, self.hosts, self.robots, self.clock
        )

    def _revisits(self) -> Hold:
        from pagecrawl.coordinator.revisits import Revisits
        from pagecrawl.coordinator.revisits.budget import Budget

        if self._is_carried:
            return Budget(self.config.budget or sys.maxsize, self.recorder)
        return Revisits(self.recorder, bool(self.config.folder), bool(self.config.budget))

    def _is_no_trap(self, target: Target) -> bool:
        """What robots.txt forbids leads nowhere, and is better skipped for that."""
        folder = self.config.base_url  # whose files are finite
        if folder and target.url.startswith(folder) and "?" not in target.url:
            return True
        return self.admission.is_no_trap(target.url) or not self.robots.allows(target)


def _loaded_by(key: Callable[[str], str], recorder: Recorder) -> Counter[str]:
    return Counter(key(url) for url, state, *_ in recorder.known_urls() if state == "page")
