"""Stored bodies: one row for most, and a row for each part of a very large one."""

import sqlite3
from collections.abc import Iterable, Iterator

from pagecrawl.model.bodies import pack, unpack


def write_in_parts(db: sqlite3.Connection, sha256: bytes, packed_parts: Iterable[bytes]) -> None:
    """Within the caller's transaction, so that a body is never there in part."""
    if not is_stored(db, sha256):
        for number, packed in enumerate(packed_parts):
            db.execute("INSERT INTO body_parts VALUES (?,?,?)", (sha256, number, packed))


def is_stored(db: sqlite3.Connection, sha256: bytes) -> bool:
    query = (
        "SELECT 1 FROM bodies WHERE sha256 = :hash"
        " UNION ALL SELECT 1 FROM body_parts WHERE sha256 = :hash LIMIT 1"
    )
    return db.execute(query, {"hash": sha256}).fetchone() is not None


def read_packed(db: sqlite3.Connection, sha256: bytes) -> bytes | None:
    """The whole body as one frame, however large it is."""
    if (packed := _single_frame(db, sha256)) is not None:
        return packed
    return pack(b"".join(read_pieces(db, sha256))) if is_stored(db, sha256) else None


def read_pieces(db: sqlite3.Connection, sha256: bytes) -> Iterator[bytes]:
    if (packed := _single_frame(db, sha256)) is not None:
        yield unpack(packed)
        return
    query = "SELECT zstd FROM body_parts WHERE sha256 = ? ORDER BY part"
    for (packed,) in db.execute(query, (sha256,)):
        yield unpack(packed)


def _single_frame(db: sqlite3.Connection, sha256: bytes) -> bytes | None:
    row = db.execute("SELECT zstd FROM bodies WHERE sha256 = ?", (sha256,)).fetchone()
    return row[0] if row else None
