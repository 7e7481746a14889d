"""Sequential mode: one job at a time, in this process."""

import threading
from collections.abc import Callable
from typing import Any

from pagecrawl.pools import JobPool


class _Call(threading.Thread):
    """A job on a thread, so that a stalled request cannot hold up Ctrl-C, a limit or a commit."""

    def __init__(self, func: Callable[..., Any], args: tuple[Any, ...]) -> None:
        super().__init__(name="pagecrawl-sequential", daemon=True)
        self._call = func, args
        self._value: Any = None
        self._error: BaseException | None = None
        self.done = threading.Event()

    def run(self) -> None:
        func, args = self._call
        try:
            self._value = func(*args)
        except BaseException as error:
            self._error = error
        self.done.set()

    def ready(self) -> bool:
        return self.done.is_set()

    def get(self) -> Any:
        self.done.wait()
        if self._error:
            raise self._error
        return self._value


class NoPool(JobPool):
    slots = 1
    capacity = 1
    tabs = 1

    def __init__(self) -> None:
        self._done = threading.Event()

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> _Call:
        call = _Call(func, args)
        self._done = call.done
        call.start()
        return call

    def wait(self, timeout: float) -> None:
        if self._done.wait(timeout):
            self._done = threading.Event()

    def broken(self) -> bool:
        return False

    def rebuild(self) -> None:
        """Nothing to tear down: an abandoned job ends by itself."""

    def close(self) -> None:
        """As above."""
