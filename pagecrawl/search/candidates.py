"""Which of a query's matches are worth reading, as far as FTS5 can tell. All are page ids."""

import sqlite3

from pagecrawl.search.entries import PAGE_MASK
from pagecrawl.search.query import Query, Term

SHORTLIST = 25
# Of more matches than this, only the best ranked are compared: the time then has a bound.
MATCHES_COMPARED = 2000


def all_matches(db: sqlite3.Connection, query: Query) -> list[int]:
    rows = db.execute(f"SELECT rowid & {PAGE_MASK} FROM search_words(?)", (query.expression,))
    return [page for (page,) in rows]


def highest_ranked_matches(db: sqlite3.Connection, query: Query, limit: int) -> list[int]:
    rows = db.execute(
        "SELECT page FROM search_words(?) CROSS JOIN search_entries AS entries"
        f" ON page = search_words.rowid & {PAGE_MASK} ORDER BY entries.rank DESC LIMIT ?",
        (query.expression, limit),
    )
    return [page for (page,) in rows]


def likely_matches(db: sqlite3.Connection, query: Query, limit: int) -> set[int]:
    """The best by all their words, and the best by their title and incoming links alone."""
    sizes = {"compared": max(limit, MATCHES_COMPARED), "kept": max(limit, SHORTLIST)}
    rows = db.execute(
        f"""
        SELECT id & {PAGE_MASK} FROM (
            SELECT rowid AS id, bm25(search_words, 8, 4, 3, 1) AS score
            FROM search_words(:all) LIMIT :compared
        ) ORDER BY score, id LIMIT :kept""",
        {"all": query.expression, **sizes},
    ).fetchall()
    if len(rows) == sizes["kept"]:
        allowed = "WHERE +rowid NOT IN (SELECT rowid FROM search_words(:excluded))"
        rows += db.execute(
            f"""
            SELECT id & {PAGE_MASK} FROM (
                SELECT rowid AS id, bm25(search_names, 4, 1) AS score
                FROM search_names(:wanted) {allowed if query.excluded else ""} LIMIT :compared
            ) ORDER BY score, id LIMIT :kept""",
            {"wanted": query.wanted_expression, "excluded": query.excluded_expression, **sizes},
        )
    return {page for (page,) in rows}


def pages_with(db: sqlite3.Connection, term: Term, pages: int) -> int:
    """Counting stops where a term is plainly a common one."""
    [(count,)] = db.execute(
        "SELECT count(*) FROM (SELECT 1 FROM search_words(?) LIMIT ?)",
        (term.expression, max(MATCHES_COMPARED, pages // 10)),
    )
    return int(count)
