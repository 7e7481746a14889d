"""How a request ends early: at its deadline, or on a fault that becomes a Failure."""

import re
import socket
from time import monotonic

from pagecrawl.model.records import Failure

LONGEST = 1e6  # seconds; sockets and threads refuse time-outs that are much longer
SLACK = 0.01  # seconds by which a wait may outlast the deadline


class Deadline:
    """The time by which a whole request must be over."""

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


class FetchError(Exception):
    """Carries a Failure up to the Loader, which returns it."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.failure = Failure(kind, message)


def cause_of(error: BaseException) -> str:
    """The gist of a system or library error, without numbers, reprs and source lines."""
    if verdict := getattr(error, "verify_message", None):
        return str(verdict).rstrip(".")
    if isinstance(error, TimeoutError):
        return "timed out"
    if reason := getattr(error, "reason", None):  # OpenSSL's name for the error
        return str(reason).replace("_", " ").lower()
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    text = re.sub(r"\[Errno -?\d+\] | \(_ssl\.c:\d+\)", "", text).partition("\n")[0][:200]
    return text[:1].lower() + text[1:] if text[1:2].islower() else text
