"""The words of a site that a mistyped word may stand for."""

import sqlite3
from collections import defaultdict

from pagecrawl.model.bodies import pack, unpack
from pagecrawl.store.database import transaction
from pagecrawl.words.tokens import is_unspaced

SHORTEST = 4  # a shorter word is one edit away from too many others
SHORTEST_FOR_TWO_EDITS = 8
LONGEST = 40


def update_spellings(db: sqlite3.Connection) -> None:
    by_length = defaultdict(list)
    rows = db.execute("SELECT coalesce(forms, stem) FROM search_postings")
    for word in sorted(filter(_is_spelled, {word for (forms,) in rows for word in forms.split()})):
        by_length[len(word)].append(word)
    packed = [(length, pack(" ".join(words).encode())) for length, words in by_length.items()]
    with transaction(db):
        db.execute("DELETE FROM search_spellings")
        db.executemany("INSERT INTO search_spellings VALUES (?,?)", packed)


def neighbours(db: sqlite3.Connection, word: str) -> list[str]:
    """Those that the fewest edits lead to: a letter added, dropped or changed, or two swapped."""
    if len(word) < SHORTEST or not _is_spelled(word):
        return []
    from rapidfuzz import process  # most queries have no need of it
    from rapidfuzz.distance import OSA

    for edits in (1, 2) if len(word) >= SHORTEST_FOR_TWO_EDITS else (1,):
        rows = db.execute(
            "SELECT words FROM search_spellings WHERE abs(length - ?) <= ?", (len(word), edits)
        )
        known = " ".join(unpack(words).decode() for (words,) in rows).split()
        if near := process.extract(
            word, known, scorer=OSA.distance, score_cutoff=edits, limit=None
        ):
            return [each for each, _, _ in near]
    return []


def _is_spelled(word: str) -> bool:
    """A number that is one digit off is another number."""
    return len(word) <= LONGEST and not (any(map(str.isdigit, word)) or is_unspaced(word))
