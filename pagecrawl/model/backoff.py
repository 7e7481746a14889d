"""How often a request is tried, and how long to wait between tries: for pages and scripts alike."""

import re
from random import Random

from pagecrawl.model.reasons import TRANSIENT_STATUSES, reason_of
from pagecrawl.model.records import Failure, Result

FIRST_BACK_OFF = 0.5
MAX_BACK_OFF = 30.0
MAX_RETRY_AFTER = 600.0
EXTRA_TRIES_AFTER_429 = 8  # it says nothing against the URL


def is_retryable(result: Result) -> bool:
    if isinstance(result, Failure):
        return reason_of(result.kind).transient in ("host", "request")
    return result.status in TRANSIENT_STATUSES


def says_too_fast(result: Result) -> bool:
    return result.kind == "wall" if isinstance(result, Failure) else result.status == 429


def retries_for(fault: Result, retries: int) -> int:
    """How many tries may follow the first, if the user allows `retries`."""
    return retries + EXTRA_TRIES_AFTER_429 if retries and says_too_fast(fault) else retries


def back_off(earlier_tries: int, random: Random) -> float:
    seconds = min(MAX_BACK_OFF, FIRST_BACK_OFF * 2.0 ** min(earlier_tries, 32))
    return seconds * random.uniform(1, 1.5)


def retry_after(result: Result) -> float | None:
    """The pause that a host asks for, capped; None if it names none that makes sense."""
    if isinstance(result, Failure) or not (value := (result.header("retry-after") or "").strip()):
        return None
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        seconds = float(value)
    else:
        # By the server's own clock where it tells the time, since ours may differ.
        now = timestamp(result.header("date") or "") or result.fetched_at
        seconds = (timestamp(value) or now) - now
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else None


def timestamp(date: str) -> float | None:
    """Of a date in a header."""
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
