"""The second step of an update: one full-text entry for each set of equal pages."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pagecrawl.derived.canonicals import find_copies
from pagecrawl.derived.workspace import Workspace
from pagecrawl.search.tables import BYTES_A_WORD, read_words
from pagecrawl.words.tokens import GAP, words_of

MAX_LINK_TEXTS = 1000
UNRANKED = 0.5  # about what a page with few links to it gets


class Entry(NamedTuple):
    page: int
    rank: float  # as a multiple of the mean
    link_words: str


def update_entries(workspace: Workspace) -> None:
    db = workspace.db
    ranks = dict(db.execute("SELECT id, rank FROM derived_pages"))
    link_words = _link_words(db)
    missing = {pages[0]: _entry(pages, ranks, link_words) for pages in _equal_pages(workspace)}
    outdated, new_ranks = [], []
    for page, words in db.execute("SELECT page, link_words FROM search_entries"):
        if page in missing and missing[page].link_words == words:
            new_ranks.append((missing.pop(page).rank, page))
        else:
            outdated.append(page)
    workspace.execute_for_each("UPDATE search_entries SET rank = ? WHERE page = ?", new_ranks)
    _replace(workspace, outdated, missing.values())


def add_unranked_entries(workspace: Workspace) -> None:
    """Make new pages findable by their own words, and leave all other entries as they are."""
    entered = {page for (page,) in workspace.db.execute("SELECT page FROM search_entries")}
    new = [pages[0] for pages in _equal_pages(workspace) if entered.isdisjoint(pages)]
    _replace(workspace, [], [Entry(page, UNRANKED, "") for page in new])


def _replace(workspace: Workspace, old: list[int], new: Iterable[Entry]) -> None:
    db = workspace.db
    sizes = dict(db.execute("SELECT id, length * ? FROM search_documents", (BYTES_A_WORD,)))
    workspace.write(partial(remove_entries, db), old, lambda page: sizes[page])
    # In order, since FTS5 writes out what it holds whenever a rowid is lower than the one before.
    entries = workspace.with_progress("Indexing", sorted(new))
    workspace.write(partial(_add_entries, db), entries, lambda entry: sizes[entry.page])


def remove_entries(db: sqlite3.Connection, pages: Iterable[int]) -> None:
    query = "SELECT link_words FROM search_entries WHERE page = ?"
    for page in pages:
        for (link_words,) in db.execute(query, (page,)).fetchall():
            db.execute("DELETE FROM search_entries WHERE page = ?", (page,))
            _write_words(db, page, link_words, command="delete")


def _add_entries(db: sqlite3.Connection, entries: list[Entry]) -> None:
    db.executemany("INSERT INTO search_entries VALUES (?,?,?,NULL)", entries)
    for entry in entries:
        _write_words(db, entry.page, entry.link_words, command=None)


def _write_words(db: sqlite3.Connection, page: int, link_words: str, command: str | None) -> None:
    """The FTS5 table keeps no text, so to delete an entry it must be given its words again."""
    words = read_words(db, page)
    title, text = " ".join(words_of(words.title)), " ".join(words.text.words())
    db.execute(
        "INSERT INTO search_words (search_words, rowid, title, links, text) VALUES (?,?,?,?,?)",
        (command, page, title, link_words, text),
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


def _link_words(db: sqlite3.Connection) -> dict[int, Counter[str]]:
    """For each page, how many other pages link to it with each text."""
    words = lru_cache(2**16)(lambda text: " ".join(words_of(text)))
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    votes = db.execute("SELECT source, target, text FROM derived_votes ORDER BY source")
    for _, of_one_page in groupby(votes, itemgetter(0)):
        for _, target, text in set(of_one_page):
            counts[target][words(text)] += 1
    return counts


def _entry(pages: list[int], ranks: dict[int, float], link_words: dict[int, Counter[str]]) -> Entry:
    rank = len(ranks) * sum(ranks[page] for page in pages)
    sources: Counter[str] = Counter()
    for page in pages:
        sources.update(link_words.pop(page, ()))
    del sources[""]
    texts = sorted(sources, key=lambda words: (-sources[words], words))[:MAX_LINK_TEXTS]
    # A text is repeated once for each doubling of the pages that use it. So a menu does not
    # drown the other links, and one more link seldom changes the entry.
    repeated = (words for words in sorted(texts) for _ in range(sources[words].bit_length()))
    return Entry(pages[0], rank, f" {GAP} ".join(repeated))
