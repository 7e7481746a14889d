"""Which results are worth another try, and when."""

import re
from enum import Enum, auto
from random import Random
from typing import Literal, NamedTuple

from pagecrawl.records import (
    HOST_FAILURES,
    PASSING_FAILURES,
    PASSING_STATUSES,
    SLOW_DOWN_STATUSES,
    Failure,
    Response,
    Result,
    Target,
)

FIRST_BACK_OFF = 0.5
MAX_BACK_OFF = 30.0
MAX_RETRY_AFTER = 600.0
EXTRA_TRIES_AFTER_429 = 8  # it says nothing against the URL
LOSSES_TO_SUSPECT = 2
LOSSES_TO_FAIL = 4

# Where in `toload` a target waits. "cache" is "host" in a crawl that has no cache.
QueuePlace = Literal["cache", "host", "first", "last"]


class Blame(Enum):
    NOBODY = auto()  # a success, or a failure that will not pass
    URL = auto()
    HOST = auto()
    HOST_OR_URL = auto()  # the host's first trouble: one more try tells which
    KNOWN_TROUBLE = auto()  # of the host, met by a request that had left before it was known


class Retry(NamedTuple):
    target: Target
    place: QueuePlace = "host"
    delay: float = 0.0


def blame_for(result: Result) -> Blame:
    """As far as the result alone tells."""
    if isinstance(result, Failure):
        of_host, passing = result.kind in HOST_FAILURES, result.kind in PASSING_FAILURES
    else:
        of_host, passing = result.status in SLOW_DOWN_STATUSES, result.status in PASSING_STATUSES
    return Blame.HOST if of_host else Blame.URL if passing else Blame.NOBODY


def retry_after_fault(
    target: Target, result: Result, blame: Blame, retries: int, random: Random
) -> Retry | None:
    """The next try, or None if this result is final."""
    if blame is Blame.NOBODY or not retries or target.kind == "probe":
        return None
    if isinstance(result, Response) and result.status == 429:
        retries += EXTRA_TRIES_AFTER_429
    # A request that met its host's known trouble uses up no try, unless it cost a whole time-out.
    timed_out = isinstance(result, Failure) and result.kind == "timeout"
    again = target._replace(tries=target.tries + (timed_out or blame is not Blame.KNOWN_TROUBLE))
    if again.tries > retries:
        return None
    if blame is Blame.URL:
        return Retry(again, delay=back_off(target.tries, random))
    if blame is Blame.HOST_OR_URL:
        return Retry(again, "first")
    return Retry(again, "last" if again.tries == retries else "host")


def retry_after_loss(target: Target, from_cache: bool) -> Retry | None:
    """The next try of a URL whose worker was lost, or None if that has happened too often."""
    again = target._replace(losses=target.losses + 1)
    return (
        Retry(again, "cache" if from_cache else "first") if again.losses < LOSSES_TO_FAIL else None
    )


def back_off(earlier_tries: int, random: Random) -> float:
    seconds = min(MAX_BACK_OFF, FIRST_BACK_OFF * 2.0 ** min(earlier_tries, 32))
    return seconds * random.uniform(1, 1.5)


def failure_of(result: Result) -> Failure:
    if isinstance(result, Failure):
        return result
    from http import HTTPStatus

    try:
        return Failure("http", f"HTTP {result.status} {HTTPStatus(result.status).phrase}")
    except ValueError:
        return Failure("http", f"HTTP {result.status}")


def retry_after(result: Result) -> float | None:
    """The pause that a host asks for, capped; None if it names none that makes sense."""
    if isinstance(result, Failure) or not (value := (result.header("retry-after") or "").strip()):
        return None
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        seconds = float(value)
    else:
        # By the server's own clock where it tells the time, since ours may differ.
        now = _timestamp(result.header("date") or "") or result.fetched_at
        seconds = (_timestamp(value) or now) - now
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else None


def _timestamp(date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
