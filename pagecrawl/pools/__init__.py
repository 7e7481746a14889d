"""Where jobs run. Each pool offers `apply_async`, whose result has `ready()` and `get()`."""

from collections.abc import Callable
from typing import Any, Protocol


class AsyncResult(Protocol):
    def ready(self) -> bool: ...

    def get(self) -> Any: ...


class JobPool(Protocol):
    """A pool of a fixed size takes the first three as they are."""

    @property
    def may_widen(self) -> bool:
        return False

    @property
    def spare_slots(self) -> int:
        """For jobs that have stalled, beyond `capacity`."""
        return 0

    def widen(self) -> None:
        """Take on more slots, once."""
        return

    @property
    def slots(self) -> int:
        """The most jobs that can be running at once."""

    @property
    def capacity(self) -> int:
        """How many jobs to keep submitted: the running ones and those queued behind them."""

    @property
    def tabs(self) -> int:
        """How many of the running jobs can be renderings."""

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> AsyncResult: ...

    def wait(self, timeout: float) -> None:
        """Sleep until a job may have become ready, or for `timeout` seconds."""

    def broken(self) -> bool:
        """Whether a worker was lost, so that some job may never become ready."""

    def rebuild(self) -> None:
        """Start afresh. Jobs that are not ready never will be."""

    def close(self) -> None:
        """Abandon the jobs, at once."""
