"""--max-pages-per-host, kept exact while requests are out and may yet fail."""

from collections import Counter

from pagecrawl.records import Target
from pagecrawl.urls import host_of


class HostQuota:
    def __init__(self, most: int, loaded: Counter[str]) -> None:
        self._most = most
        self._loaded = loaded
        self._out: dict[str, set[str]] = {}
        self._held: dict[str, list[Target]] = {}

    def is_spent(self, target: Target) -> bool:
        return self._loaded[host_of(target.url)] >= self._most

    def reserve(self, target: Target) -> bool:
        """Take a place for the target until it is settled, or else hold it until one is free."""
        host = host_of(target.url)
        out = self._out.setdefault(host, set())
        if target.url in out or self._loaded[host] + len(out) < self._most:
            out.add(target.url)
            return True
        self._held.setdefault(host, []).append(target)
        return False

    def release(self, target: Target, loaded: bool) -> list[Target]:
        """Returns the held targets that can be decided now."""
        host = host_of(target.url)
        self._out.get(host, set()).discard(target.url)
        self._loaded[host] += loaded
        if self.is_spent(target):
            return self._held.pop(host, [])
        return [self._held[host].pop()] if self._held.get(host) and not loaded else []
