"""Leaving out the pages whose text, or nearly whose text, has been exported already."""

import heapq
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import sha256
from typing import NamedTuple, TypeVar
from zlib import crc32

from pagecrawl.content.lines import Line, digest_of, text_of, words_of_lines
from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner

Value = TypeVar("Value")

MIN_PROSE_WORDS = 50
MIN_SENTENCE_WORDS = 8
FEW_WORDS, FEW_WORDS_SHARE, MOST_WORDS = 3, 0.03, 12
# A text is compared with at most the product of these, so time grows in step with the pages.
KEYS_A_TEXT, TEXTS_A_KEY = 8, 4

_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|\w+")
_NUMBER = re.compile(r"[-−+$€£¥]?\d+[^\W\d]{0,3}")
_ASIDE = re.compile(r"[(\[（][^()]*[)\]）]")
_VALUE_TAGS = ("td", "th", "dt", "dd", "pre")


class Fingerprint(NamedTuple):
    digest: bytes  # equal for exact copies
    keys: tuple[bytes, ...] = ()  # near copies share some of these
    prose: str = ""  # a character for each word


def fingerprint_of(page: Page, cleaner: Cleaner) -> Fingerprint:
    """Pages with no text, such as two of a gallery, are alike only if their bodies are."""
    product = page.metadata["product"]
    lines = cleaner.kept_lines(page.url, cleaner.lines(page))
    digest = ascii(product).encode() + (
        digest_of(words_of_lines(lines)) or sha256(page.body or page.url.encode()).digest()
    )
    values, words = _NUMBER.findall(text_of(lines)), []
    for line in lines:
        found = _WORD.findall(line.text.casefold())
        if _is_value(line, len(found)):
            values.append(line.text)
        else:
            words += found
    if product or len(words) < MIN_PROSE_WORDS:
        return Fingerprint(digest)
    prose = "".join([chr(1 + crc32(word.encode()) % 0xD7FF) for word in words])
    shingles = {crc32(prose[start : start + 3].encode()) for start in range(len(prose) - 2)}
    group = sha256(ascii(values).encode()).digest()[:12]
    keys = tuple(group + each.to_bytes(4) for each in heapq.nsmallest(KEYS_A_TEXT, shingles))
    return Fingerprint(digest, keys, prose)


def first_of_each(pairs: Iterable[tuple[Fingerprint, Value]]) -> Iterator[Value]:
    """The values whose text is no copy of an earlier one's."""
    # A database with no name is a temporary file, so memory does not grow with the crawl.
    with closing(sqlite3.connect("")) as db:
        db.executescript(
            """CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE texts (id INTEGER PRIMARY KEY, prose TEXT);
            CREATE TABLE keys (key BLOB, id INTEGER, PRIMARY KEY (key, id)) WITHOUT ROWID"""
        )
        for (digest, keys, prose), value in pairs:
            is_new = db.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest,)).rowcount
            if is_new and not _has_near_copy(db, keys, prose):
                number = db.execute("INSERT INTO texts (prose) VALUES (?)", (prose,)).lastrowid
                db.executemany("INSERT INTO keys VALUES (?,?)", [(key, number) for key in keys])
                yield value


def _is_value(line: Line, word_count: int) -> bool:
    """Whether one other word in it may make the page another record."""
    if line.heading or line.tag in _VALUE_TAGS:
        return True
    return word_count < MIN_SENTENCE_WORDS and not _ASIDE.fullmatch(line.text)


def _has_near_copy(db: sqlite3.Connection, keys: Iterable[bytes], prose: str) -> bool:
    from rapidfuzz.distance import Levenshtein

    few = min(MOST_WORDS, max(FEW_WORDS, int(FEW_WORDS_SHARE * len(prose))))
    query = "SELECT prose FROM keys JOIN texts USING (id) WHERE key = ? ORDER BY id DESC LIMIT ?"
    others = {other for key in keys for (other,) in db.execute(query, (key, TEXTS_A_KEY))}
    return any(Levenshtein.distance(prose, other, score_cutoff=few) <= few for other in others)
