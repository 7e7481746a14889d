"""One document at a time, through the same coordinator: robots.txt, redirects, retries and all."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from pagecrawl.content.page import Page
from pagecrawl.model.config import Config, options_for
from pagecrawl.model.errors import ForbiddenByRobots, LoadError
from pagecrawl.model.options import Use
from pagecrawl.model.records import Kind, Target, Visit, problem_of
from pagecrawl.model.urls import canonical, origin_of, page_url, seed_url
from pagecrawl.run.run import Run

MAX_REMEMBERED_SITES = 64
MAX_BROWSERS = 4  # when rendering, each remembered site has one
# What turns a crawl into the loading of one document.
_ONE_DOCUMENT: dict[str, Any] = {
    **{name: getattr(Config, name) for name in options_for(Use.MANY_PAGES)},
    "processes": 0,
    "ignore_traps": True,
    "scope": "any",
    "max_depth": 0,
}


class Fetcher:
    """Keeps a run open for each site, and with it the rules, pace, cookies and connection."""

    def __init__(self, config: Config) -> None:
        self._config = replace(config, **_ONE_DOCUMENT)
        self._runs: dict[str, Run] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def fetch(self, url: str, kind: Kind = "document") -> Visit:
        """What became of the URL, at the end of its redirects."""
        seed = seed_url(url, self._config.has_credentials)
        site = origin_of(seed)  # with its user and password, if it has them
        with self._lock:
            run = self._runs.pop(site, None) or Run(seed, self._config, targets=())
            keep = False
            try:
                target = Target((page_url if self._config.renders else canonical)(seed), kind=kind)
                visit = _end_of_redirects(run.load_anew(target))
                # A site that could not be reached gets a fresh start next time.
                keep = visit.state != "failed" or visit.reason in ("http", "not-cached")
            finally:
                if keep:
                    self._keep(site, run)
                else:
                    run.close()
        return visit

    def page(self, url: str) -> Page:
        visit = self.fetch(url)
        if visit.state == "page":
            return Page(visit)
        message = f"{visit.url}: {problem_of(visit)}"
        if visit.reason == "robots":
            raise ForbiddenByRobots(message)
        raise LoadError(message, str(visit.reason), visit.response and visit.response.status)

    def close(self) -> None:
        with self._lock:
            while self._runs:
                self._runs.popitem()[1].close()

    def _keep(self, site: str, run: Run) -> None:
        self._runs[site] = run
        if len(self._runs) > (MAX_BROWSERS if self._config.renders else MAX_REMEMBERED_SITES):
            self._runs.pop(next(iter(self._runs))).close()


def _end_of_redirects(visits: Iterable[Visit]) -> Visit:
    """Behind a cookie gate a URL is asked twice, and may lead two ways. The later one counts."""
    latest = {visit.url: visit for visit in visits if visit.depth == 0}
    visit = next(iter(latest.values()))
    while visit.state == "redirect" and visit.location in latest:
        del latest[visit.url]
        visit = latest.get(visit.location, visit)
    return visit
