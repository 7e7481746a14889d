"""The multiprocessing.Pool of a crawl or a pass, which can be waited on and rebuilt."""

import os
import queue
from collections.abc import Callable, Sequence
from contextlib import suppress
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
        self._start(start_method)
        # By the time of a rebuild the crawl file is open, and forking is no longer safe.
        self._restart_method = None if start_method == "fork" else start_method

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> AsyncResult[Any]:
        ticket: list[AsyncResult[Any]] = []
        announce = self._finished.put

        def on_end(_: object) -> None:
            announce(ticket)

        ticket.append(self._pool.apply_async(func, args, callback=on_end, error_callback=on_end))
        return ticket[0]

    def wait(self, timeout: float) -> None:
        with suppress(queue.Empty):
            # The callback runs just before ready() turns true; hence the second wait.
            self._finished.get(timeout=timeout).pop().wait()
        while not self._finished.empty():
            self._finished.get().pop().wait()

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
        self._finished: queue.SimpleQueue[list[AsyncResult[Any]]] = queue.SimpleQueue()
        try:
            with starting_workers(start_method, self._preload) as context:
                self._pool = DisposablePool(*self._arguments, context)
        except (OSError, EOFError) as error:
            raise PagecrawlError(f"the worker processes cannot be started: {error}") from error
