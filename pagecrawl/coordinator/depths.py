"""Shortest paths, so that --max-depth means the same pages in whatever order they load."""

from collections.abc import Sequence
from typing import NamedTuple

from pagecrawl.records import Job


class Exits(NamedTuple):
    """Where a settled URL leads."""

    urls: Sequence[str]
    distance: int  # 1 for a page's links, 0 for a redirect


class ShortestPaths:
    def __init__(self) -> None:
        self._best: dict[str, tuple[int, str | None]] = {}
        self.exits: dict[str, Exits] = {}

    def note(self, job: Job) -> None:
        self._best[job.url] = job.depth, job.referrer

    def shortens(self, url: str, depth: int, referrer: str) -> bool:
        if url not in self._best or self._best[url][0] <= depth:
            return False
        self._best[url] = depth, referrer
        return True

    def up_to_date(self, job: Job) -> Job:
        """The job with the shortest path that was found while it waited."""
        depth, referrer = self._best.get(job.url, (job.depth, job.referrer))
        return job._replace(depth=depth, referrer=referrer)
