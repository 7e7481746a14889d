"""--max-pages-per-host, kept exact while requests are out and may yet fail."""

from collections import Counter

from pagecrawl.records import Job
from pagecrawl.urls import host_of


class HostQuota:
    def __init__(self, most: int, loaded: Counter[str]) -> None:
        self._most = most
        self._loaded = loaded
        self._out: dict[str, set[str]] = {}
        self._held: dict[str, list[Job]] = {}

    def is_spent(self, job: Job) -> bool:
        return self._loaded[host_of(job.url)] >= self._most

    def reserve(self, job: Job) -> bool:
        """Take a place for the job until it is settled, or else hold it until one is free."""
        host = host_of(job.url)
        out = self._out.setdefault(host, set())
        if job.url in out or self._loaded[host] + len(out) < self._most:
            out.add(job.url)
            return True
        self._held.setdefault(host, []).append(job)
        return False

    def release(self, job: Job, loaded: bool) -> list[Job]:
        """Returns the held jobs that can be decided now."""
        host = host_of(job.url)
        self._out.get(host, set()).discard(job.url)
        self._loaded[host] += loaded
        if self.is_spent(job):
            return self._held.pop(host, [])
        return [self._held[host].pop()] if self._held.get(host) and not loaded else []
