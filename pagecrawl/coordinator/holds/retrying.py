"""Each result is heard by its host, and a fault that is transient earns another try."""

from collections.abc import Callable
from random import Random

from pagecrawl.coordinator.frontier.hosts import Host, Hosts
from pagecrawl.coordinator.frontier.retries import Retry, retry_after_fault, retry_after_loss
from pagecrawl.coordinator.frontier.toload import Job
from pagecrawl.coordinator.holds import Hold, Release
from pagecrawl.coordinator.outcomes.outcome import Arrival
from pagecrawl.model.records import Failure, Request, Result, Target


class Retrying(Hold):
    def __init__(
        self, retries: int, offline: bool, hosts: Hosts, clock: Callable[[], float], random: Random
    ) -> None:
        self._retries = retries
        self._offline = offline
        self._hosts = hosts
        self._clock = clock
        self._random = random

    def check(self, target: Target, host: Host | None) -> Release | None:
        if host and host.given_up and target.kind != "probe":
            return Release(arrivals=[Arrival(target, Request(target.url), host.given_up)])
        return None

    def answered(self, arrival: Arrival) -> Release | None:
        target, _, result, job = arrival
        retry = job and self._retry_for(job, target, result)
        return Release([retry]) if retry else None

    def _retry_for(self, job: Job, target: Target, result: Result) -> Retry | None:
        fault = result.kind if isinstance(result, Failure) else None
        if fault == "worker-lost":
            return retry_after_loss(target, from_cache=job.host is None)
        if fault in ("not-cached", "wall") and not (job.host or self._offline):
            return Retry(target)
        if job.host is None:
            return None
        if target.answer:  # a worker has tried a rendering's requests again by itself
            browsing = None if isinstance(result, Failure) else result.browsing
            if browsing and browsing.slow_down:
                job.host.hear(target, browsing.slow_down, job.sent_at, self._clock())
            return None
        host = self._hosts.of(target.url) if job.others else job.host
        blame = host.hear(target, result, job.sent_at, self._clock())
        return retry_after_fault(target, result, blame, self._retries, self._random)
