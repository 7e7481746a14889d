"""A job that has done its waiting can leave its slot, so that the next one starts meanwhile."""

import threading
import time
from typing import Any

HEAD_START_SECONDS = 0.001  # for the next job, which would else have to compete for the GIL

_this_thread = threading.local()


class Slot:
    """Stands in for the Pool's queue. Of the threads that share it, one at a time takes a job."""

    def __init__(self, jobs: Any) -> None:
        self._jobs = jobs
        self._lock = threading.Lock()

    def get(self) -> Any:
        if "lock" not in vars(_this_thread):
            self._lock.acquire()
            _this_thread.lock = self._lock
        return self._jobs.get()


def leave_slot() -> None:
    """Does nothing in a job that has none."""
    if lock := vars(_this_thread).pop("lock", None):
        lock.release()
        time.sleep(HEAD_START_SECONDS)
