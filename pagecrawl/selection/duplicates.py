"""Leaving out the pages whose text has been exported already."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import sha256
from typing import TypeVar

from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner

Value = TypeVar("Value")


def text_digest(page: Page, cleaner: Cleaner) -> bytes:
    """Pages with no text, such as two of a gallery, are alike only if their bodies are."""
    text = " ".join(cleaner.read(page).text.split())
    return sha256(text.encode() or page.body or page.url.encode()).digest()


def first_of_each(pairs: Iterable[tuple[bytes, Value]]) -> Iterator[Value]:
    """The values whose digest is new."""
    # A database with no name is a temporary file, so memory does not grow with the crawl.
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID")
        for digest, value in pairs:
            if db.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest,)).rowcount:
                yield value
