"""The last step of an update: the postings of new entries, in segments of one language each.

A segment never changes: a page leaves it, and joins a new one.
"""

import sqlite3
import struct
from collections import defaultdict
from functools import partial

from pagecrawl.derived.workspace import BYTES_A_TRANSACTION, Workspace
from pagecrawl.pools.passes import batches
from pagecrawl.search.impacts import Stems, impacts, prior
from pagecrawl.search.postings import POSTING, read_segments, stored_part
from pagecrawl.search.tables import read_lengths, read_words

PAGES_A_SEGMENT = 4096
WORDS_A_SEGMENT = 4_000_000  # bounds the memory that it takes to build one


def update_segments(workspace: Workspace) -> None:
    db = workspace.db
    workspace.write(partial(_drop, db), _to_merge(db), lambda _: BYTES_A_TRANSACTION)
    for language, lengths in _waiting(db).items():
        for pages in batches(lengths, PAGES_A_SEGMENT, lengths.__getitem__, WORDS_A_SEGMENT):
            _add(workspace, language, pages)
    priors: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for number, page, rank in db.execute("SELECT segment, page, rank FROM search_entries"):
        priors[number][page] = prior(rank)
    workspace.execute_for_each(
        "UPDATE search_segments SET priors = ? WHERE id = ?",
        [
            (bytes(priors[segment.id].get(page, 0) for page in segment.pages), segment.id)
            for segment in read_segments(db)
        ],
    )


def _to_merge(db: sqlite3.Connection) -> list[int]:
    """Those that most pages have left, and small ones that new pages would at least double."""
    staying = dict(db.execute("SELECT segment, count(*) FROM search_entries GROUP BY segment"))
    waiting = {language: len(pages) for language, pages in _waiting(db).items()}
    merged = []
    for segment in sorted(read_segments(db), key=lambda each: staying.get(each.id, 0)):
        size, new = staying.get(segment.id, 0), waiting.get(segment.language, 0)
        if 2 * size < len(segment.pages) or size <= min(new, PAGES_A_SEGMENT // 2):
            merged.append(segment.id)
            waiting[segment.language] = new + size
    return merged


def _waiting(db: sqlite3.Connection) -> dict[str, dict[int, int]]:
    """The pages that are in no segment, each with its length, by language."""
    waiting: dict[str, dict[int, int]] = defaultdict(dict)
    for language, page, length in db.execute(
        "SELECT language, page, length FROM search_entries JOIN search_documents ON id = page"
        " WHERE segment ISNULL OR segment NOT IN (SELECT id FROM search_segments)"
    ):
        waiting[language][page] = length
    return waiting


def _add(workspace: Workspace, language: str, pages: list[int]) -> None:
    """The pages join it last, so the next update drops one that was left half written."""
    db, postings = workspace.db, _postings(workspace, language, pages)
    number = db.execute(
        "INSERT INTO search_segments VALUES (NULL,?,?,?)",
        (language, struct.pack(f"<{len(pages)}I", *pages), bytes(len(pages))),
    ).lastrowid
    insert = f"INSERT INTO search_postings VALUES ({number},?,?,?)"
    write = partial(db.executemany, insert)
    workspace.write(write, postings, lambda row: len(row[0]) + len(row[2]), most=len(postings))
    workspace.execute_for_each(
        f"UPDATE search_entries SET segment = {number} WHERE page = ?", zip(pages)
    )


def _postings(
    workspace: Workspace, language: str, pages: list[int]
) -> list[tuple[str, str | None, bytes]]:
    db, lengths = workspace.db, read_lengths(workspace.db)
    stems = Stems(language)
    postings: defaultdict[str, bytearray] = defaultdict(bytearray)
    for place, page in enumerate(workspace.with_progress("Weighing", pages)):
        words = read_words(db, page)
        stems.add_spellings(words.spellings.split())
        [(links,)] = db.execute("SELECT link_words FROM search_entries WHERE page = ?", (page,))
        for stem, impact in impacts(words, links, stems, lengths).items():
            postings[stem] += POSTING.pack(place, impact)
    forms = defaultdict(list)
    for word in sorted(stems):
        for stem in stems[word]:
            forms[stem].append(word)
    named = {stem: " ".join(words) for stem, words in forms.items() if words != [stem]}
    return [
        (stem, named.get(stem), stored_part(listed, len(pages)))
        for stem, listed in sorted(postings.items())
    ]


def _drop(db: sqlite3.Connection, segments: list[int]) -> None:
    db.executemany("DELETE FROM search_segments WHERE id = ?", zip(segments))
    db.executemany("DELETE FROM search_postings WHERE segment = ?", zip(segments))
