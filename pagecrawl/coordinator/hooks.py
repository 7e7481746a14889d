"""The functions by which a program steers its crawl."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pagecrawl.model.records import Visit


class FoundLink(NamedTuple):
    url: str
    text: str
    referrer: str


Priority = Callable[[FoundLink], float]  # the highest goes first
ShouldVisit = Callable[[str, str], object]  # of (referrer, url)
MoreLinks = Callable[[Visit], Iterable[str]]  # as written, or absolute
PagesBesides = Callable[[Iterable[str]], Iterable[list[str]]]  # see fetch/folder.py


class Hooks(NamedTuple):
    should_visit: ShouldVisit | None = None
    more_links: MoreLinks | None = None
    log_in: Callable[[], None] | None = None  # again, at a wall
    pages_besides: PagesBesides | None = None  # of a build folder
    priority: Priority | None = None
