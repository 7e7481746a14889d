"""The last step of an update: one full-text entry for each set of equal pages."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pagecrawl.bodies import unpack
from pagecrawl.derived.canonicals import find_copies
from pagecrawl.derived.workspace import Workspace
from pagecrawl.search.tables import BYTES_A_WORD
from pagecrawl.search.tokens import spaced, spaced_apart, words_of

MAX_LINK_TEXTS = 1000
# An FTS5 rowid holds a page's id in its low bits, and its tier of PageRank in the high ones.
# Matches come in rowid order, so the best ranked come first.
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


def update_entries(workspace: Workspace) -> None:
    db = workspace.db
    ranks = dict(db.execute("SELECT id, rank FROM derived_pages"))
    link_words = _link_words(db)
    missing = {pages[0]: _entry(pages, ranks, link_words) for pages in _equal_pages(workspace)}
    outdated, new_ranks = [], []
    for old in map(Entry._make, db.execute("SELECT * FROM search_entries ORDER BY tier, page")):
        new = missing.get(old.page)
        if new and (new.tier, new.link_words) == (old.tier, old.link_words):
            new_ranks.append((missing.pop(old.page).rank, old.page))
        else:
            outdated.append(old.page)
    workspace.execute_for_each("UPDATE search_entries SET rank = ? WHERE page = ?", new_ranks)
    _replace(workspace, outdated, missing.values())


def add_unranked_entries(workspace: Workspace) -> None:
    """Make new pages findable by their own words, and leave all other entries as they are."""
    entered = {page for (page,) in workspace.db.execute("SELECT page FROM search_entries")}
    new = [pages[0] for pages in _equal_pages(workspace) if entered.isdisjoint(pages)]
    _replace(workspace, [], [Entry(page, _tier(UNRANKED), UNRANKED, b"") for page in new])


def _replace(workspace: Workspace, old: list[int], new: Iterable[Entry]) -> None:
    from tqdm import tqdm

    db = workspace.db
    sizes = dict(db.execute("SELECT id, length * ? FROM search_documents", (BYTES_A_WORD,)))
    workspace.write(partial(remove_entries, db), old, lambda page: sizes[page])
    # FTS5 writes out a segment whenever a rowid is lower than the one before.
    in_order = sorted(new, key=lambda entry: (entry.tier, entry.page))
    hidden = None if workspace.progress else True
    with tqdm(in_order, "Indexing", unit=" pages", leave=False, disable=hidden) as entries:
        workspace.write(partial(_add_entries, db), entries, lambda entry: sizes[entry.page])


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


def _equal_pages(workspace: Workspace) -> Iterable[list[int]]:
    """The first of each list stands for the others: a canonical URL, or else the shortest."""
    originals = find_copies(workspace.reader, workspace.db)
    canonical = set(originals.values())
    rows = workspace.db.execute(
        "SELECT url, id, digest FROM search_documents JOIN derived_urls USING (id)"
    ).fetchall()
    rows.sort(key=lambda row: (row[0] not in canonical, len(row[0]), row[0]))
    digests = {url: digest for url, _, digest in rows if url in canonical}
    groups = defaultdict(list)
    for url, page, digest in rows:
        groups[digests.get(originals.get(url), digest)].append(page)
    return groups.values()


def _link_words(db: sqlite3.Connection) -> dict[int, Counter[bytes]]:
    """For each page, how many other pages link to it with each text."""
    ends = dict(db.execute("SELECT id, leads_to FROM derived_urls WHERE leads_to NOT NULL"))
    words = lru_cache(2**16)(lambda text: spaced(words_of(text)))
    counts: defaultdict[int, Counter[bytes]] = defaultdict(Counter)
    votes = db.execute("SELECT source, target, text FROM derived_votes ORDER BY source")
    for source, its_votes in groupby(votes, itemgetter(0)):
        for target, text in {(ends.get(url, source), text) for _, url, text in its_votes}:
            if target != source:
                counts[target][words(text)] += 1
    return counts


def _entry(
    pages: list[int], ranks: dict[int, float], link_words: dict[int, Counter[bytes]]
) -> Entry:
    rank = len(ranks) * sum(ranks[page] for page in pages)
    sources: Counter[bytes] = Counter()
    for page in pages:
        sources.update(link_words.pop(page, ()))
    del sources[b""]
    texts = sorted(sources, key=lambda words: (-sources[words], words))[:MAX_LINK_TEXTS]
    # A text is repeated once for each doubling of the pages that use it. So a menu does not
    # drown the other links, and one more link seldom changes the entry.
    repeated = (words for words in sorted(texts) for _ in range(sources[words].bit_length()))
    return Entry(pages[0], _tier(rank), rank, spaced_apart(repeated))


def _tier(rank: float) -> int:
    return MIDDLE_TIER - round(math.log2(rank))
