"""A list of jobs, and the order in which they leave it."""

from collections import deque
from random import Random

from pagecrawl.records import Job


class RandomList(list[Job]):
    def __init__(self, random: Random) -> None:
        self._random = random.random

    def take(self) -> Job:
        # Swapped with the last one, so that nothing has to move.
        index = int(self._random() * len(self))
        self[index], self[-1] = self[-1], self[index]
        return self.pop()


class BreadthFirstList(deque[Job]):
    def take(self) -> Job:
        return self.popleft()


class DepthFirstList(list[Job]):
    def take(self) -> Job:
        return self.pop()


JobList = RandomList | BreadthFirstList | DepthFirstList


def job_list(order: str, random: Random) -> JobList:
    if order == "random":
        return RandomList(random)
    return BreadthFirstList() if order == "bfs" else DepthFirstList()
