"""How well a page answers a query."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pagecrawl.search.query import Term
from pagecrawl.search.tokens import spaced_apart, word_count

# The most that each part adds to a score.
WEIGHTS = {
    "bm25": 3.0,
    "title": 1.5,
    "links": 2.0,
    "closeness": 1.0,
    "position": 0.5,
    "pagerank": 0.5,
}
K1, B = 2.0, 0.75  # BM25's saturation and length normalisation
# One occurrence in such a field is worth this many in the text.
TITLE_BOOST, LINK_BOOST, HEADING_BOOST = 4, 2, 2
EARLY_WORDS = 50  # a first occurrence here earns half of "position"
PLACES_A_TERM = 100  # closeness is judged by a term's first occurrences


class Candidate(NamedTuple):
    """A page's words, each field as tokens.spaced gives it."""

    page: int
    rank: float  # as a multiple of the mean
    length: int
    title: bytes
    links: bytes
    headings: bytes
    text: bytes


class Scorer:
    def __init__(
        self, terms: Sequence[Term], rarities: Sequence[float], mean_length: float
    ) -> None:
        self._needles = [term.needle for term in terms]
        self._shares = [rarity / sum(rarities) for rarity in rarities]
        self._in_a_row = b"".join(self._needles)
        self._words = sum(len(term.words) for term in terms)
        self._mean_length = mean_length or 1

    def count(self, text: bytes) -> int:
        return sum(map(text.count, self._needles))

    def position(self, text: bytes) -> int | None:
        """The number, from 1, of the first word that the query asks for."""
        found = [offset for offset in map(text.find, self._needles) if offset >= 0]
        return word_count(text, 0, min(found)) + 1 if found else None

    def parts(self, candidate: Candidate) -> dict[str, float]:
        position = self.position(candidate.text)
        parts = {
            "bm25": self._bm25(candidate),
            "title": self._title(candidate.title),
            "links": self._links(candidate.links),
            "closeness": self._closeness(candidate),
            "position": EARLY_WORDS / (EARLY_WORDS + position - 1) if position else 0.0,
            "pagerank": _saturated(candidate.rank, 1),
        }
        return {name: WEIGHTS[name] * part for name, part in parts.items()}

    def _bm25(self, candidate: Candidate) -> float:
        """BM25F, as a share of the most that the query can score."""
        relative_length = 1 - B + B * candidate.length / self._mean_length
        score = 0.0
        for needle, share in zip(self._needles, self._shares, strict=True):
            in_text = candidate.text.count(needle) + HEADING_BOOST * candidate.headings.count(
                needle
            )
            in_title = TITLE_BOOST * candidate.title.count(needle)
            in_links = LINK_BOOST * candidate.links.count(needle)
            score += share * _saturated(in_text / relative_length + in_title + in_links, K1)
        return score

    def _title(self, title: bytes) -> float:
        """How much of the query is in the title, and how much of the title is the query."""
        found = sum(
            share
            for needle, share in zip(self._needles, self._shares, strict=True)
            if needle in title
        )
        return found * math.sqrt(min(1, found * self._words / (word_count(title) or 1)))

    def _links(self, links: bytes) -> float:
        """A link whose whole text is the query says more than one that holds its words."""
        whole = links.count(spaced_apart([self._in_a_row]))
        held = sum(
            share * _saturated(links.count(needle), 2)
            for needle, share in zip(self._needles, self._shares, strict=True)
        )
        return (2 * _saturated(whole, 1) + held) / 3

    def _closeness(self, candidate: Candidate) -> float:
        """1 if each term stands right before the next somewhere, and less the further apart."""
        pairs = list(pairwise(self._needles))
        return sum(
            max(_nearness(words, *pair) for words in (candidate.title, candidate.text))
            for pair in pairs
        ) / (len(pairs) or 1)


def rarity(pages_with_term: int, pages: int) -> float:
    """BM25's inverse document frequency, in the form that stays above 0."""
    return math.log(1 + (pages - pages_with_term + 0.5) / (pages_with_term + 0.5))


def _saturated(amount: float, half: float) -> float:
    return amount / (amount + half)


def _nearness(words: bytes, first: bytes, second: bytes) -> float:
    if first + second in words:
        return 1.0
    places = sorted(
        (offset, needle) for needle in (first, second) for offset in offsets(words, needle)
    )
    neighbours = [
        (end - start - len(left), start + len(left), end, left is second)
        for (start, left), (end, right) in pairwise(places)
        if left is not right
    ]
    if not neighbours:
        return 0.0
    _, start, end, swapped = min(neighbours)
    return 1 / math.sqrt(1 + word_count(words, start, end) + swapped)


def offsets(words: bytes, needle: bytes) -> list[int]:
    found: list[int] = []
    offset = -1
    while len(found) < PLACES_A_TERM and (offset := words.find(needle, offset + 1)) >= 0:
        found.append(offset)
    return found
