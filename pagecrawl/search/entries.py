"""The last step of an update: one full-text entry for each set of equal pages."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from pagecrawl.bodies import unpack
from pagecrawl.search.graph import Standing
from pagecrawl.search.tables import BYTES_A_WORD, execute_in_transactions, in_transactions
from pagecrawl.search.tokens import spaced, spaced_apart, words_of
from pagecrawl.store.reader import CrawlReader

MAX_LINK_TEXTS = 1000
# An FTS5 rowid is a tier above a page's id. Matches come in that order, the best ranked first.
PAGE_BITS = 32
PAGE_MASK = 2**PAGE_BITS - 1
MIDDLE_TIER = 32
UNRANKED = 0.5  # about what a page with few links to it gets


class Entry(NamedTuple):
    """A row of search_entries."""

    page: int
    tier: int
    rank: float  # as a multiple of the mean
    link_words: bytes


def update_entries(reader: CrawlReader, standings: dict[int, Standing], progress: bool) -> None:
    missing = {pages[0]: _entry(pages, standings) for pages in _equal_pages(reader)}
    outdated, new_ranks = [], []
    for old in map(Entry._make, reader.rows("SELECT * FROM search_entries ORDER BY tier, page")):
        new = missing.get(old.page)
        if new and (new.tier, new.link_words) == (old.tier, old.link_words):
            new_ranks.append((missing.pop(old.page).rank, old.page))
        else:
            outdated.append(old.page)
    execute_in_transactions(reader, "UPDATE search_entries SET rank = ? WHERE page = ?", new_ranks)
    _replace(reader, outdated, missing.values(), progress)


def add_unranked_entries(reader: CrawlReader, progress: bool) -> None:
    """Make new pages findable by their own words, and leave all other entries as they are."""
    entered = {page for (page,) in reader.rows("SELECT page FROM search_entries")}
    new = [pages[0] for pages in _equal_pages(reader) if entered.isdisjoint(pages)]
    _replace(reader, [], [Entry(page, _tier(UNRANKED), UNRANKED, b"") for page in new], progress)


def _replace(reader: CrawlReader, old: list[int], new: Iterable[Entry], progress: bool) -> None:
    from tqdm import tqdm

    sizes = dict(reader.rows("SELECT id, length * ? FROM search_pages", BYTES_A_WORD))
    in_transactions(reader, partial(remove_entries, reader.db), old, lambda page: sizes[page])
    # FTS5 writes out a segment whenever a rowid is lower than the one before.
    in_order = sorted(new, key=lambda entry: (entry.tier, entry.page))
    hidden = None if progress else True
    with tqdm(in_order, "Indexing", unit=" pages", leave=False, disable=hidden) as entries:
        add = partial(_add_entries, reader.db)
        in_transactions(reader, add, entries, lambda entry: sizes[entry.page])


def remove_entries(db: sqlite3.Connection, pages: Iterable[int]) -> None:
    for page in pages:
        for row in db.execute("SELECT * FROM search_entries WHERE page = ?", (page,)).fetchall():
            db.execute("DELETE FROM search_entries WHERE page = ?", (page,))
            _write_words(db, Entry(*row), command="delete")


def _add_entries(db: sqlite3.Connection, entries: list[Entry]) -> None:
    db.executemany("INSERT INTO search_entries VALUES (?,?,?,?)", entries)
    for entry in entries:
        _write_words(db, entry, command=None)


def _write_words(db: sqlite3.Connection, entry: Entry, command: str | None) -> None:
    """The FTS5 tables keep no text, so to delete an entry they must be given its words again."""
    [(title, headings, packed)] = db.execute(
        "SELECT title_words, heading_words, text_words FROM search_fields WHERE id = ?",
        (entry.page,),
    )
    names = (command, entry.tier << PAGE_BITS | entry.page, title, entry.link_words)
    db.execute(
        "INSERT INTO search_names (search_names, rowid, title, links) VALUES (?,?,?,?)", names
    )
    db.execute(
        "INSERT INTO search_words (search_words, rowid, title, links, headings, text)"
        " VALUES (?,?,?,?,?,?)",
        (*names, headings, unpack(packed)),
    )


def _equal_pages(reader: CrawlReader) -> Iterable[list[int]]:
    """The first of each list stands for the others."""
    groups = defaultdict(list)
    for page, digest in reader.rows(
        "SELECT id, digest FROM search_pages JOIN search_urls USING (id)"
        " WHERE digest NOT NULL ORDER BY length(url), url"
    ):
        groups[digest].append(page)
    return groups.values()


def _entry(pages: list[int], standings: dict[int, Standing]) -> Entry:
    rank = len(standings) * sum(standings[page].rank for page in pages)
    sources: Counter[bytes] = Counter()
    for page in pages:
        for text, count in standings[page].link_texts.items():
            sources[spaced(words_of(text))] += count
    del sources[b""]
    texts = sorted(sources, key=lambda words: (-sources[words], words))[:MAX_LINK_TEXTS]
    # Once more for each doubling of its sources: a menu does not drown the other links, and one
    # more link seldom changes the entry.
    repeated = (words for words in sorted(texts) for _ in range(sources[words].bit_length()))
    return Entry(pages[0], _tier(rank), rank, spaced_apart(repeated))


def _tier(rank: float) -> int:
    return MIDDLE_TIER - round(math.log2(rank))
