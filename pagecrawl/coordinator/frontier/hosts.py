"""Politeness: how many jobs each host may have at once, and when its next one may go.

A request needs the leave of its *host*, which is one name, and of its *server*, which is all the
names under one registrable domain. A dead name costs the others nothing, but a 429 slows all.
"""

import logging
import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from pagecrawl.coordinator.frontier.retries import Blame, blame_for, failure_of
from pagecrawl.model.backoff import back_off, retry_after, says_too_fast
from pagecrawl.model.config import Config
from pagecrawl.model.records import MAX_IDLE_TO_A_SERVER, Failure, Response, Result, Target
from pagecrawl.model.urls import host_of, server_of, site_of

OTHER_HOST_CONCURRENCY = 2
MAX_CRAWL_DELAY = 60.0
MAX_STRIKES = 10
FAULTS_TO_SUSPECT_OUTAGE = 10
OUTAGE_STRIKES = 7  # the most that such a suspicion can cost a host
RECOVERY_SECONDS = 1.0
MIN_SPACING = 0.02
MAX_SPACING = 10.0
JOB_SECONDS = 0.08  # a job's last request should start by then; a kill wastes the jobs under way
MAX_JOB_SIZE = 32

log = logging.getLogger(__name__)


class Manners(NamedTuple):
    """What holds for every host."""

    delay: float
    retries: int
    random: Random


