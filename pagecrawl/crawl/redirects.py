"""Redirects re-enter `toload` as new URLs. This tells a loop from a site that sets a cookie."""

from pagecrawl.crawl.admission import Admission
from pagecrawl.crawl.frontier import Frontier
from pagecrawl.crawl.ledger import Ledger
from pagecrawl.crawl.requests import Requests
from pagecrawl.records import MAX_REDIRECTS, Failure, Headers, Job, Request, Response
from pagecrawl.urls import redirect_target


class Redirects:
    def __init__(
        self, admission: Admission, toload: Frontier, ledger: Ledger, requests: Requests
    ) -> None:
        self._admission = admission
        self._toload = toload
        self._ledger = ledger
        self._requests = requests
        self._known: dict[str, tuple[Job, str, Headers]] = {}  # the target, and what was sent

    def remember(self, job: Job, target: str, sent: Headers = ()) -> None:
        self._known[job.url] = job, target, sent

    def forget(self) -> None:
        self._known.clear()

    def follow(self, job: Job, request: Request, response: Response) -> None:
        target = target_of(job, response)
        if target is None:
            message = f"HTTP {response.status} with a missing or invalid Location"
            self._ledger.fail(job, Failure("bad-redirect", message), response)
        elif job.redirects >= MAX_REDIRECTS:
            message = f"more than {MAX_REDIRECTS} redirects in a row"
            self._ledger.fail(job, Failure("too-many-redirects", message), response)
        else:
            self.remember(job, target, request.headers)
            if self._leads_back(target, job.url):
                self._close_loop(job, target, response)
            else:
                self._admission.follow_redirect(job, target)
                self._ledger.settle(job, "redirect", response=response, location=target)

    def _leads_back(self, url: str, start: str) -> bool:
        for _ in range(len(self._known)):
            if url == start or url not in self._known:
                break
            url = self._known[url][1]
        return url == start

    def _close_loop(self, job: Job, target: str, response: Response) -> None:
        first, _, sent = self._known[target]
        if self._requests.headers_for(first) == sent:
            del self._known[job.url]
            message = f"redirects in a loop, back to {target}"
            self._ledger.settle(job, "failed", "redirect-loop", message, response, target)
            return
        # There is a cookie now that the target has not seen, so its answer may differ.
        del self._known[target]
        if target != job.url:
            self._ledger.settle(job, "redirect", response=response, location=target)
            self._ledger.reopen(first, "redirect", None)
        self._toload.add_uncached(first._replace(redirects=job.redirects + 1))


def target_of(job: Job, response: Response) -> str | None:
    location = response.header("location")
    return redirect_target(job.url, location) if location else None
