"""Shortest paths, so that --max-depth means the same pages in whatever order they load.

That takes the whole link graph, so a URL is a number here, and a link takes four bytes.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pagecrawl.model.records import Target

_NONE = -1


class Exits(NamedTuple):
    """Where a settled URL leads."""

    urls: Sequence[str]
    distance: int  # 1 for a page's links, 0 for a redirect


class ShortestPaths:
    """`stored_exits` gives those of a URL that was settled before the run was resumed."""

    def __init__(self, stored_exits: Callable[[Target], Exits | None]) -> None:
        self._stored_exits = stored_exits
        self._numbers: dict[str, int] = {}
        self._urls: list[str] = []
        self._depths = array("i")
        self._referrers = array("i")  # only where a shorter path has been found
        self._exits_at = array("q")
        self._exits = array("i")  # for each settled URL: distance, count, and that many numbers

    def note(self, target: Target) -> None:
        number = self._numbers.setdefault(target.url, len(self._urls))
        if number == len(self._urls):
            self._urls.append(target.url)
            self._depths.append(target.depth)
            self._referrers.append(_NONE)
            self._exits_at.append(_NONE)
        else:
            self._depths[number], self._referrers[number] = target.depth, _NONE

    def up_to_date(self, target: Target) -> Target:
        """The target with the shortest path that was found while it waited."""
        number = self._numbers.get(target.url)
        if number is None or self._depths[number] >= target.depth:
            return target
        referrer = self._urls[self._referrers[number]]
        return target._replace(depth=self._depths[number], referrer=referrer)

    def follow(self, url: str, exits: Exits) -> Iterator[Target]:
        """Learn where a URL leads. Yields each URL to which that opens a shorter path."""
        if url not in self._numbers:
            return
        self._keep(self._numbers[url], exits)
        depths, shortened = self._depths, deque([self._numbers[url]])
        while shortened:
            source = shortened.popleft()
            distance, numbers = self._exits_of(source)
            depth = depths[source] + distance
            for number in numbers:
                if depths[number] > depth:
                    depths[number], self._referrers[number] = depth, source
                    shortened.append(number)
                    yield Target(self._urls[number], depth, self._urls[source])

    def _keep(self, source: int, exits: Exits) -> None:
        known = [self._numbers[url] for url in exits.urls if url in self._numbers]
        # No path can bring these nearer, and menus are full of them.
        numbers = [number for number in known if self._depths[number] > exits.distance]
        self._exits_at[source] = len(self._exits)
        self._exits.extend((exits.distance, len(numbers), *numbers))

    def _exits_of(self, source: int) -> tuple[int, Sequence[int]]:
        if self._exits_at[source] == _NONE:
            if (stored := self._stored_exits(Target(self._urls[source]))) is None:
                return 0, ()
            self._keep(source, stored)
        start = self._exits_at[source]
        distance, count = self._exits[start : start + 2]
        return distance, self._exits[start + 2 : start + 2 + count]
