"""The time by which a whole request must be over."""

import socket
from time import monotonic

LONGEST = 1e6  # seconds; sockets and threads refuse time-outs that are much longer
SLACK = 0.01  # seconds by which a wait may outlast the deadline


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

    def bind(self, sock: socket.socket) -> None:
        """Give the socket's next wait the time that is left, or raise TimeoutError."""
        left = self.remaining()
        if not left <= (sock.gettimeout() or 0) <= left + SLACK:  # to set it is a system call
            sock.settimeout(left + SLACK / 2)

    def shorten(self, seconds: float) -> None:
        self._end = min(self._end, monotonic() + seconds)
