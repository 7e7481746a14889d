"""The changes that --on-change has yet to take. They are notes of no run, and so outlast all."""

import json
from collections.abc import Callable
from contextlib import closing
from typing import Any

from pagecrawl.store.database import explained, open_existing


class Outbox:
    def __init__(self, path: str) -> None:
        self._path = path

    def begin_round(self) -> None:
        ended = "SELECT coalesce(max(id), 0) FROM runs WHERE state IN ('finished', 'limit')"
        self._execute(f"REPLACE INTO notes VALUES (0, 'round after', ({ended}))")

    def lacks_a_round(self) -> bool:
        """Whether a command was killed between the end of its run and `end_round`."""
        query = (
            "SELECT 1 FROM notes, runs WHERE run = 0 AND key = 'round after' AND id > value"
            " AND id = (SELECT max(id) FROM runs) AND state IN ('finished', 'limit')"
        )
        return bool(self._execute(query))

    def end_round(self, changes: dict[str, Any]) -> None:
        if any(map(changes.get, ("added", "changed", "gone"))):
            message = json.dumps(changes).encode() + b"\n"
            self._execute("REPLACE INTO notes SELECT 0, 'owed ' || max(id), ? FROM runs", message)
        self._remove("round after")

    def deliver(self, send: Callable[[bytes], bool]) -> bool:
        """Oldest first. False once one fails."""
        query = "SELECT key, value FROM notes WHERE run = 0 AND key GLOB 'owed *'"
        for key, message in self._execute(query + " ORDER BY length(key), key"):
            if not send(message):
                return False
            self._remove(key)
        return True

    def _remove(self, key: str) -> None:
        self._execute("DELETE FROM notes WHERE run = 0 AND key = ?", key)

    def _execute(self, statement: str, *parameters: object) -> list[Any]:
        with explained(self._path), closing(open_existing(self._path)) as db:
            return db.execute(statement, parameters).fetchall()
