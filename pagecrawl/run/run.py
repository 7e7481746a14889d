"""One run of the crawler, assembled from its parts."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Self

from pagecrawl.coordinator.hooks import Hooks
from pagecrawl.fetch.job import WORKER_MODULES, check_settings, load_page, new_loader, start_worker
from pagecrawl.fetch.session import Session
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.filetypes import looks_like_sitemap
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Target, Visit, follow
from pagecrawl.model.summary import Summary
from pagecrawl.model.urls import canonical, page_url, parameter_stripper
from pagecrawl.pools import JobPool
from pagecrawl.pools.processes import ProcessPool
from pagecrawl.pools.sequential import NoPool
from pagecrawl.run.seeds import Seed, resolve_seeds, with_private_seeds

if TYPE_CHECKING:
    from pagecrawl.coordinator.crawler import LoadPage

STEP_SECONDS = 0.1
MAX_SEED_PROBLEMS = 10
NO_HOOKS = Hooks()
_UNSEEN_NOTE = "unseen"

log = logging.getLogger(__name__)


class IncompleteCrawl(PagecrawlError):
    """With `strict`, a crawl ended with URLs unloaded."""

    exit_status = 8


class Run:
    """Call `step` or iterate over `visits` until `over`, then `close`.

    `targets` are loaded in place of the seeds, which then only set the scope and the credentials.
    """

    def __init__(
        self,
        seeds: Seed | Iterable[Seed],
        config: Config,
        hooks: Hooks = NO_HOOKS,
        targets: Iterable[Target] | None = None,
    ) -> None:
        with_passwords, config = resolve_seeds(seeds, config)
        known_as = page_url if config.renders else canonical
        strip = parameter_stripper(config.strip_param)
        self.seeds = list(dict.fromkeys(strip(known_as(seed)) for seed in with_passwords))
        self.config = config = _checked(config, self.seeds)
        self.seed_problems: list[Visit] = []  # the first few
        self._final: Summary | None = None
        session = Session(config, with_passwords)
        if config.login and not config.offline:
            _log_in(config, session)
            hooks = hooks._replace(log_in=partial(_log_in_again, config, session))
        if config.folder and config.base_url and targets is None:
            from pagecrawl.fetch.folder import Folder

            folder = Folder(config.folder, config.base_url)
            hooks = hooks._replace(pages_besides=folder.pages_besides)
        with ExitStack() as stack:
            pool, load = _open_pool(config, stack)
            # Only now, while the workers' modules are imported on another core: 7% of `postgresql`.
            from pagecrawl.coordinator.crawler import Coordinator
            from pagecrawl.coordinator.outcomes.ledger import Ledger
            from pagecrawl.coordinator.rules import Rules

            with ExitStack() as on_error:
                recorder = _open_recorder(self.seeds, config)
                on_error.callback(recorder.close, recorder.seconds_before, "interrupted")
                rules = Rules(
                    config,
                    self.seeds,
                    recorder=recorder,
                    session=session,
                    hooks=hooks,
                    clock=time.monotonic,
                    random=Random(config.random_seed),
                )
                self._ledger = Ledger(recorder, time.monotonic)  # with what an update has carried
                self._hosts = rules.hosts
                self._coordinator = Coordinator(pool, load, rules, self._ledger)
                self._coordinator.start(
                    map(_seed_target, self.seeds) if targets is None else targets
                )
                on_error.pop_all()
            self._resources = stack.pop_all()
        self._recorder = recorder
        self._unseen = _unseen_pages(recorder)
        self.resumed = recorder.resumed
        self.tally = self._ledger.tally
        if self.resumed and self.over and not self.tally.states["page"]:
            self._note_problems(_end_of(seed, recorder) for seed in self.seeds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def over(self) -> bool:
        return self._coordinator.stopped or self._ending() is not None

    def step(self, wait: float = STEP_SECONDS) -> list[Visit]:
        """The URLs that one step settled; it waits at most `wait` seconds for an answer."""
        self._ledger.carry_on()
        if self._unseen:
            return [self._unseen.pop()]
        visits = self._coordinator.step(wait)
        self._note_problems(visits)
        return visits

    def next_visit(self, wait: float = STEP_SECONDS) -> Visit | None:
        """One at a time. The others of its step wait as if they had been taken back."""
        visits = self.step(wait)
        self._unseen += reversed(visits[1:])
        return visits[0] if visits else None

    def visits(self) -> Iterator[Visit]:
        while not self.over:
            if visit := self.next_visit():
                yield visit

    def load_anew(self, target: Target) -> Iterator[Visit]:
        """Crawl from this URL as if no other were known, with the same cookies, rules and pace."""
        self._coordinator.intake.forget()
        self._coordinator.start([target])
        return self.visits()

    def take_back(self, page: Visit) -> None:
        """The caller has not dealt with a page, so a resumed run's first step brings it again."""
        self._unseen.append(page)

    def pause(self) -> None:
        """Commit, and leave the time until the next step out of the summary."""
        self._ledger.pause()

    def stop(self) -> None:
        """End with this step. Safe in a signal handler and from another thread."""
        self._coordinator.stop()

    def urls_in_flight(self) -> list[str]:
        return self._coordinator.in_flight.urls()

    def longest_delay(self) -> float:
        """Between two requests to one host, by --delay or a Crawl-delay."""
        return max((host.delay for host in self._hosts.values()), default=0.0)

    def summary(self) -> Summary:
        return self._final or self._ledger.summary("running")

    def close(self) -> None:
        """Commit and let the workers go. A run that has not ended stays resumable."""
        if self._final is None:
            self.stop()
            self._unseen = [visit for visit in self._unseen if visit.state == "page"]
            self._final = self._ledger.summary(self._ending() or "interrupted")
            with self._resources:
                urls = "\n".join(page.url for page in self._unseen)
                self._recorder.note(_UNSEEN_NOTE, urls.encode())
                self._ledger.close(self._final)

    def conclude(self) -> None:
        """For a program whose run has ended: log its warnings, and with `strict` raise."""
        summary = self.summary()
        for warning in summary["warnings"]:
            log.warning("%s", warning["message"])
        if self.config.strict and not summary["complete"]:
            causes = [warning["message"] for warning in summary["warnings"]]
            left = f"{summary['pending']:,} URLs are pending."
            raise IncompleteCrawl(f"the crawl is not complete: {causes[0] if causes else left}")

    def _ending(self) -> str | None:
        return None if self._unseen else self._coordinator.ending()

    def _note_problems(self, visits: Iterable[Visit | None]) -> None:
        for visit in visits:
            if visit and is_seed_problem(visit) and len(self.seed_problems) < MAX_SEED_PROBLEMS:
                self.seed_problems.append(visit)


