"""The multiprocessing.Pool of a crawl or a pass, which can be waited on and rebuilt."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from multiprocessing.pool import AsyncResult
from typing import Any

from pagecrawl.errors import PagecrawlError
from pagecrawl.pools.internals import DisposablePool
from pagecrawl.pools.starting import starting_workers

START_TRIES = 3


class ProcessPool:
    def __init__(
        self,
        processes: int,
        initializer: Callable[..., None],
        initargs: tuple[Any, ...] = (),
        *,
        threads: int = 1,
        start_method: str | None = None,
        preload: Sequence[str] = (),
    ) -> None:
        self.slots = processes * threads
        self.capacity = 2 * self.slots  # one job behind each, so none idles while the parent parses
        self._preload = preload or [initializer.__module__]
        self._arguments = processes, threads, initializer, initargs
        self._ended = threading.Event()
        self._latest: list[weakref.ref[AsyncResult[Any]]] = []
        self._start(start_method)
        # By the time of a rebuild the crawl file is open, and forking is no longer safe.
        self._restart_method = None if start_method == "fork" else start_method

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> AsyncResult[Any]:
        # Weakly, or a result and its bodies would outlive their use.
        ticket: list[weakref.ref[AsyncResult[Any]]] = []

        def on_end(_: object) -> None:
            self._latest = ticket
            self._ended.set()

        result = self._pool.apply_async(func, args, callback=on_end, error_callback=on_end)
        ticket.append(weakref.ref(result))
        return result

    def wait(self, timeout: float) -> None:
        if self._ended.wait(timeout):
            self._ended.clear()
            # The callback runs just before ready() turns true; hence the second wait.
            if self._latest and (result := self._latest[0]()):
                result.wait(timeout)

    def broken(self) -> bool:
        return self._pool.lost_a_worker()

    def rebuild(self) -> None:
        for _ in range(START_TRIES):
            self._pool.dispose()
            self._start(self._restart_method)
            # Tell workers that cannot start from a job that kills them, or every URL would fail.
            greeting = self.apply_async(os.getpid, ())
            while not (greeting.ready() or self.broken()):
                self.wait(0.05)
            if greeting.ready():
                return
        raise PagecrawlError("the worker processes die as they start; try --sequential")

    def pids(self) -> list[int]:
        return self._pool.pids()

    def close(self) -> None:
        self._pool.dispose()

    def _start(self, start_method: str | None) -> None:
        try:
            with starting_workers(start_method, self._preload) as context:
                self._pool = DisposablePool(*self._arguments, context)
        except (OSError, EOFError) as error:
            raise PagecrawlError(f"the worker processes cannot be started: {error}") from error
