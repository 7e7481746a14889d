"""Tells sites that make up URLs without end from sites that are merely large.

A URL *grows* from the page that links to it if it is that page's URL with more path segments or
parameters. Ordinary sites do that for a few steps. Growth that goes on, or that branches in the
same way at every step, is suspect, and each host may have only so many suspect URLs.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from pagecrawl.urls import directory_of, host_of, path_of

MAX_SEGMENTS = 32
MAX_PARAMETERS = 40
MAX_REPEATS = 3  # of one segment that is not a number, or of one name=value
MAX_FREE_GROWTH = 8
MAX_SUSPECTS = 500  # on one host
MAX_REMEMBERED = 50_000

_PATH_STEP, _QUERY_STEP, _REPEATING_STEP = 1, 2, 4  # what each adds to the growth
_ALIKE_STEPS = 3
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,7}$")
# The escaped ones count the layers of a URL that carries its referrer, as in ?next=...
_QUERY_PART = re.compile(r"[?&;,/]|%(?:25)*(?:3F|26|2F)")


@dataclass(slots=True)
class _Lineage:
    parent: "_Lineage | None" = None
    growth: int = 0
    branches: int = 0  # how many URLs grew from this one

    def branches_like_its_ancestors(self) -> bool:
        widths: list[int] = []
        ancestor = self.parent
        while ancestor and len(widths) < _ALIKE_STEPS:
            widths.append(ancestor.branches)
            ancestor = ancestor.parent
        if len(widths) < _ALIKE_STEPS or len(set(widths)) > 1:
            return False
        return widths[0] >= max(2, self.branches)


class Traps:
    def __init__(self) -> None:
        self._lineages: dict[str, _Lineage] = {}
        self._suspects: Counter[str] = Counter()

    def is_trap(self, url: str, referrer: str | None) -> bool:
        """Ask once about each new URL, and about a page's links before those of its children."""
        if _is_overgrown(url):
            return True
        if referrer is None or len(url) <= len(referrer):
            return False
        if url == referrer + "/":
            self._remember(url, self._lineages.get(referrer) or _Lineage())
            return False
        step = _growth_step(url, referrer)
        if not step:
            return False
        parent = self._lineages.get(referrer) or self._remember(referrer, _Lineage())
        parent.branches += 1
        growth = parent.growth + step
        suspect = growth > MAX_FREE_GROWTH or parent.branches_like_its_ancestors()
        if suspect and not _is_file_in(url, referrer) and not self._admit_suspect(host_of(url)):
            return True
        self._remember(url, _Lineage(parent, growth))
        return False

    def _admit_suspect(self, host: str) -> bool:
        if len(self._suspects) > MAX_REMEMBERED:
            self._suspects.clear()
        self._suspects[host] += 1
        return self._suspects[host] <= MAX_SUSPECTS

    def _remember(self, url: str, lineage: _Lineage) -> _Lineage:
        if len(self._lineages) >= MAX_REMEMBERED:
            self._lineages = dict(islice(self._lineages.items(), MAX_REMEMBERED // 2, None))
        self._lineages[url] = lineage
        return lineage


def _is_overgrown(url: str) -> bool:
    """Whether the URL alone gives a trap away."""
    if url.count("/") > MAX_REPEATS + 2:
        segments = path_of(url).split("/")[1:]
        names = [segment for segment in segments if not segment.isdigit()]
        if len(segments) > MAX_SEGMENTS or _repeats(names):
            return True
    if "&" in url:
        parameters = url.partition("?")[2].split("&")
        return len(parameters) > MAX_PARAMETERS or _repeats(parameters)
    return False


def _repeats(parts: list[str]) -> bool:
    duplicates = len(parts) - len(set(parts))
    return duplicates >= MAX_REPEATS and max(Counter(parts).values()) > MAX_REPEATS


def _growth_step(url: str, referrer: str) -> int:
    """How much `url` adds to `referrer`; 0 if it does not grow from it."""
    address, _, query = url.partition("?")
    old_address, _, old_query = referrer.partition("?")
    if _length_of(address) > _length_of(old_address):
        if not address.startswith(directory_of(referrer)):
            return 0
        added = address[len(directory_of(referrer)) :].rstrip("/").rpartition("/")[2]
        repeats = not added.isdigit() and f"/{added}/" in old_address + "/"
        return _REPEATING_STEP if repeats else _PATH_STEP
    if query and _parts_in(query) > _parts_in(old_query):
        # Unrelated queries differ in length too: one that grew still holds the old values.
        if not all(word in url for word in re.findall(r"[^\W\d]{2,}|\d+", old_query)):
            return 0
        name = query.rpartition("&")[2].partition("=")[0]
        return _REPEATING_STEP if f"&{name}=" in "&" + old_query else _QUERY_STEP
    # A last value or name that gets longer, unless it is a number that counts up.
    lengthened = url.startswith(referrer) and not url[len(referrer) :].isdigit()
    return _PATH_STEP if lengthened else 0


def _length_of(address: str) -> int:
    return address.count("/", 0, -1) + address.count(";")


def _parts_in(query: str) -> int:
    return len(_QUERY_PART.findall(query)) + 1 if query else 0


def _is_file_in(url: str, referrer: str) -> bool:
    """The files of a deep folder are where growth ends."""
    is_file = "?" not in url and _FILE_NAME.search(url) is not None
    return is_file and directory_of(url) == referrer
