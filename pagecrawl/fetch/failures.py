"""How a fault deep inside a request becomes a Failure."""

import re

from pagecrawl.model.records import Failure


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
