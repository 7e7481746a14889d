"""How the many threads of one worker share the Pool's two queues.

All workers take turns at a queue's lock, and a thread that holds it may have to wait for the GIL.
So only one thread of each worker stands in line. Without this the `hosts` workload takes 5% longer.
"""

import threading
from collections import deque
from typing import Any


class SharedJobs:
    def __init__(self, jobs: Any) -> None:
        self._jobs = jobs
        self._in_line = threading.Lock()

    def get(self) -> Any:
        with self._in_line:
            return self._jobs.get()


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