class Pace:
    """Of a host or a server. Others read its fields; only its own methods change them."""

    def __init__(self, name: str, max_concurrency: int, manners: Manners) -> None:
        self.name = name
        self.delay, self._retries, self._random = manners
        self.jobs_out = 0
        self.given_up: Failure | None = None
        self.in_trouble = False  # it has given no good answer since its last pause
        self.failing_since: float | None = None  # its first fault since its last good answer
        self.last_page: str | None = None  # the latest that loaded
        self.asked_for: set[str] = set()  # the kinds of request that it has had
        self._max_concurrency = self._concurrency = max_concurrency
        self._strikes = 0  # different URLs in a row that made it pause
        self._faults = 0  # different URLs in a row that failed in a way that may be their own
        self._spacing = 0.0  # extra delay for a host that answers 429 even to single requests
        self._latency: float | None = None
        self._answered_at = self._struck_at = self._paused_until = self._eased_at = -math.inf

    @property
    def has_answered(self) -> bool:
        return self._latency is not None

    def not_before(self) -> float:
        if self.given_up:
            return -math.inf
        # The delay counts from the end of an answer: no queue or handshake can then shorten it.
        return max(self._paused_until, self._answered_at + self.gap())

    def gap(self) -> float:
        """The least time between two requests."""
        return max(self.delay, self._spacing)

    def goes_singly(self) -> bool:
        return self.in_trouble or self.delay > 0 or self._spacing > 0

    def concurrency(self) -> int:
        return 1 if self.goes_singly() else self._concurrency

    def job_size(self, waiting: int) -> int:
        """As many URLs as can start in a moment, while that leaves work for every other slot."""
        if self.goes_singly() or self._latency is None:
            return 1
        in_a_moment = math.ceil(JOB_SECONDS / max(self._latency, JOB_SECONDS / MAX_JOB_SIZE))
        return max(1, min(in_a_moment, waiting // self._concurrency))

    def job_sent(self, kind: str, at_once: int = 1) -> None:
        """A job that makes several requests at once counts as so many."""
        self.jobs_out += at_once
        self.asked_for.add(kind)

    def job_ended(self, now: float, was_started: bool, at_once: int = 1) -> None:
        self.jobs_out -= at_once
        if was_started:
            self._answered_at = now

    def obey_crawl_delay(self, asked: float) -> None:
        delay = min(asked, MAX_CRAWL_DELAY)
        if delay > self.delay:
            self.delay = delay
            capped = f", capped at {delay:g} s" if delay < asked else ""
            log.info("%s asks for %g s between requests (Crawl-delay)%s", self.name, asked, capped)

    def forgive(self) -> None:
        """Let it be asked again, though it was given up."""
        self.given_up, self._strikes = None, 0

    def hear(self, target: Target, result: Result, sent_at: float, now: float) -> Blame:
        """Adapt to a result, and say who is to blame for it."""
        blame = blame_for(result)
        if blame is Blame.NOBODY:
            if isinstance(result, Response):
                self._answered_well(target, result, sent_at, now)
            return blame
        if self.failing_since is None:
            self.failing_since = now
        if blame is Blame.URL and not self._looks_like_an_outage(target):
            return blame
        asked = retry_after(result) if blame is Blame.HOST else None
        if sent_at <= self._struck_at:
            self._pause(now + (asked or 0))
            return Blame.KNOWN_TROUBLE
        self._strike(target, result, now)
        seconds = asked or back_off(target.tries or max(0, self._strikes - 1), self._random)
        self._pause(now + seconds)
        if seconds >= 5:
            log.info("%s: %s; pausing it for %.0f s", self.name, failure_of(result), seconds)
        return Blame.HOST_OR_URL if self._strikes == 1 and not target.tries else Blame.HOST

    def _answered_well(
        self, target: Target, response: Response, sent_at: float, now: float
    ) -> None:
        """Learn its speed, and let a slowed host recover by a step."""
        seconds = response.seconds
        known = seconds if self._latency is None else self._latency
        # Quick to rise and slow to fall, so that few URLs share a job with a slow one.
        self._latency = known + (seconds - known) * (0.5 if seconds > known else 0.2)
        if response.status == 200 and target.kind not in ("robots", "probe"):
            self.last_page = target.url
        if sent_at > self._struck_at:
            self.in_trouble, self.failing_since = False, None
            self._strikes = self._faults = 0
            if self._spacing:
                self._spacing *= 0.9 if self._spacing > MIN_SPACING / 2 else 0
            elif now - self._eased_at >= RECOVERY_SECONDS:
                self._concurrency = min(self._max_concurrency, self._concurrency + 1)
                self._eased_at = now

    def _looks_like_an_outage(self, target: Target) -> bool:
        """Many faults in a row are waited out, but not for long: they may be broken pages."""
        if target.tries >= self._retries:
            return False
        self._faults += not target.tries
        return self._faults > FAULTS_TO_SUSPECT_OUTAGE and self._strikes < OUTAGE_STRIKES

    def _strike(self, target: Target, result: Result, now: float) -> None:
        if says_too_fast(result) and self._retries and self._concurrency == 1:
            self._spacing = min(MAX_SPACING, max(MIN_SPACING, 2 * self._spacing))
        self._struck_at = now
        self.in_trouble = True
        if not target.tries:  # a URL that fails again says more of itself than of its host
            self._strikes += 1
        self._concurrency = max(1, self._concurrency // 2)
        if self._strikes >= MAX_STRIKES:
            cause = f"{self._strikes} URLs in a row failed: {failure_of(result)}"
            kind = "wall" if failure_of(result).kind == "wall" else "host-given-up"
            self.given_up = Failure(kind, f"gave up on {self.name} after {cause}")

    def _pause(self, until: float) -> None:
        self._paused_until = self._eased_at = max(self._paused_until, until)


class Server(Pace):
    def __init__(self, name: str, manners: Manners) -> None:
        super().__init__(name, 1, manners)
        self.hosts: list[Host] = []
        self._refused: set[str] = set()  # the URLs that have made it pause since it was last well

    def join(self, host: "Host") -> None:
        """It may have as many requests at once as the most favoured of its hosts."""
        self.hosts.append(host)
        self._concurrency += max(0, host._max_concurrency - self._max_concurrency)
        self._max_concurrency = max(self._max_concurrency, host._max_concurrency)

    def concurrency(self) -> int:
        return super().concurrency() if len(self.hosts) > 1 else self.hosts[0].concurrency()

    def hear(self, target: Target, result: Result, sent_at: float, now: float) -> Blame:
        """A URL's tries are its host's affair. Here each one counts once, whichever try it is."""
        was_up, tries = not self.given_up, target.tries if target.url in self._refused else 0
        blame = super().hear(target._replace(tries=tries), result, sent_at, now)
        if not self.in_trouble:
            self._refused.clear()
        elif self._struck_at == now:
            self._refused.add(target.url)
        for host in self.hosts if was_up and self.given_up else ():
            host.given_up = host.given_up or self.given_up
        return blame

    def may_keep_connection(self, workers: int, waiting: int) -> bool:
        """After a job, if `waiting` URLs of its host are left. An idle one holds the server up."""
        most = max(MAX_IDLE_TO_A_SERVER, self._max_concurrency)
        return len(self.hosts) * workers <= most or workers <= min(most, waiting)


class Host(Pace):
    def __init__(self, name: str, server: Server, most: int, manners: Manners) -> None:
        super().__init__(name, most, manners)
        self.server = server
        server.join(self)

    def gap(self) -> float:
        return max(super().gap(), self.server.gap())

    def goes_singly(self) -> bool:
        return super().goes_singly() or self.server.goes_singly()

    def obey_crawl_delay(self, asked: float) -> None:
        self.server.obey_crawl_delay(asked)
        self.delay = self.server.delay

    def forgive(self) -> None:
        super().forgive()
        self.server.forgive()

    def hear(self, target: Target, result: Result, sent_at: float, now: float) -> Blame:
        blame, server = super().hear(target, result, sent_at, now), self.server
        if len(server.hosts) > 1 and (blame is Blame.NOBODY or says_too_fast(result)):
            server.hear(target, result, sent_at, now)
        return blame


class Hosts(dict[str, Host]):
    """By name. A host is made when it is first looked up."""

    def __init__(self, config: Config, seeds: Sequence[str], random: Random) -> None:
        self._config = config
        self._seed_sites = {site_of(seed) for seed in seeds}
        self._manners = Manners(config.delay, config.retries, random)
        self._servers: dict[str, Server] = {}
        self._first_by_ending: dict[str, Server] = {}  # by the last two labels of its name
        self.have_many_servers = False

    def __missing__(self, name: str) -> Host:
        config = self._config
        is_seed = name.removeprefix("www.") in self._seed_sites
        most = config.per_host or (max(1, config.processes) if is_seed else OTHER_HOST_CONCURRENCY)
        if config.adapts_threads:
            most = min(most, config.processes)  # the threads that the Pool takes on are for others
        host = self[name] = Host(name, self._server_for(name), most, self._manners)
        self.have_many_servers |= host.server is not next(iter(self.values())).server
        return host

    def of(self, url: str) -> Host:
        return self[host_of(url)]

    def _server_for(self, name: str) -> Server:
        """The list of public suffixes is slow to load, and only names that end alike need it."""
        new = Server(name, self._manners)
        first = self._first_by_ending.setdefault(".".join(name.split(".")[-2:]), new)
        if first is new or first.name.removeprefix("www.") == name.removeprefix("www."):
            return first
        self._servers.setdefault(server_of(f"http://{first.name}/"), first)
        return self._servers.setdefault(server_of(f"http://{name}/"), new)
