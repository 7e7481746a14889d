"""How long a page that has its text waits for an unanswered request.

Slow data and a long poll look alike, so the first of each kind gets the benefit of the doubt.
"""

import re

from pagecrawl.fetch.browser.pace import LONG_POLL_SECONDS

MAX_SECONDS = 15.0
MAX_REMEMBERED = 10_000

_IDENTIFIER = re.compile(r"(?<=/)[A-Za-z_-]*+\d[\w-]*+(?=/|$)")


class Patience:
    """One for each worker."""

    def __init__(self, timeout: float) -> None:
        self._seconds = min(MAX_SECONDS, timeout / 2)
        self._long_polls: set[str] = set()

    def seconds_for(self, url: str) -> float:
        is_known = _kind_of(url) in self._long_polls
        return min(LONG_POLL_SECONDS, self._seconds) if is_known else self._seconds

    def ran_out_on(self, url: str) -> None:
        if len(self._long_polls) >= MAX_REMEMBERED:
            self._long_polls.clear()
        self._long_polls.add(_kind_of(url))


def _kind_of(url: str) -> str:
    return _IDENTIFIER.sub("", url.partition("?")[0])
