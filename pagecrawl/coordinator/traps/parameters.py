"""Which of a host's query parameters change nothing, learnt from pairs of its pages."""

from collections import defaultdict
from dataclasses import dataclass, field

from pagecrawl.urls import parameters_of

CONTENTS_TO_TRUST = 3  # different pages that the parameter has left unchanged
VALUES_TO_TRUST_ALL = 8  # until then only those that were tried: page=1 says nothing of page=2
MAX_REMEMBERED = 20_000

Query = frozenset[tuple[str, str]]


@dataclass
class _Evidence:
    matters: bool = False
    contents: set[int] = field(default_factory=set)
    values: set[str] = field(default_factory=set)
    sections: set[object] = field(default_factory=set)  # in which it was tried


class Parameters:
    def __init__(self) -> None:
        self.idle: set[str] = set()  # the names of those that change nothing
        self._evidence: dict[str, _Evidence] = defaultdict(_Evidence)
        self._by_content: dict[tuple[str, int], Query] = {}
        # By address, and by the query without its idle parameters, and without one more name.
        self._contents: dict[tuple[str, Query, str | None], tuple[Query, int]] = {}
        self._loaded: list[tuple[str, Query, int]] = []

    def hear(self, url: str, content: int, section: object) -> bool:
        """A page has loaded. Returns whether fewer parameters are idle than before."""
        address, query = _split(url)
        if len(self._loaded) >= MAX_REMEMBERED:
            self._loaded.clear()
            self._by_content.clear()
            self._contents.clear()
        self._loaded.append((address, query, content))
        for name, value in query ^ self._by_content.setdefault((address, content), query):
            evidence = self._evidence[name]
            evidence.sections.add(section)
            if len(evidence.contents) < CONTENTS_TO_TRUST:
                evidence.contents.add(content)
            if len(evidence.values) < VALUES_TO_TRUST_ALL:
                evidence.values.add(value)
        self._compare(address, query, content)
        before, self.idle = (
            self.idle,
            {
                name
                for name, evidence in self._evidence.items()
                if len(evidence.contents) >= CONTENTS_TO_TRUST and not evidence.matters
            },
        )
        if self.idle != before:
            self._contents.clear()
            for page in self._loaded:
                self._index(*page)
        return not before <= self.idle

    def repeats_a_page(self, url: str) -> list[str]:
        """The idle parameters by which alone the URL differs from a page that has loaded."""
        address, query = _split(url)
        twin = self._contents.get((address, self._without_idle(query), None))
        if twin is None:
            return []
        differences = query ^ twin[0]
        if all(self._is_trusted(name, value) for name, value in differences):
            return sorted({name for name, _ in differences})
        return []

    def were_tried_in(self, names: list[str], section: object) -> bool:
        return all(section in self._evidence[name].sections for name in names)

    def _compare(self, address: str, query: Query, content: int) -> None:
        """A parameter matters if two different pages differ by it alone."""
        core = self._without_idle(query)
        keys: list[tuple[Query, str | None]]
        keys = [(core, None), *((_without(core, name), None) for name, _ in core)]
        keys += [(_without(core, name), name) for name, _ in core]
        keys += [(core, name) for name in self._evidence]
        for rest, name in keys:
            other, other_content = self._contents.get((address, rest, name), (query, content))
            if other_content != content:
                differing = self._without_idle(query ^ other) or query ^ other
                for differing_name, _ in differing:
                    self._evidence[differing_name].matters = True
        self._index(address, query, content)

    def _index(self, address: str, query: Query, content: int) -> None:
        core = self._without_idle(query)
        self._contents.setdefault((address, core, None), (query, content))
        for name, _ in core:
            self._contents.setdefault((address, _without(core, name), name), (query, content))

    def _is_trusted(self, name: str, value: str) -> bool:
        values = self._evidence[name].values
        return value in values or len(values) >= VALUES_TO_TRUST_ALL

    def _without_idle(self, query: Query) -> Query:
        return frozenset(pair for pair in query if pair[0] not in self.idle)


def _split(url: str) -> tuple[str, Query]:
    return url.partition("?")[0], frozenset(parameters_of(url))


def _without(query: Query, name: str) -> Query:
    return frozenset(pair for pair in query if pair[0] != name)
