"""How well a page answers a query."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from pagecrawl.search.positions import Pattern, Positions, Text
from pagecrawl.search.tables import Lengths, Words
from pagecrawl.words.tokens import GAP, words_of

# The most that each part adds to a score.
WEIGHTS = {
    "bm25": 3.0,
    "section": 2.0,
    "title": 2.0,
    "links": 2.0,
    "closeness": 1.0,
    "together": 6.0,
    "position": 0.5,
    "pagerank": 0.5,
}
# These tell which page a name means, and say less the longer a query is.
NAMING_PARTS = ("title", "links", "position", "pagerank")
K1, B = 2.0, 0.75  # BM25's saturation and length normalisation
# One occurrence in such a field is worth this many in the text. A heading is in the text too.
TITLE_BOOST, LINK_BOOST, HEADING_BOOST = 2, 1, 2
OTHER_FORM = 0.6  # what "tables" is worth, if the query has "table"
EARLY_WORDS = 50  # a first occurrence here earns half of "position"
SHORT_QUERY = 4  # words
REACH = 8  # words between those of a short query, at which "together" is halved

_TITLE_SEPARATOR = re.compile(r" [-–—|·»] |: ")

Occurrences = dict[int, float]  # of a keyword in one field: the place of each, and its worth


class Keyword(NamedTuple):
    """What is scored by itself: a word in any of its forms, or two characters of Chinese."""

    pattern: Pattern
    exact: frozenset[str]  # the forms that were typed
    weight: float
    place: int  # in the query, in words


class Candidate(NamedTuple):
    page: int
    rank: float  # as a multiple of the mean
    words: Words
    link_words: str


class Score(NamedTuple):
    parts: dict[str, float]
    sections: list[int]  # those that hold a keyword, the best first

    @property
    def total(self) -> float:
        return sum(self.parts.values())


class Scorer:
    def __init__(
        self, query: str, typed: Sequence[str], keywords: Iterable[Keyword], lengths: Lengths
    ) -> None:
        """`typed` are all the words that the query asks for, also those that are no keywords."""
        self._query = query.strip().casefold()
        self._keywords = list(keywords)
        total = sum(keyword.weight for keyword in self._keywords)
        self._shares = [keyword.weight / total for keyword in self._keywords]
        self._forms = {form for each in self._keywords for forms in each.pattern for form in forms}
        self._forms.update(typed)
        self._typed = typed
        self._phrase = tuple(frozenset([word]) for word in typed)
        self._lengths = lengths
        self._weights = part_weights(len(self._keywords))

    def score(self, candidate: Candidate) -> Score:
        words, title = candidate.words, words_of(candidate.words.title)
        texts = words.text, Text.of(title), Text.of(candidate.link_words.split())
        fields = [Positions(text, self._forms) for text in texts]
        in_text, in_title, in_links = in_fields = list(map(self._occurrences, fields))
        titles, links = ([sum(each.values()) for each in field] for field in (in_title, in_links))
        counts = [_by_section(each, words) for each in in_text]
        length = relative(len(words.text.codes), self._lengths.page)
        sections, in_section = self._sections(words, counts, titles, links)
        first = min((min(each) for each in in_text if each), default=None)
        in_page = self._mean(
            bm25(sum(each.values()) / length + TITLE_BOOST * titled + LINK_BOOST * linked)
            for each, titled, linked in zip(counts, titles, links, strict=True)
        )
        parts = {
            "bm25": max(in_page, in_section),  # a page loses nothing by its other sections
            "section": in_section,
            "title": self._title(in_title, len(title), words.title),
            "links": by_links(
                candidate.link_words.split(f" {GAP} ").count(" ".join(self._typed)),
                self._mean(saturated(each, 2) for each in links),
            ),
            "closeness": self._closeness(in_text, in_title),
            "together": max(map(self._together, fields, in_fields)),
            "position": 0.0 if first is None else 1 - saturated(first, EARLY_WORDS),
            "pagerank": saturated(candidate.rank, 1),
        }
        return Score({name: self._weights[name] * part for name, part in parts.items()}, sections)

    def _occurrences(self, places: Positions) -> list[Occurrences]:
        found = []
        for pattern, exact, *_ in self._keywords:
            occurrences = dict.fromkeys(
                places.of(pattern), 1.0 if exact == pattern[0] else OTHER_FORM
            )
            if occurrences and exact != pattern[0]:
                occurrences.update(dict.fromkeys(places.of((exact,)), 1.0))
            found.append(occurrences)
        return found

    def _mean(self, amounts: Iterable[float]) -> float:
        """Of an amount for each keyword. The rare ones count most."""
        return float(sum(map(mul, self._shares, amounts)))

    def _sections(
        self, words: Words, counts: list[dict[int, float]], titles: list[float], links: list[float]
    ) -> tuple[list[int], float]:
        """In order, and the best score. Each is scored as a page, with the title and one link."""
        given = [titled + min(linked, 1) for titled, linked in zip(titles, links, strict=True)]
        gains: defaultdict[int, float] = defaultdict(float)
        for share, sections, least in zip(self._shares, counts, given, strict=True):
            for section, count in sections.items():
                length = relative(len(words.section(section)), self._lengths.section)
                gains[section] += share * (bm25(count / length + least) - bm25(least))
        # A page whose title says it all is best read from its top.
        order = sorted(gains, key=lambda each: (0 if all(titles) else -gains[each], each))
        return order, self._mean(map(bm25, given)) + max(gains.values(), default=0)

    def _title(self, in_title: list[Occurrences], length: int, title: str) -> float:
        """How much of the query is in the title and the reverse, and whether it is a whole part."""
        found = self._mean(max(each.values(), default=0) for each in in_title)
        share = found * math.sqrt(min(1, found * len(self._typed) / (length or 1)))
        return (3 * share + (self._query in _TITLE_SEPARATOR.split(title.casefold()))) / 4

    def _closeness(self, *fields: list[Occurrences]) -> float:
        """How near each keyword comes to the next, and how often."""
        score = most = 0.0
        for number, (left, right) in enumerate(pairwise(self._keywords)):
            apart = right.place - left.place
            meetings = sum(_meetings(each[number], each[number + 1], apart) for each in fields)
            score += min(left.weight, right.weight) * saturated(meetings, 1)
            most += min(left.weight, right.weight)
        return score / (most or 1)

    def _together(self, places: Positions, field: list[Occurrences]) -> float:
        """For a short query: 1 if it stands as typed, and less the further apart its words are."""
        if not 1 < len(self._typed) <= SHORT_QUERY:
            return 0.0
        if places.of(self._phrase):
            return 1.0
        if len(field) == 1 or not all(field):
            return 0.0
        last: dict[int, int] = {}
        span = math.inf
        for place, number in sorted(
            (at, number) for number, each in enumerate(field) for at in each
        ):
            last[number] = place
            if len(last) == len(field):
                span = min(span, place - min(last.values()) + 1)
        return 1 - saturated(max(1, span - len(field)), REACH)


def part_weights(keywords: int) -> dict[str, float]:
    return {
        part: weight / math.sqrt(keywords or 1) if part in NAMING_PARTS else weight
        for part, weight in WEIGHTS.items()
    }


def saturated(amount: float, half: float) -> float:
    return amount / (amount + half)


def bm25(frequency: float) -> float:
    return frequency / (frequency + K1)


def relative(length: int, mean: float) -> float:
    """What BM25 divides a count by."""
    return 1 - B + B * length / mean


def by_links(whole: int, held: float) -> float:
    """A link whose whole text is the query says more than one that holds its words."""
    return (2 * saturated(whole, 1) + held) / 3


def _by_section(occurrences: Occurrences, words: Words) -> dict[int, float]:
    counts: defaultdict[int, float] = defaultdict(float)
    for place, worth in occurrences.items():
        section = bisect_right(words.starts, place) - 1
        counts[section] += worth * (1 + HEADING_BOOST * (place < words.heading_ends[section]))
    return counts


def _meetings(lefts: Occurrences, rights: Occurrences, typed_apart: int) -> float:
    """1 for each of `lefts` that one of `rights` follows as closely as typed; less if further."""
    total, places = 0.0, sorted(rights)
    for place in lefts if places else ():
        index = bisect_left(places, place)
        after = places[index] - place - typed_apart if index < len(places) else math.inf
        before = place - places[index - 1] if index else math.inf
        total += 1 / (1 + max(0, min(after, before)))
    return total
