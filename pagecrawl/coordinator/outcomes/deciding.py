"""What a final result means: a page, a file, a redirect, rules, a sitemap, or a failure."""

from collections.abc import Callable, Iterable
from typing import Any

from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.coordinator.frontier.retries import failure_of
from pagecrawl.coordinator.holds.robots import rules_from
from pagecrawl.coordinator.hooks import MoreLinks
from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.coordinator.outcomes.redirects import Redirects, location_of
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.filetypes import wanted_files
from pagecrawl.model.kinds import KINDS, MAX_SITEMAP_SIZE
from pagecrawl.model.records import (
    HTML_TYPES,
    REDIRECT_STATUSES,
    Failure,
    Request,
    Response,
    Result,
    State,
    Target,
    Visit,
)
from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import canonical, is_web, resolve
from pagecrawl.parse.links import PageLinks
from pagecrawl.parse.robots import Robots

USUAL_SITEMAP = "/sitemap.xml"
MAX_ROBOTS_REDIRECTS = 5  # RFC 9309, 2.3.1.2


class Outcomes:
    def __init__(
        self,
        config: Config,
        scope: Scope,
        redirects: Redirects,
        strip: Callable[[str], str] | None,
        more_links: MoreLinks | None,
    ) -> None:
        self._config = config
        self._scope = scope
        self._redirects = redirects
        self._strip = strip
        self._more_links = more_links

    def decide(
        self, target: Target, request: Request, result: Result, links: PageLinks | None
    ) -> Outcome:
        """`links` are those of the body, if it is a page."""
        if target.kind == "robots":
            return self._of_robots(target, result)
        if isinstance(result, Failure):
            # Refusing an address is our own rule, not the site's fault.
            state: State = "skipped" if result.kind == "private-address" else "failed"
            return Outcome(target.ends(state, result.kind, message=result.message))
        if result.status in REDIRECT_STATUSES:
            return self._redirects.follow(target, request, result)
        if not 200 <= result.status < 300:
            return _of_error(target, result)
        if target.kind == "sitemap":
            return self._of_sitemap(target, result, links)
        if target.kind == "asset":
            return self._of_asset(target, result)
        if links is not None:
            return self._of_page(target, result, links)
        if KINDS[target.kind].body == "pages":
            return self._of_other_type(target, result)
        return Outcome(target.ends(KINDS[target.kind].loads_as or "skipped", response=result))

    def stripped(self, links: PageLinks) -> PageLinks:
        """Without the parameters of --strip-param."""
        if self._strip is None:
            return links
        lists = ("urls", "nofollow", "posting", "confirming")
        stripped: dict[str, Any] = {
            name: list(dict.fromkeys(map(self._strip, getattr(links, name)))) for name in lists
        }
        return links._replace(**stripped)

    def _of_page(self, target: Target, response: Response, links: PageLinks) -> Outcome:
        browsing = response.browsing
        reason, message = browsing[:2] if browsing and browsing.flaw else (links.bound, None)
        visit = Visit(
            target.url, "page", *target[1:4], reason, message, response, None, links.noindex
        )
        if self._more_links:
            links = _with_hrefs(links, target.url, self._more_links(visit))
        outcome = Outcome(visit, self.stripped(links), assets=response.assets)
        # Deeper pages announce the same feeds, and one for each page's comments besides.
        if self._config.sitemap and target.depth <= 1 and response.trimmed:
            from pagecrawl.parse.sitemap import announced_feeds

            feeds = announced_feeds(response.trimmed.link_tags, target.url)
            found = [Target(url, target.depth, target.url, "sitemap") for url in feeds]
            return outcome._replace(
                found=[each for each in found if self._scope.covers_host(each.url)]
            )
        return outcome

    def _of_asset(self, target: Target, response: Response) -> Outcome:
        if response.content_type not in HTML_TYPES:
            return Outcome(target.ends("file", response=response), assets=response.assets)
        # Links to this page will find it known, and not load it.
        page = target._replace(kind="page", depth=target.depth + 1)
        max_depth = self._config.max_depth
        if not self._scope.refusal(page.url) and (max_depth is None or page.depth <= max_depth):
            return Outcome(again=[page])
        return _skipped(target, response, "a page, where an image or the like was expected")

    def _of_other_type(self, target: Target, response: Response) -> Outcome:
        may_be_sitemap = target.depth == 0 and response.content_type.endswith(("xml", "gzip"))
        if may_be_sitemap and self._config.max_depth != 0 and response.size <= MAX_SITEMAP_SIZE:
            return Outcome(again=[target._replace(kind="sitemap")])  # now with its body
        if response.sha256 is not None:  # a worker reads such a body only if --files wants it
            return _as_file(target, response)
        message = f"{response.content_type or 'its type'} is not HTML or plain text"
        return _skipped(target, response, message)

    def _of_sitemap(self, target: Target, response: Response, links: PageLinks | None) -> Outcome:
        from pagecrawl.parse.sitemap import parse_sitemap

        sitemap = parse_sitemap(unpack(response.packed) if response.packed else b"", target.url)
        if count := len(sitemap.pages) + len(sitemap.sitemaps):
            message = f"read as a sitemap of {count} URLs"
            return _skipped(target, response, message, sitemap.bound or "sitemap")._replace(
                links=self.stripped(PageLinks(sitemap.pages, invalid=sitemap.invalid)),
                dates=sitemap.dates,
                found=[
                    Target(url, target.depth, target.url, "sitemap") for url in sitemap.sitemaps
                ],
            )
        if _is_guess(target):
            return _skipped(target, response, "it lists no URL", "no-sitemap")
        if links is None and wanted_files(self._config.files).wants(
            target.url, response.content_type
        ):
            return _as_file(target, response)
        if links is not None and self._scope.covers_host(target.url):
            # Links to it will find it known, and not load it again.
            return self._of_page(target._replace(kind="page"), response, links)
        return _skipped(
            target, response, f"this {response.content_type} is no page, and lists none"
        )

    def _of_robots(self, target: Target, result: Result) -> Outcome:
        if isinstance(result, Response) and result.status in REDIRECT_STATUSES:
            url = location_of(target, result)
            if url and is_web(url) and target.redirects < MAX_ROBOTS_REDIRECTS:
                return Outcome(again=[target._replace(url=url, redirects=target.redirects + 1)])
        rules, origin = rules_from(result, self._config.user_agent), str(target.referrer)
        may_load = isinstance(rules, Robots) or self._config.ignore_robots
        if not (self._config.sitemap and may_load and self._scope.covers_host(origin + "/")):
            return Outcome(rules=rules)
        named = rules.sitemaps if isinstance(rules, Robots) else []
        referrer = target.url if named else origin
        urls = filter(None, (resolve(referrer, href) for href in named or [USUAL_SITEMAP]))
        sitemaps = [Target(canonical(url), 0, referrer, "sitemap") for url in urls]
        return Outcome(rules=rules, found=sitemaps)


def _with_hrefs(links: PageLinks, base: str, hrefs: Iterable[str]) -> PageLinks:
    resolved = {href: resolve(base, href) for href in hrefs}
    return links._replace(
        urls=[*links.urls, *(canonical(url) for url in resolved.values() if url)],
        invalid=[*links.invalid, *(printable(href) for href in resolved if not resolved[href])],
    )


def _as_file(target: Target, response: Response) -> Outcome:
    return Outcome(
        target._replace(kind="file").ends("file", response=response), assets=response.assets
    )


def _of_error(target: Target, response: Response) -> Outcome:
    failure = failure_of(response)
    if _is_guess(target):
        return _skipped(target, response, failure.message, "no-sitemap")
    return Outcome(target.ends("failed", failure.kind, message=failure.message, response=response))


def _skipped(
    target: Target, response: Response, message: str, reason: str = "content-type"
) -> Outcome:
    return Outcome(target.ends("skipped", reason, message=message, response=response))


def _is_guess(target: Target) -> bool:
    """Whether we only tried a sitemap there, so that its absence is not the site's fault."""
    return target.kind == "sitemap" and target.url == f"{target.referrer}{USUAL_SITEMAP}"
