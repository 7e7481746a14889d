"""The threads of one worker. Each runs Pool's own job loop, so no job waits for another.

All workers take turns at a queue's lock, and a thread that holds it may have to wait for the GIL.
So only one thread of each worker stands in line. Without this the `hosts` workload takes 5% longer.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

HEAD_START_SECONDS = 0.001  # for the next job, which would else have to compete for the GIL

_this_thread = threading.local()


class SharedJobs:
    """Stands in for the Pool's queue, and starts another thread whenever the last idle one goes.

    With `most` at 1 there are two threads, and only the one that has the *slot* takes a job.
    """

    def __init__(self, jobs: Any, most: int, serve: Callable[[], None]) -> None:
        self._jobs = jobs
        self._most = most
        self._serve = serve
        self._slot = threading.Lock()
        self._in_line = threading.Lock()
        self._in_line.acquire()  # until `open`
        self._idle: set[int] = set()
        self._threads = 1

    def open(self) -> None:
        """The worker is ready for its first job."""
        self._in_line.release()

    def get(self) -> Any:
        if self._most == 1 and "slot" not in vars(_this_thread):
            self._slot.acquire()
            _this_thread.slot = self._slot
        self._idle.add(threading.get_ident())
        with self._in_line:
            job = self._jobs.get()
            self._idle.remove(threading.get_ident())
            if not self._idle and self._threads < max(2, self._most):
                self._add_thread()
        return job

    def widen(self, most: int) -> None:
        self._most = most
        self._add_thread()

    def _add_thread(self) -> None:
        with suppress(RuntimeError):  # the system allows no more, and those that run will do
            threading.Thread(target=self._serve, daemon=True).start()
            self._threads += 1


def leave_slot() -> None:
    """For a job that has done its waiting: the next one starts meanwhile, if it needed the slot.

    Without this the `python-docs` workload takes 5% longer.
    """
    if slot := vars(_this_thread).pop("slot", None):
        slot.release()
        time.sleep(HEAD_START_SECONDS)


class SharedResults:
    """Sends lists: the thread in line takes along what the others have left meanwhile."""

    def __init__(self, results: Any) -> None:
        self._results = results
        self._in_line = threading.Lock()
        self._unsent: deque[Any] = deque()

    def put(self, result: Any) -> None:
        self._unsent.append(result)
        while self._unsent and self._in_line.acquire(blocking=False):
            try:
                self._send([self._unsent.popleft() for _ in range(len(self._unsent))])
            finally:
                self._in_line.release()

    def _send(self, results: list[Any]) -> None:
        try:
            self._results.put(results)
        except Exception as error:  # Pool would fail this thread's job, and never end the others
            outcome = False, RuntimeError(f"a worker cannot send its results: {error!r}")
            self._results.put([(job, part, outcome) for job, part, _ in results])
