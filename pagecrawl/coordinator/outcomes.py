"""What a final answer means: a page and its links, a redirect, rules, a sitemap, or a failure."""

from collections.abc import Sequence

from pagecrawl.bodies import unpack
from pagecrawl.config import Config
from pagecrawl.coordinator.admission import Admission
from pagecrawl.coordinator.frontier import Frontier
from pagecrawl.coordinator.ledger import Ledger
from pagecrawl.coordinator.readahead import ReadAhead
from pagecrawl.coordinator.redirects import Redirects, target_of
from pagecrawl.coordinator.requests import Requests
from pagecrawl.coordinator.retries import Answer, http_failure
from pagecrawl.parse.links import PageLinks
from pagecrawl.parse.robots import Robots
from pagecrawl.records import (
    PAGE_TYPES,
    REDIRECT_STATUSES,
    Failure,
    Job,
    Request,
    Response,
    Result,
    Visit,
)
from pagecrawl.terminal import printable
from pagecrawl.urls import canonical, is_web, resolve

USUAL_SITEMAP = "/sitemap.xml"
MAX_ROBOTS_REDIRECTS = 5  # RFC 9309, 2.3.1.2


class Outcomes:
    def __init__(
        self,
        config: Config,
        admission: Admission,
        toload: Frontier,
        ledger: Ledger,
        requests: Requests,
    ) -> None:
        self.redirects = Redirects(admission, toload, ledger, requests)
        self.read_ahead = ReadAhead(admission.finder)
        self._config = config
        self._admission = admission
        self._toload = toload
        self._ledger = ledger
        self._requests = requests

    def settle(self, answer: Answer) -> None:
        job, request, result = answer
        pages_before = self._ledger.tally.states["page"]
        if job.kind == "robots":
            self._settle_robots(job, result)
        elif isinstance(result, Failure):
            self._ledger.fail(self._admission.up_to_date(job), result)
        elif findings := self.read_ahead.take(answer):
            links = self._admission.finder.resolve(job.url, findings, result)
            self._settle_links(self._admission.up_to_date(job), result, links)
        else:
            self._settle_response(self._admission.up_to_date(job), request, result)
        self._toload.settled(job, loaded=self._ledger.tally.states["page"] > pages_before)

    def _settle_response(self, job: Job, request: Request, response: Response) -> None:
        if response.status == 304:
            response = self._requests.unchanged_page(job, response) or response
        if response.status in REDIRECT_STATUSES:
            self.redirects.follow(job, request, response)
        elif not 200 <= response.status < 300:
            self._settle_error(job, response)
        elif job.kind in ("document", "check"):
            self._ledger.settle(job, "page", response=response)
        elif response.packed is None:
            self._settle_other_type(job, response)
        elif job.kind == "sitemap":
            self._settle_sitemap(job, response, unpack(response.packed))
        else:
            self._settle_page(job, response, unpack(response.packed))

    def _settle_page(self, job: Job, response: Response, body: bytes) -> None:
        self._settle_links(job, response, self._admission.finder.find(job.url, body, response))

    def _settle_links(self, job: Job, response: Response, found: PageLinks) -> None:
        # The links come first: whatever stops the crawl here, the page is then loaded again.
        self._admission.follow_links(job, self._with_more_links(job, response, found.urls))
        self._admission.skip_links(job, found.nofollow, "nofollow")
        self._admission.skip_links(job, found.invalid, "invalid")
        self._ledger.settle(job, "page", found.bound, response=response, noindex=found.noindex)

    def _with_more_links(self, job: Job, response: Response, urls: Sequence[str]) -> Sequence[str]:
        more_links = self._admission.hooks.more_links
        if more_links is None:
            return urls
        visit = Visit(job.url, "page", job.depth, job.referrer, response=response)
        resolved = {href: resolve(job.url, href) for href in more_links(visit)}
        invalid = [printable(href) for href, url in resolved.items() if url is None]
        self._admission.skip_links(job, invalid, "invalid")
        return [*urls, *(canonical(url) for url in resolved.values() if url)]

    def _settle_error(self, job: Job, response: Response) -> None:
        failure = http_failure(response)
        if _is_guess(job):
            self._ledger.settle(job, "skipped", "no-sitemap", failure.message, response)
        else:
            self._ledger.fail(job, failure, response)

    def _settle_other_type(self, job: Job, response: Response) -> None:
        may_lead_on = job.depth == 0 and job.kind == "page" and self._config.max_depth != 0
        if may_lead_on and response.content_type.endswith(("xml", "gzip")):
            self._toload.add(job._replace(kind="sitemap"))  # now with its body
        else:
            message = f"{response.content_type or 'its type'} is not HTML or plain text"
            self._ledger.settle(job, "skipped", "content-type", message, response)

    def _settle_sitemap(self, job: Job, response: Response, body: bytes) -> None:
        from pagecrawl.parse.sitemap import parse_sitemap

        sitemap = parse_sitemap(body, job.url)
        if not (sitemap.pages or sitemap.sitemaps):
            self._settle_false_sitemap(job, response, body)
            return
        for url in sitemap.sitemaps:
            self._admission.add(Job(url, job.depth, job.url, "sitemap"))
        self._admission.follow_links(job, sitemap.pages)
        self._admission.skip_links(job, sitemap.invalid, "invalid")
        message = f"read as a sitemap of {len(sitemap.pages) + len(sitemap.sitemaps)} URLs"
        self._ledger.settle(job, "skipped", sitemap.bound or "sitemap", message, response)

    def _settle_false_sitemap(self, job: Job, response: Response, body: bytes) -> None:
        message = f"this {response.content_type} is no page, and lists none"
        if _is_guess(job):
            self._ledger.settle(job, "skipped", "no-sitemap", "it lists no URL", response)
        elif response.content_type in PAGE_TYPES:  # links to it will find it known, and not load it
            self._settle_page(job._replace(kind="page"), response, body)
        else:
            self._ledger.settle(job, "skipped", "content-type", message, response)

    def _settle_robots(self, job: Job, result: Result) -> None:
        if isinstance(result, Response) and result.status in REDIRECT_STATUSES:
            target = target_of(job, result)
            if target and is_web(target) and job.redirects < MAX_ROBOTS_REDIRECTS:
                self._toload.add(job._replace(url=target, redirects=job.redirects + 1))
                return
        origin = str(job.referrer)
        rules = self._rules_from(result)
        self._toload.learn_rules(origin, rules)
        if self._config.sitemap and (isinstance(rules, Robots) or self._config.ignore_robots):
            named = rules.sitemaps if isinstance(rules, Robots) else []
            referrer = job.url if named else origin
            for href in named or [USUAL_SITEMAP]:
                if url := resolve(referrer, href):
                    self._admission.add(Job(canonical(url), 0, referrer, "sitemap"))

    def _rules_from(self, result: Result) -> Robots | Failure:
        """RFC 9309, 2.3.1: a file that is unavailable allows all, an unreachable one nothing."""
        if isinstance(result, Response) and result.status < 500 and result.status != 429:
            return Robots(unpack(result.packed) if result.packed else b"", self._config.user_agent)
        if isinstance(result, Response):
            result = http_failure(result)
        if result.kind == "not-cached":  # offline, where no request could break a rule
            return Robots(b"", self._config.user_agent)
        if result.kind in ("dns", "connect", "tls", "proxy", "private-address"):
            return result  # true of every URL there
        return Failure("robots-unreachable", f"robots.txt could not be loaded: {result}")


def _is_guess(job: Job) -> bool:
    """Whether we only tried a sitemap there, so that its absence is not the site's fault."""
    return job.kind == "sitemap" and job.url == f"{job.referrer}{USUAL_SITEMAP}"
