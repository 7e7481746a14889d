"""Answering a query."""

import heapq
import math
import sqlite3
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from pagecrawl.model.errors import UsageError
from pagecrawl.search.candidates import Matches
from pagecrawl.search.index import current_index
from pagecrawl.search.lookup import Lookup
from pagecrawl.search.positions import Positions
from pagecrawl.search.query import parse_query
from pagecrawl.search.ranking import Candidate, Score, Scorer
from pagecrawl.search.snippets import Match, make_snippet
from pagecrawl.search.tables import read_lengths, read_shown, read_words
from pagecrawl.store.reader import CrawlReader

SORTS = ("relevance", "count", "position", "pagerank")


class Hit(NamedTuple):
    url: str
    title: str
    score: float  # the relevance, whatever the hits are sorted by
    count: int  # type: ignore[assignment]  # of the query's terms in the page's text
    position: int | None  # of the first, in words from 1; None if the text has none
    snippet: str
    highlights: tuple[tuple[int, int], ...]  # the start and end of each match in the snippet
    parts: dict[str, float]  # these add up to the score
    section: str | None  # the heading of the part of the page that matches best
    anchor: str | None  # the id that leads there

    @property
    def label(self) -> str:
        """The title, and the section if that says more."""
        section = None if (self.section or "") in self.title else self.section
        return " › ".join(filter(None, (self.title, section)))

    @property
    def link(self) -> str:
        """The URL of that part. One that has a fragment, as a script's route does, stays."""
        if not self.anchor or "#" in self.url:
            return self.url
        return self.url + "#" + quote(self.anchor, safe="/?:@!$&'()*+,;=")


class Results(NamedTuple):
    hits: list[Hit]  # the best first
    corrections: dict[str, list[str]]  # each word that no page has, with those used in its place

    @property
    def notes(self) -> list[str]:
        return [
            f"No page has '{word}'; searched for {' or '.join(map(repr, used))}."
            for word, used in self.corrections.items()
        ]


def search(
    reader: CrawlReader,
    text: str,
    sort: str = "relevance",
    limit: int = 10,
    all_words: bool = False,
    progress: bool = False,
) -> Results:
    """`progress` shows a bar on a terminal while the index is updated."""
    if sort not in SORTS:
        raise UsageError(f"cannot sort by {sort!r}: choose from {', '.join(SORTS)}")
    limit = checked_limit(limit)
    query = parse_query(text)
    if not query.wanted:
        return Results([], {})
    with current_index(reader, progress) as db:
        all_words = all_words or sort in ("count", "position")
        lookup = Lookup(db, query.wanted, all_words)
        matches = Matches(db, query, lookup, all_words)
        scorer = Scorer(text, lookup.typed, lookup.keywords, read_lengths(db))
        if sort == "relevance":
            candidates = (_read(db, page) for page in matches.likeliest(limit))
            scored = ((scorer.score(each), each) for each in candidates)
            best = heapq.nsmallest(limit, scored, lambda each: (-each[0].total, *_tie(each[1])))
        else:
            pages = matches.highest_ranked(limit) if sort == "pagerank" else matches.all()
            ordered = heapq.nsmallest(
                limit, (_read(db, page) for page in pages), _order(lookup, sort)
            )
            best = [(scorer.score(each), each) for each in ordered]
        hits = [_hit(db, each, score, _matches(lookup, each)) for score, each in best]
        return Results(hits, lookup.corrections)


def checked_limit(limit: int) -> int:
    if limit < 1:
        raise UsageError(f"the limit must be 1 or more, not {limit}")
    return min(limit, 2**62)  # SQLite's integers end soon after


def _order(lookup: Lookup, sort: str) -> Callable[[Candidate], tuple[float, float, int]]:
    """A key under which the best come first."""
    criteria: dict[str, Callable[[Candidate], float]] = {
        "count": lambda candidate: -len(_matches(lookup, candidate)),
        "position": lambda candidate: _position(_matches(lookup, candidate)) or math.inf,
        "pagerank": lambda candidate: -candidate.rank,
    }
    return lambda candidate: (criteria[sort](candidate), *_tie(candidate))


def _tie(candidate: Candidate) -> tuple[float, int]:
    return -candidate.rank, candidate.page


def _read(db: sqlite3.Connection, page: int) -> Candidate:
    query = "SELECT rank, link_words FROM search_entries WHERE page = ?"
    [(rank, link_words)] = db.execute(query, (page,))
    return Candidate(page, rank, read_words(db, page), link_words)


def _matches(lookup: Lookup, candidate: Candidate) -> list[Match]:
    """In the page's text. A term of several words matches as one, or failing that by its parts."""
    places = Positions(candidate.words.text, lookup.forms)
    matches: set[Match] = set()
    for term, keywords in lookup.terms.items():
        patterns = {each.pattern: each.weight for each in keywords}
        if len(term.tokens) > 1 and keywords:
            whole = [frozenset([word]) for word in term.words]
            if term.prefix:
                whole[-1] |= {each for each in lookup.forms if each.startswith(term.words[-1])}
            if term.quoted or places.of(tuple(whole)):
                patterns = {tuple(whole): sum(patterns.values())}
        for pattern, weight in patterns.items():
            last, what = len(pattern) - 1, hash(pattern)
            matches.update(Match(at, at + last, weight, what) for at in places.of(pattern))
    return sorted(matches)


def _position(matches: list[Match]) -> int | None:
    return matches[0].first + 1 if matches else None


def _hit(db: sqlite3.Connection, candidate: Candidate, score: Score, matches: list[Match]) -> Hit:
    [(url,)] = db.execute("SELECT url FROM derived_urls WHERE id = ?", (candidate.page,))
    shown = read_shown(db, candidate.page)
    offset, section, anchor, words = 0, "", "", range(len(candidate.words.text.codes))
    # Keywords are scored one by one, so the best section may lack a phrase that another has.
    matching = {bisect_right(candidate.words.starts, match.first) - 1 for match in matches}
    if (best := next(filter(matching.__contains__, score.sections), None)) is not None:
        (offset, section, anchor), words = shown.sections[best], candidate.words.section(best)
    return Hit(
        url,
        candidate.words.title,
        score.total,
        len(matches),
        _position(matches),
        *make_snippet(shown.text, matches, words, offset),
        score.parts,
        section or None,
        anchor or None,
    )
