"""How a node runs its jobs: on a Pool, as a crawl on one machine does."""

import logging
import threading
from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from time import monotonic

from pagecrawl.cluster.messages import Job, pack_reply, unpack_requests
from pagecrawl.cluster.settings import unpack_settings
from pagecrawl.fetch.job import WORKER_MODULES
from pagecrawl.fetch.loader import Loader
from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.pools import AsyncResult
from pagecrawl.pools.processes import ProcessPool

MAX_LOADERS = 8

log = logging.getLogger(__name__)


class JobRunner:
    """One thread may `add` jobs while another collects their replies.

    Jobs wait here and not in the Pool, so that they expire on time while other crawls fill it.
    """

    def __init__(
        self, processes: int, threads: int, ca_bundle: str | None, browser: str | None
    ) -> None:
        self.pool = ProcessPool(
            processes,
            _start_worker,
            (ca_bundle, browser),
            threads=threads,
            start_method="fork",
            preload=WORKER_MODULES,
        )
        self.running: dict[str, tuple[AsyncResult, float]] = {}  # with the time to kill each
        self.is_stopping = False
        self._waiting: deque[tuple[bytes, Job]] = deque()
        self._lock = threading.Lock()

    def add(self, settings: bytes, jobs: Iterable[Job]) -> None:
        """Their `start_by` is on this machine's monotonic clock."""
        with self._lock:
            self._waiting += ((settings, job) for job in jobs)
            self._start_waiting()

    def collect(self) -> dict[str, bytes]:
        """The replies of the jobs that have ended, by their ids."""
        with self._lock:
            ready = [job for job, (result, _) in self.running.items() if result.ready()]
            replies = {job: self.running.pop(job)[0].get() for job in ready} | self._heal()
            now = monotonic()
            replies |= {
                job.id: pack_reply(job.id, []) for _, job in self._waiting if job.start_by < now
            }
            self._waiting = deque(each for each in self._waiting if each[1].id not in replies)
            self._start_waiting()
            return replies

    def _start_waiting(self) -> None:
        while self._waiting and len(self.running) < self.pool.slots and not self.is_stopping:
            settings, job = self._waiting.popleft()
            result = self.pool.apply_async(_run, (settings, job))
            self.running[job.id] = result, job.start_by + job.time_limit

    def _heal(self) -> dict[str, bytes]:
        """Any job may have killed a worker, but only one that is overdue has blocked one."""
        now, broken = monotonic(), self.pool.broken()
        to_blame = {job for job, (_, kill_at) in self.running.items() if broken or now > kill_at}
        if not (broken or to_blame):
            return {}
        if self.is_stopping:  # the signal may have reached the workers too
            to_blame.clear()
        else:
            log.warning("a worker %s; starting new ones", "died" if broken else "got stuck")
            self.pool.rebuild()
        lost, self.running = self.running, {}
        return {job: pack_reply(job, None if job in to_blame else []) for job in lost}


class Loaders:
    """Those of a worker process: one for each crawl. `ca_bundle` and `browser` are the node's."""

    def __init__(self, ca_bundle: str | None, browser: str | None) -> None:
        self._own = ca_bundle, browser
        self._has_browser = browser is not None
        # One that drops out is not closed, since a thread may still be using it.
        self._loader = lru_cache(MAX_LOADERS)(self._new_loader)
        self._lock = threading.Lock()

    def run(self, settings: bytes, job: Job) -> bytes:
        try:
            requests = unpack_requests(job.requests)
            if not self._has_browser and any(request.render for request in requests):
                raise UsageError("this worker has no browser")
            with self._lock:
                loader = self._loader(settings)
            return pack_reply(job.id, loader.load_page(requests, job.start_by))
        except Exception as error:  # whatever a message holds, the node serves the other crawls
            cause = str(error) if isinstance(error, PagecrawlError) else type(error).__name__
            log.warning("refused a job: %s", cause)
            return pack_reply(job.id, cause)

    def _new_loader(self, settings: bytes) -> Loader:
        config = unpack_settings(settings, *self._own)
        return Loader(config, workers=config.processes)


_loaders: Loaders  # of this worker process


def _start_worker(ca_bundle: str | None, browser: str | None) -> None:
    global _loaders
    _loaders = Loaders(ca_bundle, browser)


def _run(settings: bytes, job: Job) -> bytes:
    return _loaders.run(settings, job)
