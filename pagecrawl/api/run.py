"""One run of the crawler, assembled from its parts."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from random import Random
from typing import Self

from pagecrawl.config import Config
from pagecrawl.coordinator.admission import Hooks
from pagecrawl.coordinator.crawler import Coordinator, LoadPage
from pagecrawl.coordinator.ledger import NoRecorder, Recorder
from pagecrawl.errors import UsageError
from pagecrawl.fetch.addresses import any_private
from pagecrawl.fetch.loader import WORKER_MODULES, Loader, check_settings, load_page, start_worker
from pagecrawl.fetch.session import Session
from pagecrawl.parse.charset import check_label
from pagecrawl.parse.sitemap import looks_like_sitemap
from pagecrawl.pools import JobPool
from pagecrawl.pools.processes import ProcessPool
from pagecrawl.pools.sequential import NoPool
from pagecrawl.records import MAX_REDIRECTS, Job, Visit
from pagecrawl.summary import Summary
from pagecrawl.urls import canonical, seed_url

STEP_SECONDS = 0.1
MAX_SEED_PROBLEMS = 10
NO_HOOKS = Hooks()


class Run:
    """Call `step` or iterate over `visits` until `over`, then `close`.

    `jobs` are loaded in place of the seeds, which then only set the scope and get the credentials.
    """

    def __init__(
        self,
        seeds: str | Iterable[str],
        config: Config,
        hooks: Hooks = NO_HOOKS,
        jobs: Iterable[Job] | None = None,
    ) -> None:
        with_passwords = [seed_url(seed) for seed in ([seeds] if isinstance(seeds, str) else seeds)]
        self.seeds = list(dict.fromkeys(map(canonical, with_passwords)))
        self.config = config = _checked(config, self.seeds)
        self.seed_problems: list[Visit] = []  # the first few
        self._stopped = False
        self._final: Summary | None = None
        session = _logged_in(config, with_passwords)
        with ExitStack() as stack:
            pool, load = _open_pool(config, stack)
            with ExitStack() as on_error:
                recorder = _open_recorder(self.seeds, config)
                on_error.callback(recorder.close, recorder.seconds_before, "interrupted")
                self.coordinator = Coordinator(
                    config,
                    self.seeds,
                    pool=pool,
                    load_page=load,
                    recorder=recorder,
                    session=session,
                    hooks=hooks,
                    clock=time.monotonic,
                    random=Random(config.random_seed),
                )
                stack.callback(self.coordinator.outcomes.read_ahead.close)
                self.coordinator.start(map(_seed_job, self.seeds) if jobs is None else jobs)
                on_error.pop_all()
            self._resources = stack.pop_all()
        self.resumed = recorder.resumed
        self.tally = self.coordinator.ledger.tally
        if self.resumed and self.over and not self.tally.states["page"]:
            self._note_problems(_end_of(seed, recorder) for seed in self.seeds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        self.close(cleanly=error_type is None)

    @property
    def over(self) -> bool:
        return self._stopped or self.coordinator.ending() is not None

    def step(self, wait: float = STEP_SECONDS) -> list[Visit]:
        """The URLs that one step settled; it waits at most `wait` seconds for an answer."""
        visits = self.coordinator.step(wait)
        self._note_problems(visits)
        return visits

    def visits(self) -> Iterator[Visit]:
        while not self.over:
            yield from self.step()

    def stop(self) -> None:
        """End after this step. Safe in a signal handler and from another thread."""
        self._stopped = True

    def urls_in_flight(self) -> list[str]:
        return [request.url for job in self.coordinator.in_flight for request in job.requests]

    def summary(self) -> Summary:
        return self._final or self.tally.summary("running", self.coordinator.ledger.seconds())

    def close(self, cleanly: bool = True) -> None:
        """Commit and let the workers go. A run that has not ended stays resumable."""
        if self._final is None:
            # After an exception, `toload` may lack the URL that was being settled.
            complete = cleanly or not self.tally.states["pending"]
            state = (complete and self.coordinator.ending()) or "interrupted"
            self._stopped = True
            self._final = self.tally.summary(state, self.coordinator.ledger.seconds())
            with self._resources:
                self.coordinator.ledger.recorder.close(self._final["seconds"], state)

    def _note_problems(self, visits: Iterable[Visit | None]) -> None:
        for visit in visits:
            if visit and is_seed_problem(visit) and len(self.seed_problems) < MAX_SEED_PROBLEMS:
                self.seed_problems.append(visit)


def is_seed_problem(visit: Visit) -> bool:
    """Whether a seed or a sitemap, or what it redirects to, came to nothing."""
    came_to_nothing = visit.state in ("failed", "skipped")
    return came_to_nothing and not visit.depth and visit.reason not in ("sitemap", "no-sitemap")


def problem_of(visit: Visit) -> str:
    """Why a URL failed or was skipped, in words."""
    if visit.reason == "robots":
        return "forbidden by robots.txt"
    if visit.reason == "off-site" and visit.depth == 0 and visit.kind == "page":
        return (
            f"{visit.referrer} redirects to this other site;"
            " give it as the seed, or use --scope domain or --scope any"
        )
    return visit.message or f"skipped: {visit.reason}"


def _end_of(url: str, recorder: Recorder) -> Visit | None:
    """What a run has recorded of a URL, at the end of its redirects."""
    visit = recorder.stored(url)
    for _ in range(MAX_REDIRECTS):
        if visit and visit.state == "redirect":
            visit = recorder.stored(str(visit.location))
    return visit


def _seed_job(url: str) -> Job:
    return Job(url, kind="sitemap" if looks_like_sitemap(url) else "page")


def _checked(config: Config, seeds: Sequence[str]) -> Config:
    """Whatever would fail in every worker fails here, once."""
    if not seeds:
        raise UsageError("there is no seed to start from")
    if config.encoding:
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
    if not (config.allow_private or config.offline) and any_private(seeds):
        return replace(config, allow_private=True)
    return config


def _logged_in(config: Config, seeds: Sequence[str]) -> Session:
    session = Session(config, seeds)
    if config.login and not config.offline:
        from pagecrawl.fetch.login import log_in

        with closing(Loader(config)) as loader:
            log_in(config, session, loader)
    return session


def _open_pool(config: Config, stack: ExitStack) -> tuple[JobPool, LoadPage]:
    if config.broker:
        from pagecrawl.cluster.pool import ClusterPool

        return stack.enter_context(closing(ClusterPool(config))), load_page
    if not config.processes:
        return NoPool(), stack.enter_context(closing(Loader(config))).load_page
    pool = ProcessPool(
        config.processes,
        start_worker,
        (config,),
        threads=config.threads,
        start_method=config.start_method,
        preload=WORKER_MODULES,
    )
    return stack.enter_context(closing(pool)), load_page


def _open_recorder(seeds: Sequence[str], config: Config) -> Recorder:
    if config.db is None:
        return NoRecorder()
    from pagecrawl.store.writer import CrawlWriter

    return CrawlWriter(config.db, seeds, config)
