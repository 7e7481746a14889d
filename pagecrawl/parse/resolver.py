"""Turns the hrefs of page after page into canonical URLs, and remembers what pages share."""

import re
from collections.abc import Sequence

from pagecrawl.model.urls import canonical, directory_of, is_web, origin_of, page_url, resolve

MAX_REMEMBERED = 30_000
MAX_REMEMBERED_LENGTH = 300

# Segments that the URL Standard leaves as they are, and that cannot hold a session id.
_PLAIN_PATH = re.compile(r"/?+(?:[\w~-][\w.~-]*+/?+)++", re.A)
# "", "?page=2", "#top" and "http:?page=2" keep the page's own file name.
_NEEDS_WHOLE_BASE = re.compile(r"[\x00-\x20]*+(?:[?#]|\Z)|[^/]*:(?!//)")
_ROOTED = ("/", "http://", "https://")


class Resolver:
    """A rooted href means the same all over an origin, and a relative one within a directory."""

    def __init__(self, routes: bool = False) -> None:
        self._known_as = page_url if routes else canonical
        self._memos: dict[tuple[str, str], dict[str, str]] = {}
        self._size = 0

    def resolve_all(self, base: str, hrefs: Sequence[str], encoding: str) -> list[str | None]:
        """The canonical URL of each href, or None for an invalid one."""
        if not is_web(base):
            return [self._resolve(base, href, encoding) for href in hrefs]
        if self._size > MAX_REMEMBERED:
            self._memos.clear()
            self._size = 0
        base = canonical(base)
        origin = origin_of(base)
        rooted = self._memo(origin, encoding)
        urls = list(map(rooted.get, hrefs))
        if all(urls):
            return urls
        directory = directory_of(base)
        relative = self._memo(directory, encoding)

        def look_up(href: str) -> str | None:
            if href == "#":
                return base
            if _PLAIN_PATH.fullmatch(path := href.removesuffix("#")):
                url: str | None = (origin if href[0] == "/" else directory) + path
            else:
                url = self._resolve(base, href, encoding)
                if _NEEDS_WHOLE_BASE.match(href):
                    return url
            if url and len(href) + len(url) <= MAX_REMEMBERED_LENGTH:
                (rooted if href.startswith(_ROOTED) else relative)[href] = url
                self._size += 1
            return url

        return [
            url or relative.get(href) or look_up(href)
            for href, url in zip(hrefs, urls, strict=True)
        ]

    def _memo(self, prefix: str, encoding: str) -> dict[str, str]:
        if (prefix, encoding) not in self._memos:
            self._memos[prefix, encoding] = {}
            self._size += 1 + len(prefix) // MAX_REMEMBERED_LENGTH
        return self._memos[prefix, encoding]

    def _resolve(self, base: str, href: str, encoding: str) -> str | None:
        url = resolve(base, href, encoding)
        return url and self._known_as(url)
