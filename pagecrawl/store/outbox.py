"""The changes that --on-change has yet to take. They are notes of no run, and so outlast all."""

from contextlib import closing
from typing import Any

from pagecrawl.store.database import explained, open_existing, transaction


class Outbox:
    def __init__(self, path: str) -> None:
        self._path = path

    def add(self, message: bytes) -> None:
        self._execute("REPLACE INTO notes SELECT 0, 'owed ' || max(id), ? FROM runs", message)

    def messages(self) -> list[tuple[str, bytes]]:
        """With their keys, oldest first."""
        return self._execute(
            "SELECT key, value FROM notes WHERE run = 0 AND key GLOB 'owed *'"
            " ORDER BY length(key), key"
        )

    def remove(self, key: str) -> None:
        self._execute("DELETE FROM notes WHERE run = 0 AND key = ?", key)

    def _execute(self, statement: str, *parameters: object) -> list[Any]:
        with explained(self._path), closing(open_existing(self._path)) as db, transaction(db):
            return db.execute(statement, parameters).fetchall()
