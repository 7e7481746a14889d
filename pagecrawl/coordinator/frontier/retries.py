"""Which results are worth another try, and when."""

from enum import Enum, auto
from http import HTTPStatus
from random import Random
from typing import Literal, NamedTuple

from pagecrawl.model.backoff import back_off, is_retryable, retries_for
from pagecrawl.model.reasons import SLOW_DOWN_STATUSES, reason_of
from pagecrawl.model.records import Failure, Result, Target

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
        of_host = reason_of(result.kind).transient == "host"
    else:
        of_host = result.status in SLOW_DOWN_STATUSES
    return Blame.HOST if of_host else Blame.URL if is_retryable(result) else Blame.NOBODY


def retry_after_fault(
    target: Target, result: Result, blame: Blame, retries: int, random: Random
) -> Retry | None:
    """The next try, or None if this result is final."""
    if blame is Blame.NOBODY or not retries or target.kind == "probe":
        return None
    retries = retries_for(result, retries)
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


def failure_of(result: Result) -> Failure:
    if isinstance(result, Failure):
        return result
    try:
        return Failure("http", f"HTTP {result.status} {HTTPStatus(result.status).phrase}")
    except ValueError:
        return Failure("http", f"HTTP {result.status}")
