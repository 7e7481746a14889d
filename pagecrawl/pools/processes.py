"""The multiprocessing.Pool of a crawl or a pass, which can be waited on and rebuilt."""

import os
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.pool import AsyncResult
from multiprocessing.util import Finalize
from typing import Any

from pagecrawl.model.errors import PagecrawlError, shortage_behind
from pagecrawl.pools.internals import DisposablePool
from pagecrawl.pools.starting import starting_workers

START_TRIES = 3
# Of each worker of a widened pool: for the jobs that move, and with those that have stalled.
WIDE_THREADS, MOST_THREADS = 25, 50
# With so many jobs queued behind the running ones, no worker waits for the parent, which can let
# results gather and then deal with several at once.
LONG_QUEUE = 50
GATHER_SECONDS = 0.01
WITHOUT_WORKERS = "--sequential (processes=0) needs none"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _JobEndings:
    """Wakes the waiting parent. Apart from the pool, so that jobs do not keep a dropped pool."""

    def __init__(self) -> None:
        self._ended = threading.Event()
        self._latest: list[weakref.ref[AsyncResult[Any]]] = []

    def announce(self, ticket: list[weakref.ref[AsyncResult[Any]]], outcome: object) -> None:
        self._latest = ticket
        self._ended.set()

    def wait(self, timeout: float) -> None:
        if self._ended.wait(timeout):
            self._ended.clear()
            # The callback runs just before ready() turns true; hence the second wait.
            if self._latest and (result := self._latest[0]()):
                result.wait(timeout)


class ProcessPool:
    """Its workers end when it is closed or dropped, or when the interpreter exits.

    A fork server imports the modules of `preload`, so that its workers need not each do so.
    If `threads` is None, each worker has one until the pool is widened.
    The end of a job also ends the `wait` of the pool that is given as `waits_with`.
    """

    tabs = 0
    spare_slots = 0

    def __init__(
        self,
        processes: int,
        initializer: Callable[..., None],
        initargs: tuple[Any, ...] = (),
        *,
        threads: int | None = 1,
        start_method: str | None = None,
        preload: Sequence[str] = (),
        waits_with: "ProcessPool | None" = None,
    ) -> None:
        self.may_widen = threads is None
        self.slots = processes * (threads or 1)
        self.capacity = 2 * self.slots  # one job behind each, so none idles while the parent parses
        self._preload = preload or (initializer.__module__,)
        self._processes = processes
        self._arguments = threads or 1, threads or MOST_THREADS, initializer, initargs
        self._endings: _JobEndings = waits_with._endings if waits_with else _JobEndings()
        self._start(start_method)
        # By the time of a rebuild the crawl file is open, and forking is no longer safe.
        self._restart_method = None if start_method == "fork" else start_method

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> AsyncResult[Any]:
        # Weakly, or a result and its bodies would outlive their use.
        ticket: list[weakref.ref[AsyncResult[Any]]] = []
        on_end = partial(self._endings.announce, ticket)
        result = self._pool.apply_async(func, args, callback=on_end, error_callback=on_end)
        ticket.append(weakref.ref(result))
        return result

    def widen(self) -> None:
        self.may_widen = False
        self.slots = self.capacity = self._processes * WIDE_THREADS  # no job has to queue now
        self.spare_slots = self._processes * MOST_THREADS - self.slots
        self._pool.widen()

    def wait(self, timeout: float) -> None:
        if self._pool.jobs_out() > self.slots + LONG_QUEUE and timeout > GATHER_SECONDS:
            time.sleep(GATHER_SECONDS)
            timeout -= GATHER_SECONDS
        self._endings.wait(timeout)

    def broken(self) -> bool:
        """Raises PagecrawlError where a rebuild would not help."""
        lost = self._pool.lost_a_worker()
        if lost and (fault := self._pool.lasting_fault()):
            raise PagecrawlError(fault)
        return lost

    def rebuild(self) -> None:
        for _ in range(START_TRIES):
            self.close()
            self._start(self._restart_method)
            if self.spare_slots:
                self._pool.widen()
            # Tell workers that cannot start from a job that kills them, or every URL would fail.
            greeting = self.apply_async(os.getpid, ())
            while not (greeting.ready() or self.broken()):
                self.wait(0.05)
            if greeting.ready():
                return
        raise PagecrawlError(f"the worker processes die as they start; {WITHOUT_WORKERS}")

    def close(self) -> None:
        self._dispose()

    def _start(self, start_method: str | None) -> None:
        try:
            with starting_workers(start_method, self._preload) as context:
                self._pool = DisposablePool(
                    self._processes, *self._arguments, self._preload, context
                )
        except (OSError, EOFError, RuntimeError) as error:
            problem = f"the worker processes cannot be started: {shortage_behind(error) or error}"
            raise PagecrawlError(f"{problem}; {WITHOUT_WORKERS}") from error
        # Unlike weakref.finalize, this does nothing in a forked child, whose workers they are not.
        self._dispose = Finalize(self, self._pool.dispose, exitpriority=15)
