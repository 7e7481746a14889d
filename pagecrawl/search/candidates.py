"""Which pages match a query, and which of them are worth reading.

A row has a byte for each page of the index. As one long integer, it is added, scaled or masked in
one step, so that no line of Python runs for every page.
"""

import json
import sqlite3
from collections.abc import Iterator
from itertools import compress, islice
from operator import not_

from pagecrawl.search.impacts import prior_weight
from pagecrawl.search.lookup import Lookup
from pagecrawl.search.postings import masked
from pagecrawl.search.query import Query, Term
from pagecrawl.search.ranking import SHORT_QUERY
from pagecrawl.words.tokens import is_unspaced

SHORTLIST = 50
NEAR = 2  # other words, at most, among words that stand together


class Matches:
    def __init__(
        self, db: sqlite3.Connection, query: Query, lookup: Lookup, all_words: bool
    ) -> None:
        self._db = db
        self._lookup = lookup
        self._pages = lookup.postings.pages
        self._estimates, self._fractions = _estimate(lookup)  # 0 for a page that is no match
        first, *others = lookup.terms
        # Impacts know nothing of a word's form or its neighbours. FTS5 does.
        self._is_as_typed = len(lookup.typed) == 1 and all(
            found.forms <= keyword.exact for keyword, found in lookup.keywords.items()
        )
        required = [self._expression(term) for term in lookup.terms if term.quoted or all_words]
        is_name = _is_name(first) and not (others or self._is_as_typed)
        if required:
            self._estimates = masked(self._estimates, self._holding(" AND ".join(required)))
            self._is_as_typed |= first.quoted and not others
        elif is_name and any(holding := self._holding(first.expression)):
            self._estimates, self._is_as_typed = masked(self._estimates, holding), True
        if query.excluded:
            excluded = self._holding(" OR ".join(term.expression for term in query.excluded))
            self._estimates = masked(self._estimates, bytes(map(not_, excluded)))

    def all(self) -> list[int]:
        return list(compress(self._pages, self._estimates))

    def likeliest(self, limit: int) -> set[int]:
        size = max(limit, SHORTLIST)
        pages = set(islice(self._best_first(self._estimates), size))
        if len(pages) == size and len(self._lookup.typed) <= SHORT_QUERY and not self._is_as_typed:
            words = " ".join(term.expression for term in self._lookup.terms)
            as_typed = masked(self._estimates, self._holding(f"NEAR({words}, {NEAR})"))
            pages.update(islice(self._best_first(as_typed), size // 2))
        return pages

    def highest_ranked(self, limit: int) -> list[int]:
        rows = self._db.execute(
            "SELECT page FROM json_each(?) CROSS JOIN search_entries ON page = value"
            " ORDER BY rank DESC, page LIMIT ?",
            (json.dumps(self.all()), limit),
        )
        return [page for (page,) in rows]

    def _best_first(self, estimates: bytes) -> Iterator[int]:
        for level in range(255, 0, -1):
            places, place = [], -1
            while (place := estimates.find(level, place + 1)) >= 0:
                places.append(place)
            places.sort(key=self._fractions.__getitem__, reverse=True)
            yield from map(self._pages.__getitem__, places)

    def _expression(self, term: Term) -> str:
        """A plain word may stand in any of its forms."""
        if term.quoted or term.prefix or len(term.tokens) > 1:
            return term.expression
        keywords = self._lookup.terms[term]
        forms = (" OR ".join(f'"{form}"' for form in each.pattern[0]) for each in keywords)
        return " AND ".join(f"({each})" for each in forms) or term.expression

    def _holding(self, expression: str) -> bytes:
        query = "SELECT json_group_array(rowid) FROM search_words(?)"
        pages = set(json.loads(self._db.execute(query, (expression,)).fetchone()[0]))
        return bytes(map(pages.__contains__, self._pages))


def _is_name(term: Term) -> bool:
    """As `os.path` or `instal*`, and unlike a question in Chinese."""
    return (term.prefix or len(term.tokens) > 1) and not is_unspaced("".join(term.words))


def _estimate(lookup: Lookup) -> tuple[bytes, bytes]:
    """The weighted mean of each page's impacts and prior: its whole part plus 1, and the rest."""
    priors, keywords = lookup.postings.priors, lookup.keywords
    of_prior, total = prior_weight(len(keywords)), sum(keyword.weight for keyword in keywords)
    scale, size = 255 * 256 / (1 + of_prior), len(priors)
    sums = int.from_bytes(b"\1\0\0" * size) + int(scale * of_prior) * _widened(priors)
    holds = 0
    for keyword, found in keywords.items():
        sums += int(scale * keyword.weight / total) * _widened(found.impacts)
        holds |= int.from_bytes(found.impacts)
    digits = sums.to_bytes(3 * size)
    return masked(digits[::3], holds.to_bytes(size)), digits[1::3]


def _widened(row: bytes) -> int:
    """With three bytes for each page, so that no sum runs over into the next."""
    wide = bytearray(3 * len(row))
    wide[2::3] = row
    return int.from_bytes(wide)
