"""A redirect's destination enters the crawl as a new URL.

A redirect can depend on a cookie: a URL sends visitors without it to itself, or through a *gate*
that sets it. Such a URL is asked again with the cookie, so it is neither lost nor taken for a loop.
"""

from collections.abc import Callable
from typing import NamedTuple

from pagecrawl.coordinator.outcomes.outcome import Outcome
from pagecrawl.model.backoff import retry_after
from pagecrawl.model.records import MAX_REDIRECTS, Headers, Request, Response, Target
from pagecrawl.model.urls import redirect_target, resolve, route_of


class _Hop(NamedTuple):
    source: Target
    location: str
    cookie: str | None  # as it was sent; None from before a resume, which loses the cookies


class Redirects:
    def __init__(
        self,
        headers_for: Callable[[str], Headers],
        strip: Callable[[str], str] | None,
        keeps_routes: bool,
    ) -> None:
        self._keeps_routes = keeps_routes
        self._strip = strip
        self._headers_for = headers_for
        self.forget()

    def forget(self) -> None:
        self._hops: dict[str, _Hop] = {}
        self._sources: dict[str, list[str]] = {}  # by location
        self._gates: set[str] = set()
        self._asked_again: set[str] = set()

    def remember(self, source: Target, location: str, cookie: str | None = None) -> None:
        self._hops[source.url] = _Hop(source, location, cookie)
        self._sources.setdefault(location, []).append(source.url)

    def follow(self, target: Target, request: Request, response: Response) -> Outcome:
        location = location_of(target, response)
        if location is None:
            message = f"HTTP {response.status} with a missing or invalid Location"
            return Outcome(
                target.ends("failed", "bad-redirect", message=message, response=response)
            )
        if target.redirects >= MAX_REDIRECTS:
            message = f"more than {MAX_REDIRECTS} redirects in a row"
            reason = "too-many-redirects"
            return Outcome(target.ends("failed", reason, message=message, response=response))
        # A site may insist on a parameter that --strip-param takes out, and is then given it.
        came_from = target.url, *self._sources.get(target.url, ())
        if self._strip and self._strip(location) not in came_from:
            location = self._strip(location)
        if self._keeps_routes:  # as in a browser, a Location without a fragment inherits ours
            written = resolve(target.url, response.header("location") or "") or ""
            location += route_of(written if "#" in written else target.url)
        self.remember(target, location, _cookie_in(request.headers))
        outcome = self._take_hop(target, location, response)
        reopened = list(outcome.again)
        if response.header("set-cookie") is not None:
            self._gates.add(target.url)
            reopened += self._pass_gate(target.url)
        if location in self._gates:
            reopened += self._pass_gate(location)
        retracted = [each.ends("redirect") for each in reopened]
        return outcome._replace(again=reopened, retracted=retracted)

    def _take_hop(self, target: Target, location: str, response: Response) -> Outcome:
        is_loop = self._leads_back(location, target.url)
        onward = self._hops.get(location)
        # A loop's start may answer a new cookie differently; a gate must set its cookie anew.
        ask_again = onward and (onward.cookie is None or (is_loop and self._has_new_cookie(onward)))
        visit = target.ends("redirect", response=response, location=location)
        if is_loop and not ask_again:
            del self._hops[target.url]
            message = f"redirects in a loop, back to {location}"
            return Outcome(visit._replace(state="failed", reason="redirect-loop", message=message))
        return Outcome(
            visit,
            found=[Target(location, target.depth, target.url, target.kind, target.redirects + 1)],
            delay=retry_after(response) or 0.0,
            again=[self._reopen(location, target.redirects + 1)] if ask_again else (),
        )

    def _pass_gate(self, gate: str) -> list[Target]:
        """The URLs that were sent to this gate, and now have its cookie."""
        reopened = []
        for url in self._sources.pop(gate, ()):
            hop = self._hops.get(url)
            if hop and url not in self._asked_again and self._has_new_cookie(hop):
                self._asked_again.add(url)
                reopened.append(self._reopen(url, hop.source.redirects))
        return reopened

    def _leads_back(self, url: str, start: str) -> bool:
        for _ in range(len(self._hops)):
            if url == start or url not in self._hops:
                break
            url = self._hops[url].location
        return url == start

    def _has_new_cookie(self, hop: _Hop) -> bool:
        return _cookie_in(self._headers_for(hop.source.url)) != (hop.cookie or "")

    def _reopen(self, url: str, redirects: int) -> Target:
        return self._hops.pop(url).source._replace(redirects=redirects)


def location_of(target: Target, response: Response) -> str | None:
    location = response.header("location")
    return redirect_target(target.url, location) if location else None


def _cookie_in(headers: Headers) -> str:
    return next((value for name, value in headers if name.lower() == "cookie"), "")
