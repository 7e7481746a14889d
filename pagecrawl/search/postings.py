"""For each stem, a row of its impacts: a byte for each page, and 0 where the stem is missing.

FTS5 takes a microsecond or two to score a match, and a question matches most pages of a crawl.
With these rows, a search can compare them all. They are stored in parts, one for each segment.
"""

import sqlite3
import struct
from collections import Counter
from collections.abc import Iterable
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

from pagecrawl.model.bodies import pack, unpack
from pagecrawl.words.languages import stems_of

# The part of a rare stem is a list of these, a page's place in the segment and its impact. That of
# any other is a byte for each page, packed. The first byte says which.
POSTING = struct.Struct("<HB")
_LISTED, _PACKED = b"L", b"P"
_MOST_LISTED = 32
_PART = "SELECT coalesce(forms, stem), impacts FROM search_postings WHERE segment = ? AND stem = ?"
_MASK = bytes([0, *[0xFF] * 255])


class Segment(NamedTuple):
    id: int
    language: str
    pages: tuple[int, ...]
    priors: bytes


class Found(NamedTuple):
    forms: frozenset[str]
    impacts: bytes
    pages: int  # that have one


class Postings:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._segments = read_segments(db)
        self.pages = list(chain.from_iterable(each.pages for each in self._segments))
        self.priors = b"".join(each.priors for each in self._segments)
        self.languages: Counter[str] = Counter()  # how many pages are in each
        for segment in self._segments:
            self.languages[segment.language] += len(segment.priors) - segment.priors.count(0)

    def find(self, tokens: Iterable[str]) -> Found:
        """The pages that have a form of any of these, by the stems of their own language."""
        stems = {
            language: {stem for token in tokens for stem in stems_of(token, language)}
            for language in self.languages
        }
        forms: set[str] = set()
        row = b"".join(self._part(each, stems[each.language], forms) for each in self._segments)
        if 0 in self.priors:
            row = masked(row, self.priors)
        return Found(frozenset(forms), row, len(row) - row.count(0))

    def _part(self, segment: Segment, stems: set[str], forms: set[str]) -> bytes:
        """A page that has several of the stems gets about the impact of its best."""
        size, parts = len(segment.pages), []
        for stem in stems:
            for words, stored in self._db.execute(_PART, (segment.id, stem)):
                forms.update(words.split())
                is_packed = stored.startswith(_PACKED)
                parts.append(unpack(stored[1:]) if is_packed else _spread(stored[1:], size))
        if len(parts) == 1:
            return parts[0]
        return reduce(or_, map(int.from_bytes, parts), 0).to_bytes(size)


def read_segments(db: sqlite3.Connection) -> list[Segment]:
    return [
        Segment(number, language, struct.unpack(f"<{len(priors)}I", pages), priors)
        for number, language, pages, priors in db.execute("SELECT * FROM search_segments")
    ]


def masked(row: bytes, mask: bytes) -> bytes:
    """With 0 wherever the mask has 0."""
    return (int.from_bytes(row) & int.from_bytes(mask.translate(_MASK))).to_bytes(len(row))


def stored_part(listed: bytearray, pages: int) -> bytes:
    if len(listed) <= _MOST_LISTED * POSTING.size:
        return _LISTED + listed
    return _PACKED + pack(_spread(listed, pages))


def _spread(listed: bytes | bytearray, pages: int) -> bytes:
    row = bytearray(pages)
    for place, impact in POSTING.iter_unpack(listed):
        row[place] = impact
    return bytes(row)
