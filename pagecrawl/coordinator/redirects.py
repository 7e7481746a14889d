"""Redirects re-enter `toload` as new URLs.

One can depend on a cookie: a URL sends visitors without it to itself, or through a *gate* that
sets it. Such a URL is asked again with the cookie, so that it is neither lost nor taken for a loop.
"""

from typing import NamedTuple

from pagecrawl.coordinator.admission import Admission
from pagecrawl.coordinator.frontier import Frontier
from pagecrawl.coordinator.ledger import Ledger
from pagecrawl.coordinator.requests import Requests
from pagecrawl.records import MAX_REDIRECTS, Failure, Headers, Job, Request, Response
from pagecrawl.urls import redirect_target


class _Hop(NamedTuple):
    job: Job
    target: str
    sent: Headers | None  # None from before a resume, which loses the cookies


class Redirects:
    def __init__(
        self, admission: Admission, toload: Frontier, ledger: Ledger, requests: Requests
    ) -> None:
        self._admission = admission
        self._toload = toload
        self._ledger = ledger
        self._requests = requests
        self.forget()

    def forget(self) -> None:
        self._hops: dict[str, _Hop] = {}
        self._sources: dict[str, list[str]] = {}  # by target
        self._gates: set[str] = set()
        self._asked_again: set[str] = set()

    def remember(self, job: Job, target: str, sent: Headers | None = None) -> None:
        self._hops[job.url] = _Hop(job, target, sent)
        self._sources.setdefault(target, []).append(job.url)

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
            self._take_hop(job, target, response)
            if response.header("set-cookie") is not None:
                self._gates.add(job.url)
                self._pass_gate(job.url)
            if target in self._gates:
                self._pass_gate(target)

    def _take_hop(self, job: Job, target: str, response: Response) -> None:
        is_loop = self._leads_back(target, job.url)
        onward = self._hops.get(target)
        # A loop's start may answer a new cookie differently; a gate must set its cookie anew.
        ask_target = onward and (onward.sent is None or (is_loop and self._has_new_cookie(onward)))
        if is_loop and not ask_target:
            del self._hops[job.url]
            message = f"redirects in a loop, back to {target}"
            self._ledger.settle(job, "failed", "redirect-loop", message, response, target)
            return
        self._admission.follow_redirect(job, target)
        self._ledger.settle(job, "redirect", response=response, location=target)
        if ask_target:
            self._ask_again(target, job.redirects + 1)

    def _pass_gate(self, gate: str) -> None:
        for url in self._sources.pop(gate, ()):
            hop = self._hops.get(url)
            if hop and url not in self._asked_again and self._has_new_cookie(hop):
                self._asked_again.add(url)
                self._ask_again(url, hop.job.redirects)

    def _leads_back(self, url: str, start: str) -> bool:
        for _ in range(len(self._hops)):
            if url == start or url not in self._hops:
                break
            url = self._hops[url].target
        return url == start

    def _has_new_cookie(self, hop: _Hop) -> bool:
        return self._requests.headers_for(hop.job) != (hop.sent or ())

    def _ask_again(self, url: str, redirects: int) -> None:
        job = self._hops.pop(url).job._replace(redirects=redirects)
        self._ledger.reopen(job, "redirect", None)
        self._toload.add_uncached(job)


def target_of(job: Job, response: Response) -> str | None:
    location = response.header("location")
    return redirect_target(job.url, location) if location else None
