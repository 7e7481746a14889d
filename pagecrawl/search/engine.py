"""Answering a query."""

import heapq
import json
import math
import sqlite3
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pagecrawl.bodies import unpack
from pagecrawl.errors import UsageError
from pagecrawl.search import candidates
from pagecrawl.search.index import current_index
from pagecrawl.search.query import Query, parse_query
from pagecrawl.search.ranking import Candidate, Scorer, rarity
from pagecrawl.search.snippets import make_snippet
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


def search(
    reader: CrawlReader, text: str, sort: str = "relevance", limit: int = 10, progress: bool = False
) -> list[Hit]:
    """The best hits first. `progress` shows a bar on a terminal while the index is updated."""
    if sort not in SORTS:
        raise UsageError(f"cannot sort by {sort!r}: choose from {', '.join(SORTS)}")
    limit = checked_limit(limit)
    query = parse_query(text)
    if not query.wanted:
        return []
    with current_index(reader, progress) as db:
        scorer = _scorer(db, query)
        matches = (_read(db, page) for page in _candidates(db, query, sort, limit))
        best = heapq.nsmallest(limit, matches, _order(scorer, sort))
        return [_hit(db, query, scorer, candidate) for candidate in best]


def checked_limit(limit: int) -> int:
    if limit < 1:
        raise UsageError(f"the limit must be 1 or more, not {limit}")
    return min(limit, 2**62)  # SQLite's integers end soon after


def _scorer(db: sqlite3.Connection, query: Query) -> Scorer:
    [(pages, mean_length)] = db.execute("SELECT entries, mean_length FROM search_state")
    if len(query.wanted) == 1:  # rarity only weighs one term against another
        return Scorer(query.wanted, [1.0], mean_length)
    rarities = [rarity(candidates.pages_with(db, term, pages), pages) for term in query.wanted]
    return Scorer(query.wanted, rarities, mean_length)


def _candidates(db: sqlite3.Connection, query: Query, sort: str, limit: int) -> Iterable[int]:
    if sort == "relevance":
        return candidates.likely_matches(db, query, limit)
    if sort == "pagerank":
        return candidates.highest_ranked_matches(db, query, limit)
    return candidates.all_matches(db, query)


def _order(scorer: Scorer, sort: str) -> Callable[[Candidate], tuple[float, float, int]]:
    """A key under which the best come first; among equals, the higher ranked."""
    criteria: dict[str, Callable[[Candidate], float]] = {
        "relevance": lambda candidate: -sum(scorer.parts(candidate).values()),
        "count": lambda candidate: -scorer.count(candidate.text),
        "position": lambda candidate: scorer.position(candidate.text) or math.inf,
        "pagerank": lambda candidate: -candidate.rank,
    }
    return lambda candidate: (criteria[sort](candidate), -candidate.rank, candidate.page)


def _read(db: sqlite3.Connection, page: int) -> Candidate:
    [(rank, length, title, links, headings, packed)] = db.execute(
        "SELECT entries.rank, length, title_words, link_words, heading_words, text_words"
        " FROM search_entries AS entries JOIN search_documents ON search_documents.id = page"
        " JOIN search_fields USING (id) WHERE page = ?",
        (page,),
    )
    return Candidate(page, rank, length, title, links, headings, unpack(packed))


def _hit(db: sqlite3.Connection, query: Query, scorer: Scorer, candidate: Candidate) -> Hit:
    [(url, title, landmarks, packed)] = db.execute(
        "SELECT url, title, landmarks, text FROM search_texts JOIN derived_urls USING (id)"
        " WHERE id = ?",
        (candidate.page,),
    )
    words, parts = candidate.text, scorer.parts(candidate)
    snippet = make_snippet(unpack(packed).decode(), words, json.loads(landmarks), query.wanted)
    score = sum(parts.values())
    return Hit(url, title, score, scorer.count(words), scorer.position(words), *snippet, parts)
