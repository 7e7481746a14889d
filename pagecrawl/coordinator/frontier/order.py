"""The targets that wait for one host, and the order in which they leave."""

import math
from collections import deque
from collections.abc import MutableSequence
from random import Random
from typing import TYPE_CHECKING, Any

from pagecrawl.coordinator.frontier.retries import QueuePlace
from pagecrawl.model.records import Target

if TYPE_CHECKING:
    from pagecrawl.coordinator.focus.ranks import Ranks


class TargetList:
    """It may hold millions, so a target is a URL here, and the rest is shared with its siblings."""

    def __init__(self, order: str, random: Random) -> None:
        self._random = random.random if order == "random" else None
        self._end = 0 if order == "bfs" else -1
        self._urls: MutableSequence[str] = deque() if order == "bfs" else []
        self._rests: MutableSequence[tuple[Any, ...]] = deque() if order == "bfs" else []

    def __len__(self) -> int:
        return len(self._urls)

    def append(self, target: Target) -> None:
        rests, rest = self._rests, target[1:]
        self._urls.append(target.url)
        rests.append(rests[-1] if rests and rests[-1] == rest else rest)

    def take(self) -> Target:
        urls, rests, end = self._urls, self._rests, self._end
        index = int(self._random() * len(urls)) if self._random else end
        target = Target(urls[index], *rests[index])
        urls[index], rests[index] = urls[end], rests[end]  # so that nothing else has to move
        del urls[end], rests[end]
        return target


class WaitingList:
    def __init__(self, order: str, random: Random, ranks: "Ranks | None" = None) -> None:
        self._ranked = ranks.new_list(random) if ranks else None
        self._usual = TargetList(order, random) if self._ranked is None else self._ranked
        self._first: list[Target] = []
        self._last_tries: list[Target] = []

    def __len__(self) -> int:
        return len(self._first) + len(self._usual) + len(self._last_tries)

    def add(self, target: Target, place: QueuePlace) -> None:
        if place == "first" or target.kind == "robots":
            self._first.append(target)
        else:
            (self._last_tries if place == "last" else self._usual).append(target)

    def best_rank(self) -> float:
        """Of what goes next, in a crawl that ranks its links."""
        return math.inf if self._first or self._ranked is None else self._ranked.best()

    def take(self, host_in_trouble: bool) -> Target:
        """A URL's last try is saved, if possible, until its host is well again."""
        if self._last_tries and not (host_in_trouble and (self._first or self._usual)):
            return self._last_tries.pop()
        return self._first.pop() if self._first else self._usual.take()
