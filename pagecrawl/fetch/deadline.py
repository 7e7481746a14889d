"""The time by which a whole request must be over."""

from time import monotonic

LONGEST = 1e6  # seconds; sockets and threads refuse time-outs that are much longer


class Deadline:
    __slots__ = ("_end", "_start")

    def __init__(self, seconds: float) -> None:
        self._start = monotonic()
        self._end = self._start + min(seconds, LONGEST)

    def elapsed(self) -> float:
        return monotonic() - self._start

    def remaining(self) -> float:
        """Seconds left for the next wait. Raises TimeoutError if there are none."""
        left = self._end - monotonic()
        if left <= 0:
            raise TimeoutError("timed out")
        return left

    def shorten(self, seconds: float) -> None:
        self._end = min(self._end, monotonic() + seconds)