def is_seed_problem(visit: Visit) -> bool:
    """Whether a seed or a sitemap, or what it redirects to, came to nothing."""
    came_to_nothing = visit.state in ("failed", "skipped")
    return came_to_nothing and not visit.depth and visit.reason not in ("sitemap", "no-sitemap")


def _unseen_pages(recorder: Recorder) -> list[Visit]:
    urls = recorder.noted(_UNSEEN_NOTE).decode().split()
    return list(filter(None, map(recorder.stored, urls)))


def _end_of(url: str, recorder: Recorder) -> Visit | None:
    """What a run has recorded of a URL, at the end of its redirects."""
    visit = recorder.stored(url)
    return visit and follow(visit, recorder.stored)[-1]


def _seed_target(url: str) -> Target:
    return Target(url, kind="sitemap" if looks_like_sitemap(url) else "page")


def _checked(config: Config, seeds: Sequence[str]) -> Config:
    """Whatever would fail in every worker fails here, once."""
    if not seeds:
        raise UsageError("there is no seed to start from")
    if config.encoding:
        from pagecrawl.html.charset import check_label

        check_label(config.encoding)
    check_settings(config)
    if config.broker:
        from pagecrawl.cluster import check_cluster

        check_cluster(config)
    if config.cache is not None:
        from pagecrawl.cache import check_cache, is_shareable

        if config.processes and not is_shareable(config.cache):
            raise UsageError(
                "worker processes cannot share this cache object:"
                " give a folder or a mongodb:// URI, or use processes=0"
            )
        check_cache(config)
    return with_private_seeds(seeds, config)


def _log_in(config: Config, session: Session) -> None:
    from pagecrawl.fetch.login import log_in

    with closing(new_loader(config)) as loader:
        log_in(config, session, loader)


def _log_in_again(config: Config, session: Session) -> None:
    try:
        _log_in(config, session)
    except PagecrawlError as error:  # the wall may well stand before the login page too
        log.warning("%s", error)


def _open_pool(config: Config, stack: ExitStack) -> tuple[JobPool, "LoadPage"]:
    if config.broker:
        from pagecrawl.cluster.pool import ClusterPool

        return stack.enter_context(closing(ClusterPool(config))), load_page
    if not config.processes:
        return NoPool(), stack.enter_context(closing(new_loader(config))).load_page
    pool = ProcessPool(
        config.processes,
        start_worker,
        (config,),
        threads=config.threads,
        start_method=config.start_method,
        preload=WORKER_MODULES,
    )
    if config.renders:
        from pagecrawl.pools.rendering import RenderingPool

        return stack.enter_context(closing(RenderingPool(pool, config, start_worker))), load_page
    return stack.enter_context(closing(pool)), load_page


def _open_recorder(seeds: Sequence[str], config: Config) -> Recorder:
    if config.db is None:
        return Recorder()
    from pagecrawl.store.writer import CrawlWriter

    return CrawlWriter(config.db, seeds, config)
