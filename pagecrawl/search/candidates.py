"""Which pages match a query, and which of them are worth reading. All are page ids."""

import heapq
import json
import sqlite3
import struct
from collections.abc import Iterable
from itertools import compress

from pagecrawl.search.impacts import prior_weight
from pagecrawl.search.lookup import Lookup
from pagecrawl.search.query import Query, Term
from pagecrawl.search.ranking import SHORT_QUERY
from pagecrawl.search.tokens import is_unspaced

SHORTLIST = 50
NEAR = 2  # other words, at most, among words that stand together

Estimates = list[tuple[int, int]]  # a rough score, and a page

_SCALE = 2**16


class Matches:
    def __init__(
        self, db: sqlite3.Connection, query: Query, lookup: Lookup, all_words: bool
    ) -> None:
        self._db = db
        self._query = query
        self._lookup = lookup
        self._scores, self.pages = _estimate(lookup)
        if required := self._required(all_words):
            self._keep(self._holding(" AND ".join(required)))
        elif len(lookup.terms) == 1 and _is_name(term := query.wanted[0]):
            self._keep(self._holding(term.expression) or set(self.pages))
        if query.excluded:
            excluded = self._holding(" OR ".join(term.expression for term in query.excluded))
            self._keep(set(self.pages) - excluded)

    def likeliest(self, limit: int) -> set[int]:
        """Impacts know nothing of a word's form or its neighbours, so FTS5 adds what they miss."""
        size = max(limit, SHORTLIST)
        pages = self._best(size, zip(self._scores, self.pages, strict=True))
        terms = self._lookup.terms
        if len(self.pages) > size and len(self._lookup.typed) <= SHORT_QUERY:
            words = " ".join(term.expression for term in terms)
            typed = map(self._holding(f"NEAR({words}, {NEAR})").__contains__, self.pages)
            pages |= self._best(
                size // 2, compress(zip(self._scores, self.pages, strict=True), typed)
            )
        return pages

    def highest_ranked(self, limit: int) -> list[int]:
        rows = self._db.execute(
            "SELECT page FROM json_each(?) CROSS JOIN search_entries ON page = value"
            " ORDER BY rank DESC, page LIMIT ?",
            (json.dumps(self.pages), limit),
        )
        return [page for (page,) in rows]

    def _best(self, size: int, estimates: Iterable[tuple[int, int]]) -> set[int]:
        return {page for _, page in heapq.nlargest(size, estimates)}

    def _required(self, all_words: bool) -> list[str]:
        return [
            term.expression if term.quoted or _is_literal(term) else self._any_form(term)
            for term in self._lookup.terms
            if term.quoted or all_words
        ]

    def _any_form(self, term: Term) -> str:
        keywords = self._lookup.terms[term]
        forms = (" OR ".join(f'"{form}"' for form in each.pattern[0]) for each in keywords)
        return " AND ".join(f"({each})" for each in forms) or term.expression

    def _holding(self, expression: str) -> set[int]:
        query = "SELECT json_group_array(rowid) FROM search_words(?)"
        return set(json.loads(self._db.execute(query, (expression,)).fetchone()[0]))

    def _keep(self, pages: set[int]) -> None:
        kept = list(map(pages.__contains__, self.pages))
        self._scores = list(compress(self._scores, kept))
        self.pages = list(compress(self.pages, kept))


def _is_literal(term: Term) -> bool:
    return term.prefix or len(term.tokens) > 1


def _is_name(term: Term) -> bool:
    """As `os.path`, and unlike a question in Chinese."""
    return _is_literal(term) and not is_unspaced("".join(term.words))


def _estimate(lookup: Lookup) -> tuple[list[int], list[int]]:
    """The rough scores of the pages that hold a keyword, and those pages.

    A row of numbers is held as one long integer, so that Python adds and scales it in one step.
    """
    total = sum(keyword.weight for keyword in lookup.keywords)
    scores: list[int] = []
    pages: list[int] = []
    for segment in lookup.segments:
        sums = holds = 0
        for keyword, found in lookup.keywords.items():
            if row := found.impacts.get(segment.id):
                sums += round(_SCALE * keyword.weight / total) * _widened(row)
                holds |= int.from_bytes(row)
        if holds:
            sums += round(_SCALE * prior_weight(len(lookup.keywords))) * _widened(segment.priors)
            size = len(segment.pages)
            matches = holds.to_bytes(size)
            scores += compress(
                struct.unpack(f"<{size}I", sums.to_bytes(4 * size, "little")), matches
            )
            pages += compress(segment.pages, matches)
    return scores, pages


def _widened(row: bytes) -> int:
    """With four bytes for each, so that no sum runs over into the next."""
    wide = bytearray(4 * len(row))
    wide[::4] = row
    return int.from_bytes(wide, "little")
