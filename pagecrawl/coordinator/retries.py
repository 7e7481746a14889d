"""Which results are final, and which send their job out again or pause its host."""

import logging
import re
from collections import deque
from collections.abc import Callable
from http import HTTPStatus
from random import Random
from typing import NamedTuple

from pagecrawl.config import Config
from pagecrawl.coordinator.frontier import Batch, Frontier
from pagecrawl.coordinator.requests import Session
from pagecrawl.records import SLOW_DOWN_STATUSES, Failure, Job, Request, Response, Result

PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
HOST_FAILURES = frozenset({"dns", "connect", "timeout"})
PASSING_FAILURES = HOST_FAILURES | {"proxy", "reset", "truncated"}

FIRST_BACK_OFF = 0.5
MAX_BACK_OFF = 30.0
MAX_RETRY_AFTER = 600.0
EXTRA_TRIES_AFTER_429 = 8  # it says nothing against the URL
FAULTS_TO_SUSPECT_OUTAGE = 10
OUTAGE_STRIKES = 7
LOSSES_TO_SUSPECT = 2
LOSSES_TO_FAIL = 4

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    job: Job
    request: Request
    result: Result


class Retries:
    def __init__(
        self,
        config: Config,
        toload: Frontier,
        session: Session,
        clock: Callable[[], float],
        random: Random,
    ) -> None:
        self._config = config
        self._toload = toload
        self._session = session
        self._clock = clock
        self._random = random

    def final_answers(
        self, batch: Batch, requests: list[Request], results: list[Result]
    ) -> deque[Answer]:
        """`results` may be those of the batch's first jobs only."""
        self._toload.batch_ended(batch, batch.jobs[len(results) :])
        goes_again = self._missed_cache if batch.from_cache else self._goes_again
        return deque(
            Answer(job, request, result)
            for job, request, result in zip(batch.jobs, requests, results, strict=False)
            if not goes_again(batch, job, result)
        )

    def after_loss(self, batch: Batch, requests: list[Request], cause: str) -> deque[Answer]:
        """One loss is chance. After two a job runs alone, so that only the guilty one fails."""
        self._toload.batch_ended(batch, [])
        failed: deque[Answer] = deque()
        for job, request in zip(batch.jobs, requests, strict=True):
            if job.losses + 1 >= LOSSES_TO_FAIL:
                failure = Failure("worker-lost", f"{cause} each time that it was loaded")
                failed.append(Answer(job, request, failure))
                continue
            batch.host.first.append(job._replace(losses=job.losses + 1))
            if job.losses + 1 >= LOSSES_TO_SUSPECT:
                self._toload.suspects.add(job.url)
        return failed

    def _missed_cache(self, batch: Batch, job: Job, result: Result) -> bool:
        missed = isinstance(result, Failure) and result.kind == "not-cached"
        if missed and not self._config.offline:
            self._toload.add_uncached(job)
            return True
        return False

    def _goes_again(self, batch: Batch, job: Job, result: Result) -> bool:
        self._toload.suspects.discard(job.url)
        if isinstance(result, Failure):
            if result.kind in HOST_FAILURES:
                return self._blame_host(batch, job, result, self._config.retries)
            return result.kind in PASSING_FAILURES and self._blame_url(batch, job, result)
        self._session.remember(job.url, result)
        if result.status in SLOW_DOWN_STATUSES:
            retries = self._config.retries
            if retries and result.status == 429:
                retries += EXTRA_TRIES_AFTER_429
                batch.host.space_out(batch.sent_at)
            return self._blame_host(batch, job, http_failure(result), retries, retry_after(result))
        if result.status in PASSING_STATUSES:
            return self._blame_url(batch, job, http_failure(result))
        batch.host.answered(result.seconds, batch.sent_at, self._clock())
        return False

    def _blame_url(self, batch: Batch, job: Job, cause: Failure) -> bool:
        if job.tries >= self._config.retries:
            return False
        host = batch.host
        host.faults += not job.tries
        # So many in a row look like an outage, and are waited out; but they may be broken pages.
        if host.faults > FAULTS_TO_SUSPECT_OUTAGE and host.strikes < OUTAGE_STRIKES:
            return self._blame_host(batch, job, cause, self._config.retries)
        self._toload.add_later(job._replace(tries=job.tries + 1), self._back_off(job.tries))
        return True

    def _blame_host(
        self, batch: Batch, job: Job, cause: Failure, retries: int, asked: float | None = None
    ) -> bool:
        host, now = batch.host, self._clock()
        is_news = host.strike(job, cause, batch.sent_at, now)
        if is_news or asked:
            seconds = asked or self._back_off(job.tries or max(0, host.strikes - 1))
            host.pause(now + seconds)
            if is_news and seconds >= 5:
                log.info("%s: %s; pausing it for %.0f s", host.name, cause, seconds)
        # Requests that were already under way met the same refusal, which is not their fault.
        if is_news or cause.kind == "timeout" or not retries:
            job = job._replace(tries=job.tries + 1)
        if job.tries > retries:
            return False
        if is_news and host.strikes == job.tries == 1:
            host.first.appendleft(job)  # alone, to tell a bad URL from a host in trouble
        elif job.tries == retries:
            host.last_tries.append(job)
        else:
            self._toload.add_uncached(job)
        return True

    def _back_off(self, earlier_tries: int) -> float:
        seconds = min(MAX_BACK_OFF, FIRST_BACK_OFF * 2.0 ** min(earlier_tries, 32))
        return seconds * self._random.uniform(1, 1.5)


def http_failure(response: Response) -> Failure:
    try:
        return Failure("http", f"HTTP {response.status} {HTTPStatus(response.status).phrase}")
    except ValueError:
        return Failure("http", f"HTTP {response.status}")


def may_have_passed(reason: str | None, status: int | None) -> bool:
    """Whether a URL that failed so is worth another try when the user asks to resume."""
    not_asked = reason in ("host-given-up", "robots-unreachable", "not-cached")
    return not_asked or reason in PASSING_FAILURES or status in PASSING_STATUSES


def retry_after(response: Response) -> float | None:
    """The pause that a host asks for, capped; None if it names none that makes sense."""
    value = (response.header("retry-after") or "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        seconds = float(value)
    else:
        # By the server's own clock where it tells the time, since ours may differ.
        now = _timestamp(response.header("date") or "") or response.fetched_at
        seconds = (_timestamp(value) or now) - now
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else None


def _timestamp(date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
