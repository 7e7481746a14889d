"""A job that has done its waiting can leave its slot, so that the next one starts meanwhile.

Without this the `python-docs` workload takes 5% longer.
"""

import threading
import time
from typing import Any

HEAD_START_SECONDS = 0.001  # for the next job, which would else have to compete for the GIL

_this_thread = threading.local()


class Slot:
    """Stands in for the Pool's queue: only the thread that has the slot takes a job.

    The thread that makes it has it first, and keeps it unless a job leaves it.
    """

    def __init__(self, jobs: Any) -> None:
        self._jobs = jobs
        self._lock = threading.Lock()
        self._enter()

    def get(self) -> Any:
        self._enter()
        return self._jobs.get()

    def _enter(self) -> None:
        if "lock" not in vars(_this_thread):
            self._lock.acquire()
            _this_thread.lock = self._lock


def leave_slot() -> None:
    """Does nothing in a job that has none."""
    if lock := vars(_this_thread).pop("lock", None):
        lock.release()
        time.sleep(HEAD_START_SECONDS)
