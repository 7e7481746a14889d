"""A limit on pages, kept exact while requests are out and may yet fail."""

from collections import Counter
from collections.abc import Callable

from pagecrawl.records import Target


class Quota:
    """At most `most` pages for each group of URLs, such as a host's."""

    def __init__(self, most: int, loaded: Counter[str], group_of: Callable[[str], str]) -> None:
        self._most = most
        self._loaded = loaded
        self._group_of = group_of
        self._out: dict[str, set[str]] = {}
        self._held: dict[str, list[Target]] = {}

    def is_spent(self, target: Target) -> bool:
        return self._loaded[self._group_of(target.url)] >= self._most

    def reserve(self, target: Target) -> bool:
        """Take a place for the target until it is settled, or else hold it until one is free."""
        group = self._group_of(target.url)
        out = self._out.setdefault(group, set())
        if target.url in out or self._loaded[group] + len(out) < self._most:
            out.add(target.url)
            return True
        self._held.setdefault(group, []).append(target)
        return False

    def release(self, target: Target, loaded: bool) -> list[Target]:
        """Returns the held targets that can be decided now."""
        group = self._group_of(target.url)
        self._out.get(group, set()).discard(target.url)
        self._loaded[group] += loaded
        if self.is_spent(target):
            return self._held.pop(group, [])
        return [self._held[group].pop()] if self._held.get(group) and not loaded else []
