"""Whether a page has news: anything that its host has not shown before."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal
from zlib import crc32

from pagecrawl.coordinator.holds.noise import Noise
from pagecrawl.html.fingerprint import MAX_SIZE, Line, fingerprint, lines_of, source_of
from pagecrawl.model.bodies import unpack
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Response, Visit
from pagecrawl.model.urls import host_of

MAX_REMEMBERED = 400_000  # hashes; then the older half is forgotten
# While a host gives no cause for doubt, one page is looked into for so many new URLs.
FIRST_INTERVAL, MAX_INTERVAL = 64, 512
BYTES_A_URL = 64  # a large page takes longer to look into, so it waits for more
ALIKE_TO_SUSPECT_NOISE = 6
# Beyond this depth only words are news, since a page can count on for ever.
MAX_DEPTH_OF_VALUES = 2500
_SEEN_NOTE = "seen "
# Parameters and segments. Numbers in a row are one part: /2024/03/05.
_URL_PART = re.compile(r"(?i)\d+(?:/\d+)+|(?:(?!%2[cf]|%7c)[^/?&;,|+])+")

# A "copy" shows what another page did, word for word, and has no new part in its URL either.
Novelty = Literal["news", "none", "copy"]


class Seen:
    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def add(self, hashes: Iterable[int]) -> set[int]:
        """Returns those that are new."""
        new = set(hashes) - self._newer - self._older
        self._newer |= new
        if len(self._newer) > MAX_REMEMBERED // 2:
            self._older, self._newer = self._newer, set()
        return new


@dataclass
class _Watched:
    due: int = FIRST_INTERVAL  # new URLs until the next look
    interval: int = FIRST_INTERVAL
    lines: set[int] = field(default_factory=set)  # of the page of the last look
    alike: int = 0  # pages with news that were much like the one before
    alike_to_ask: int = ALIKE_TO_SUSPECT_NOISE
    first_alike: Visit | None = None


class News:
    """A page that is not looked into has news, which costs requests and never a page."""

    def __init__(self, recorder: Recorder, noise: Noise) -> None:
        self._recorder = recorder
        self._noise = noise
        self._hosts = defaultdict[str, _Watched](_Watched)
        self._seen = Seen()
        self._numbers = count()
        for _, note in recorder.notes(_SEEN_NOTE):
            self._seen.add(array("I", note))
            next(self._numbers)

    def count_new_url(self, page: Visit) -> None:
        self._hosts[host_of(page.url)].due -= 1

    def novelty_of(self, page: Visit, must_look: bool) -> Novelty:
        url, response = page.url, page.response
        if response is None or response.size > MAX_SIZE:
            return "news"
        _, _, host, rest = url.split("/", 3)
        watched, salt = self._hosts[host], crc32(host.encode())
        new_parts = self._seen.add(
            crc32(part.encode(), salt ^ 1) for part in _URL_PART.findall(rest)
        )
        watched.due -= 0 if new_parts or not rest else FIRST_INTERVAL
        is_due = watched.interval == 1 or watched.due + response.size // BYTES_A_URL <= 0
        if not (is_due or must_look or "?" in rest):
            return "news"
        lines = _lines_seen(response)
        words, values, whole, verbatim = fingerprint(lines, url, self._noise.by_host[host])
        new = [self._seen.add(hashes) for hashes in (words, values, [whole], [verbatim])]
        learnt = array("I", new_parts.union(*new)).tobytes()
        if learnt:
            self._recorder.note(f"{_SEEN_NOTE}{next(self._numbers):09}", learnt)
        # Filters put old things together in ever new ways, in their URLs as on their pages.
        has_new_value = new[1] or (new[2] and new_parts)
        has_news = bool(new[0] or (has_new_value and page.depth <= MAX_DEPTH_OF_VALUES))
        self._plan_next_look(watched, page, lines, has_news)
        return "news" if has_news else "none" if new_parts or new[3] else "copy"

    def _plan_next_look(
        self, watched: _Watched, page: Visit, lines: list[Line], has_news: bool
    ) -> None:
        before, watched.lines = watched.lines, {crc32(line.text) for line in lines}
        is_alike = bool(before) and len(watched.lines - before) <= max(3, len(lines) // 4)
        if has_news and not is_alike:
            watched.due = watched.interval = min(MAX_INTERVAL, 2 * watched.interval)
        else:
            watched.due, watched.interval = 0, 1
        if has_news and is_alike:  # as it would be if its news were noise
            watched.alike += 1
            watched.first_alike = watched.first_alike or page
            if watched.alike >= watched.alike_to_ask:
                self._noise.load_again(watched.first_alike)
                watched.alike_to_ask, watched.first_alike = 2 * watched.alike, None


def _lines_seen(response: Response) -> list[Line]:
    if response.rendering and response.rendering.packed:
        return lines_of(unpack(response.rendering.packed)[:MAX_SIZE])
    return lines_of(source_of(response), response.content_type)
