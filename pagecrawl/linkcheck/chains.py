"""Where a link ends, by what the crawl and earlier checks have learnt."""

from collections.abc import Collection
from itertools import chain
from typing import Literal, NamedTuple

from pagecrawl.linkcheck.answers import Checks
from pagecrawl.model.reasons import is_transient
from pagecrawl.model.records import Visit, follow, status_of
from pagecrawl.model.urls import is_web, origin_of, path_of, site_of
from pagecrawl.store.reader import CrawlReader

Verdict = Literal["fine", "broken", "loop", "unchecked"]

OUTAGE, ROBOT_WALL = "outage", "robot-wall"
# These failures and statuses are about us or our way to the site, and not about the link.
_NO_ANSWER = ("proxy", "not-cached", "internal", "worker-lost", "wall")
_NO_CONNECTION = ("dns", "connect")
_HOST_NOT_ASKED = ("robots-unreachable", "host-given-up")
_REFUSALS = {401: "needs-login", 407: "proxy", 429: "rate-limited"}
_WALL_STATUSES = frozenset({403, 405, 503})
_MADE_UP_STATUS = 999
# Set by the protection services, on their challenges and refusals.
_WALL_HEADERS = frozenset(
    {"cf-mitigated", "x-amzn-waf-action", "x-datadome", "x-dd-b", "x-kpsdk-ct", "x-px-block"}
    | {"x-sucuri-block", "x-vercel-mitigated"}
)
_WALL_SERVERS = ("akamaighost", "datadome", "ddos-guard")


class Chain(NamedTuple):
    """A URL's visit, and that of each URL to which it redirects in turn."""

    visits: list[Visit]
    verdict: Verdict

    @property
    def end(self) -> Visit:
        return self.visits[-1]

    @property
    def route(self) -> str:
        urls = [visit.url for visit in self.visits]
        return " -> ".join([*urls, self.end.location] if self.end.location else urls)

    @property
    def why_unchecked(self) -> str:
        if is_robot_wall(self.end):
            return ROBOT_WALL
        return _REFUSALS.get(status_of(self.end) or 0) or self.end.reason or self.end.state


class Chains:
    def __init__(
        self, reader: CrawlReader, checks: Checks | None, accept: Collection[int] = ()
    ) -> None:
        self._accept = accept
        self._reader = reader
        self._checks = checks
        self._own_hosts = {site_of(seed) for seed in reader.run.seeds}
        loaded = reader.rows("SELECT url FROM urls WHERE run = ? AND state = 'page'", reader.run.id)
        # Not their www and https twins: a link to one that nobody serves is simply broken.
        self._own_origins = {origin_of(url) for (url,) in chain(loaded, zip(reader.run.seeds))}
        failed = [each for each in reader.visits("failed") if self._is_own_failure(each)]
        self._in_outage = _in_outage(failed)
        # The site's URLs that the crawl could not read, whatever a check has heard of them since.
        self.unread = [
            each.url for each in failed if each.url in self._in_outage or self.is_unanswered(each)
        ]

    def follow(self, url: str) -> Chain:
        visits = follow(self._visit(url), self._visit)
        if status_of(visits[-1]) in self._accept:
            return Chain(visits, "fine")
        return Chain(visits, "loop" if visits[-1].location else _verdict(visits[-1]))

    def is_unanswered(self, visit: Visit) -> bool:
        """Whether the site was asked for a URL of its own, and might answer another time."""
        is_open = _verdict(visit) == "unchecked" and status_of(visit) != 401
        return is_open and self._is_own_failure(visit)

    def _is_own_failure(self, visit: Visit) -> bool:
        is_failure = visit.state == "failed" and status_of(visit) not in self._accept
        return is_failure and origin_of(visit.url) in self._own_origins

    def _visit(self, url: str) -> Visit:
        """The crawl's answer comes first, since only it has the page."""
        # Cloudflare's stand-in for a mailto: link, which a script in the page turns back.
        if is_web(url) and path_of(url) == "/cdn-cgi/l/email-protection":
            return Visit(url, "skipped", reason="email-protection")
        crawled = self._reader.visit(url)
        if crawled and url in self._in_outage:
            crawled = crawled._replace(reason=OUTAGE)
        if crawled and _verdict(crawled) != "unchecked":
            return crawled
        checked = self._checks.get(url) if self._checks else None
        if checked and self._is_own_failure(checked) and checked.reason in _NO_CONNECTION:
            checked = checked._replace(reason=OUTAGE)
        return checked or crawled or Visit(url, "skipped", reason=self._why_unknown(url))

    def _why_unknown(self, url: str) -> str:
        if not is_web(url):
            return url.partition(":")[0][:32] + ":"
        return "not-a-page" if site_of(url) in self._own_hosts else "off-site"


def is_robot_wall(visit: Visit) -> bool:
    """Whether the answer keeps robots out, and so says nothing of the link."""
    response = visit.response
    if response is None or visit.state != "failed":
        return False
    if response.status == _MADE_UP_STATUS or visit.reason == ROBOT_WALL:
        return True
    server = (response.header("server") or "").lower()
    is_marked = server.startswith(_WALL_SERVERS) or any(map(response.header, _WALL_HEADERS))
    return response.status in _WALL_STATUSES and is_marked


def _in_outage(failed: list[Visit]) -> set[str]:
    """The URLs that failed because their site was away. One that fails alone is broken."""
    transient = [each for each in failed if is_transient(each.reason, status_of(each))]
    signs = [
        each
        for each in transient
        if each.reason not in ("reset", "truncated") and status_of(each) != 500
    ]
    if len(signs) > 1 or any(each.reason in _NO_CONNECTION for each in signs):
        return {each.url for each in transient if _verdict(each) == "broken"}
    return set()


def _verdict(visit: Visit) -> Verdict:
    if visit.state != "failed" and visit.reason != "no-sitemap":
        return "fine" if visit.response else "unchecked"
    if is_robot_wall(visit):
        return "unchecked"
    if visit.reason in ("redirect-loop", "too-many-redirects"):
        return "loop"
    if visit.reason in (*_NO_ANSWER, *_HOST_NOT_ASKED, OUTAGE) or status_of(visit) in _REFUSALS:
        return "unchecked"
    return "fine" if visit.reason == "too-large" else "broken"
