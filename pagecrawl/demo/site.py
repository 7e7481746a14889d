"""A site of any size in which every page follows from its number."""

import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from pagecrawl.demo import prose
from pagecrawl.demo.server import HTML, Answer
from pagecrawl.model.errors import UsageError

MENU_LINKS = 5

_PAGE_PATH = re.compile(r"/page/([1-9][0-9]{0,17})\.html")
_ROBOTS = b"User-agent: *\nAllow: /\n"
_NOT_FOUND = b"<!doctype html><title>Not found</title><h1>Not found</h1>"
_TOP = (
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>\n'
    "<body><nav><ul>{menu}</ul></nav>\n<main><h1>{title}</h1>\n<p>This is entry {number}.</p>\n"
)
_BOTTOM = (
    "</main>\n<aside><h2>See also</h2><ul>{links}</ul></aside>\n"
    "<footer>A gazetteer of places that do not exist.</footer></body></html>\n"
)


@dataclass(frozen=True, kw_only=True)
class DemoSite:
    """Page n is on host n modulo `hosts`, and each host's first page is at "/".

    The pages of a host form a wide tree with cross links. Page 0 also links to every other host.
    """

    pages: int = 200
    latency: float = 0.0  # seconds before each answer
    page_size: int = 5000  # bytes, roughly; a page is never too small for its links
    links: int = 20  # on each page, beside those of the menu
    hosts: int = 1
    slow_share: float = 0.0  # of the pages, which take slow_latency; never a start page
    slow_latency: float = 5.0

    def __post_init__(self) -> None:
        if not 1 <= self.hosts <= self.pages:
            raise UsageError("a site needs at least one host, and at least one page for each")
        if self.links < 2:
            raise UsageError("a page needs at least 2 links")
        if not (0 <= self.latency < math.inf and 0 <= self.slow_latency < math.inf):
            raise UsageError("a latency must be 0 seconds or more")
        if not 0 <= self.slow_share <= 1:
            raise UsageError("the share of slow pages must be from 0 to 1")

    def answer(self, origins: Sequence[str], host: int, path: str) -> Answer:
        number = self.number_at(host, path)
        if number is not None:
            return Answer(200, HTML, self.html(origins, number).encode(), self.latency_of(number))
        if path == "/robots.txt":
            return Answer(200, "text/plain", _ROBOTS, self.latency)
        return Answer(404, HTML, _NOT_FOUND, self.latency)

    def path_of(self, number: int) -> str:
        return "/" if number < self.hosts else f"/page/{number}.html"

    def number_at(self, host: int, path: str) -> int | None:
        if path == "/":
            return host
        number = int(match[1]) if (match := _PAGE_PATH.fullmatch(path)) else -1
        return number if self.hosts <= number < self.pages and number % self.hosts == host else None

    def latency_of(self, number: int) -> float:
        is_slow = number >= self.hosts and _scramble(number) < self.slow_share * 2**32
        return self.slow_latency if is_slow else self.latency

    def menu_of(self, number: int) -> range:
        return self._neighbours(number)[:MENU_LINKS]

    def links_of(self, number: int) -> list[int]:
        """The page's children in the tree, then pages from all over its host."""
        neighbours = self._neighbours(number)
        width = max(2, self.links // 2)
        first_child = number // self.hosts * width + 1
        targets = list(neighbours[first_child : first_child + width])
        state, count = _scramble(number), len(neighbours)
        for _ in range(self.links - len(targets)):
            state = state * 48271 % 2147483647
            targets.append(neighbours[state % count])
        return [*targets, *range(1, self.hosts)] if number == 0 else targets

    def html(self, origins: Sequence[str], number: int) -> str:
        titles = prose.titles()
        menu = self._list_items(origins, number, self.menu_of(number))
        top = _TOP.format(title=titles[number % len(titles)], menu=menu, number=number)
        bottom = _BOTTOM.format(links=self._list_items(origins, number, self.links_of(number)))
        return top + _text(number, self.page_size - len(top) - len(bottom)) + bottom

    def _neighbours(self, number: int) -> range:
        return range(number % self.hosts, self.pages, self.hosts)

    def _list_items(self, origins: Sequence[str], source: int, targets: Sequence[int]) -> str:
        titles, hosts = prose.titles(), self.hosts
        return "".join(
            f'<li><a href="{origins[target % hosts] if (target - source) % hosts else ""}'
            f'{self.path_of(target)}">{titles[target % len(titles)]}</a></li>\n'
            for target in targets
        )


def _text(number: int, size: int) -> str:
    stock = prose.paragraphs(number % len(prose.TOPICS))
    index, stride = divmod(_scramble(number), len(stock) - 1)
    chosen: list[str] = []
    while size > 0 or not chosen:
        index = (index + stride + 1) % len(stock)
        chosen.append(f"<p>{stock[index]}</p>\n")
        size -= len(chosen[-1])
    return "".join(chosen)


def _scramble(number: int) -> int:
    return zlib.crc32(b"page %d" % number)
