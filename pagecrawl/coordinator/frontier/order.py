"""The targets that wait for one host, and the order in which they leave."""

import math
from collections import deque
from random import Random
from typing import TYPE_CHECKING

from pagecrawl.coordinator.frontier.retries import QueuePlace
from pagecrawl.model.records import Target

if TYPE_CHECKING:
    from pagecrawl.coordinator.focus.ranks import RankedList, Ranks


class RandomList(list[Target]):
    def __init__(self, random: Random) -> None:
        self._random = random.random

    def take(self) -> Target:
        # Swapped with the last one, so that nothing has to move.
        index = int(self._random() * len(self))
        self[index], self[-1] = self[-1], self[index]
        return self.pop()


class BreadthFirstList(deque[Target]):
    def take(self) -> Target:
        return self.popleft()


class DepthFirstList(list[Target]):
    def take(self) -> Target:
        return self.pop()


class WaitingList:
    def __init__(self, order: str, random: Random, ranks: "Ranks | None" = None) -> None:
        self._usual: RandomList | BreadthFirstList | DepthFirstList | RankedList
        self._ranked = ranks.new_list(random) if ranks else None
        if self._ranked is not None:
            self._usual = self._ranked
        elif order == "random":
            self._usual = RandomList(random)
        else:
            self._usual = BreadthFirstList() if order == "bfs" else DepthFirstList()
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
