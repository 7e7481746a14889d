"""What a reference becomes in a mirror: a relative path, or else a whole URL."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from pagecrawl.content.assets import asset_at
from pagecrawl.content.assets.places import Place
from pagecrawl.model.urls import (
    canonical,
    directory_of,
    is_web,
    parameter_stripper,
    resolve,
    route_of,
)

MAX_REMEMBERED = 50_000

_PLAIN_FRAGMENT = re.compile(r"[\w.:-]+", re.A)  # which is no route, and needs no escaping


class Destination(NamedTuple):
    name: str
    fragment: str = ""  # with its "#"; that of a redirect, which replaces the link's own


class SiteMap:
    def __init__(self, destinations: Mapping[str, Destination], strip_param: Sequence[str]) -> None:
        self.destinations = destinations  # by URL, also for those that redirect
        self.strip_param = strip_param
        self._place = ("", "")
        self._links: dict[str, str] = {}

    def links_from(self, directory: str, folder: str) -> dict[str, str]:
        """A memo for the pages of one directory, which come in a row and share most links."""
        if self._place != (directory, folder) or len(self._links) > MAX_REMEMBERED:
            self._place, self._links = (directory, folder), {}
        return self._links

    def find(self, url: str) -> Destination | None:
        """Of a resolved URL, with the fragment that a browser would end at."""
        address, mark, fragment = url.partition("#")
        spellings = [canonical(address)]
        if self.strip_param:
            spellings.append(parameter_stripper(self.strip_param)(spellings[0]))
        route = route_of(url)
        for each in spellings:
            if route and (found := self.destinations.get(each + route)):
                return Destination(found.name, found.fragment or (mark + fragment)[len(route) :])
            if found := self.destinations.get(each):
                return Destination(found.name, found.fragment or mark + fragment)
        return None


class Links:
    """The references of one document."""

    def __init__(self, site: SiteMap, url: str, base: str, encoding: str) -> None:
        self.missing: set[str] = set()  # the assets that the mirror lacks
        self._site = site
        self._url = url
        self._base = base
        self._encoding = encoding
        self._folder = posixpath.dirname(site.destinations[url].name)
        self._has_own_base = base.partition("#")[0] != url.partition("#")[0]
        self._own_links: dict[str, str] = {}
        self._shared_links = site.links_from(directory_of(canonical(base)), self._folder)

    def new_link(self, href: str) -> str:
        """As `new_href`, and quicker: many links differ from another only in their fragment."""
        address, mark, fragment = href.partition("#")
        is_shared = address and address[0] != "?" and (":" not in address or is_web(address))
        if mark and not _PLAIN_FRAGMENT.fullmatch(fragment):
            return self.new_href(Place(0, 0, href, "link"))
        known = self._shared_links if is_shared else self._own_links
        if (new := known.get(address + mark)) is None:
            new = known[address + mark] = self.new_href(Place(0, 0, address + mark, "link"))
        return new + fragment if new[-1] == "#" else new  # or a redirect brought its own

    def new_href(self, place: Place) -> str:
        href, role = place.href, place.role
        if href.startswith("#") and not (role == "link" and (self._has_own_base or route_of(href))):
            return href
        is_template = "{{" in href
        url = None if href.startswith("data:") else resolve(self._base, href, self._encoding)
        if not (url and is_web(url)):
            return href
        if role != "address" and (found := self._site.find(url)):
            path = relative_url(found.name, self._folder) + found.fragment
            return "./" + path if role == "mention" else path  # as an import needs it
        if asset_at(place, self._base, self._encoding):
            self.missing.add(canonical(url))
        return href if is_web(href) or is_template else url


@lru_cache(maxsize=4096)
def relative_url(name: str, folder: str) -> str:
    return quote(posixpath.relpath("/" + name, "/" + folder), safe="/@+=")
