"""How a URL enters `all_links`: into `toload`, or as a skip with its reason."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pagecrawl.bodies import unpack
from pagecrawl.config import Config
from pagecrawl.coordinator.depths import Exits, ShortestPaths
from pagecrawl.coordinator.frontier import Frontier
from pagecrawl.coordinator.ledger import Ledger
from pagecrawl.coordinator.retries import may_have_passed
from pagecrawl.coordinator.scope import Scope
from pagecrawl.coordinator.traps import Traps
from pagecrawl.parse.links import LinkFinder
from pagecrawl.parse.robots import product_token
from pagecrawl.records import Job, Visit

# These refuse one link, not its URL: another link to it may yet be followed.
LINK_REASONS = frozenset({"nofollow", "max-depth", "filtered"})
# These narrow down a site's links. A seed is loaded in spite of them, wherever it redirects.
NARROWING_REASONS = frozenset({"outside-prefix", "not-included", "query"})
PAGE_ONLY_REASONS = NARROWING_REASONS | {"binary-extension"}


class Hooks(NamedTuple):
    should_visit: Callable[[str, str], object] | None = None  # of (referrer, url)
    more_links: Callable[[Visit], Iterable[str]] | None = None  # as written, or absolute


class Admission:
    def __init__(
        self,
        config: Config,
        seeds: Sequence[str],
        all_links: set[str],
        toload: Frontier,
        ledger: Ledger,
        hooks: Hooks,
    ) -> None:
        self.hooks = hooks
        self.finder = LinkFinder(
            config.text_links, not config.ignore_nofollow, product_token(config.user_agent)
        )
        self._config = config
        self._all_links = all_links
        self._toload = toload
        self._ledger = ledger
        self._scope = Scope(config, seeds)
        self._traps = None if config.ignore_traps else Traps()
        self._held_back: dict[str, str] = {}  # skipped for one of LINK_REASONS
        self._paths = None if config.max_depth is None else ShortestPaths()

    def add_seed(self, job: Job) -> None:
        if job.url not in self._all_links:
            self._enter(job, None)

    def add(self, job: Job) -> None:
        if job.url not in self._all_links or job.url in self._held_back:
            self._enter(job, self._refusal(job))

    def follow_links(self, page: Job, urls: Sequence[str]) -> None:
        self._add_links(page.url, page.depth + 1, urls)
        self._shorten_paths(page, Exits(urls, 1))

    def follow_redirect(self, job: Job, target: str) -> None:
        self.add(Job(target, job.depth, job.url, job.kind, job.redirects + 1))
        self._shorten_paths(job, Exits([target], 0))

    def skip_links(self, page: Job, urls: Iterable[str], reason: str) -> None:
        for url in urls:
            if url not in self._all_links:
                refusal = reason if reason == "invalid" else self._scope.refusal(url) or reason
                self._enter(Job(url, page.depth + 1, page.url), refusal)

    def up_to_date(self, job: Job) -> Job:
        return self._paths.up_to_date(job) if self._paths else job

    def restore(self, remember_redirect: Callable[[Job, str], None]) -> None:
        """Refill `all_links` and `toload` from the recorder."""
        for row in self._ledger.recorder.known_urls():
            url, state, depth, referrer, kind, reason, target, status = row
            self._all_links.add(url)
            if state == "page" and self._paths is None:
                continue
            job = Job(url, depth, referrer, kind)
            if self._paths and reason != "nofollow":
                self._paths.note(job)
            if state == "pending":
                self._queue(job, "max-depth" if self._is_too_deep(job) else None)
            elif target is not None and state == "redirect":
                remember_redirect(job, target)
            elif reason == "max-depth" and not self._is_too_deep(job):
                self._ledger.reopen(job, state, reason)
                self._queue(job, self._refusal(job))
            elif reason in LINK_REASONS:
                self._held_back[url] = reason
            elif self._deserves_another_try(reason, status):
                self._ledger.reopen(job, state, reason, status)
                self._queue(job, None)

    def forget(self) -> None:
        self._all_links.clear()
        self._held_back.clear()
        self._paths = self._paths and ShortestPaths()

    def _deserves_another_try(self, reason: str | None, status: int | None) -> bool:
        config = self._config
        if reason in ("trap", "robots"):
            return config.ignore_traps if reason == "trap" else config.ignore_robots
        return config.resume and (reason == "max-pages-per-host" or may_have_passed(reason, status))

    def _add_links(self, referrer: str, depth: int, urls: Sequence[str]) -> None:
        known, held_back = self._all_links, self._held_back
        if held_back or not known.issuperset(urls):  # most pages of a large site bring no news
            for url in [url for url in urls if url not in known or url in held_back]:
                self.add(Job(url, depth, referrer))

    def _refusal(self, job: Job) -> str | None:
        reason = self._scope.refusal(job.url)
        if job.kind != "page":
            return None if reason in PAGE_ONLY_REASONS else reason
        if reason and not (job.depth == 0 and reason in NARROWING_REASONS):
            return reason
        if self._is_too_deep(job):
            return "max-depth"
        should_visit = self.hooks.should_visit
        if should_visit and not should_visit(job.referrer or "", job.url):
            return "filtered"
        return "trap" if self._traps and self._traps.is_trap(job.url, job.referrer) else None

    def _is_too_deep(self, job: Job) -> bool:
        return self._config.max_depth is not None and job.depth > self._config.max_depth

    def _enter(self, job: Job, refusal: str | None) -> None:
        earlier = self._held_back.get(job.url)
        if earlier is None:
            self._all_links.add(job.url)
            self._ledger.open(job)
        elif earlier == refusal:
            return
        else:
            del self._held_back[job.url]
            self._ledger.reopen(job, "skipped", earlier)
        if self._paths and refusal in (None, "max-depth"):
            self._paths.note(job)
        self._queue(job, refusal)

    def _queue(self, job: Job, refusal: str | None) -> None:
        if refusal is None:
            self._toload.add(job)
            return
        self._ledger.settle(job, "skipped", refusal)
        if refusal in LINK_REASONS:
            self._held_back[job.url] = refusal

    def _shorten_paths(self, job: Job, exits: Exits) -> None:
        """Pass a shorter path on to all that lies behind it, which may now be in reach."""
        if self._paths is None:
            return
        self._paths.exits[job.url] = exits
        shortened = deque([(job.url, job.depth, exits)])
        while shortened:
            source, depth, exits = shortened.popleft()
            depth += exits.distance
            for url in exits.urls:
                if self._paths.shortens(url, depth, source):
                    self._ledger.recorder.move(url, depth, source)
                    if onward := self._paths.exits.get(url) or self._stored_exits(url):
                        self._add_links(url, depth + onward.distance, onward.urls)
                        shortened.append((url, depth, onward))

    def _stored_exits(self, url: str) -> Exits | None:
        """Where a URL leads that was settled before this run was resumed."""
        visit = self._ledger.recorder.stored(url) if self._ledger.recorder.resumed else None
        if visit and visit.state == "redirect" and visit.location:
            return Exits([visit.location], 0)
        if visit and visit.state == "page" and visit.response and visit.response.packed:
            body = unpack(visit.response.packed)
            return Exits(self.finder.find(url, body, visit.response).urls, 1)
        return None
