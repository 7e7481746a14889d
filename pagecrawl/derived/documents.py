"""The documents that have been parsed: adding those that are missing, and forgetting old ones."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pagecrawl.derived.parsing import Rows, parse_copies
from pagecrawl.derived.readables import Readable, readables_of
from pagecrawl.derived.schema import STAGES, Stage
from pagecrawl.derived.workspace import Workspace
from pagecrawl.model.records import Visit
from pagecrawl.pools.passes import size_of

BYTES_A_REFERENCE = 100
# A body that has more URLs than this is parsed again for the rest, to bound one job's result.
COPIES_A_JOB = 200

_Job = tuple[list[Readable], tuple[Stage, ...]]


def document_ids(db: sqlite3.Connection, stage: Stage) -> dict[tuple[str, str], int]:
    """Of those that have been through this stage, by URL and fingerprint."""
    rows = db.execute(
        "SELECT address.url, fingerprint, document.id FROM derived_documents AS document"
        " JOIN derived_urls AS address ON address.id = document.url"
        " WHERE stage >= ?",
        (STAGES.index(stage),),
    )
    return {(url, fingerprint): number for url, fingerprint, number in rows}


def packed_lines(db: sqlite3.Connection, document: int) -> bytes:
    [(packed,)] = db.execute("SELECT lines FROM derived_lines WHERE document = ?", (document,))
    return bytes(packed)


class Documents:
    """For use within an update, when no one else writes the tables."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._db = workspace.db
        self._ids = document_ids(self._db, "links")
        self.url_ids: dict[str, int] = dict(self._db.execute("SELECT url, id FROM derived_urls"))

    def id_of(self, readable: Readable) -> int:
        return self._ids[readable.url, readable.fingerprint]

    def add_missing(self, readables: Iterable[Readable]) -> None:
        wanted = STAGES[: STAGES.index(self._workspace.stage) + 1]
        reached = dict(self._db.execute("SELECT id, stage FROM derived_documents"))
        copies = defaultdict(list)
        for readable in readables:
            if missing := wanted[reached.get(self._ids.get(readable[:2]), -1) + 1 :]:
                copies[readable.fingerprint, missing].append(readable)
        jobs = [
            (group[start : start + COPIES_A_JOB], stages)
            for (_, stages), group in copies.items()
            for start in range(0, len(group), COPIES_A_JOB)
        ]
        if jobs:
            self._workspace.write(self._add, self._parse(jobs), _size)

    def forget_unused(self) -> None:
        """Delete the documents that no run has, and the URLs that nothing names."""
        reader = self._workspace.reader
        unused = set(self._ids.values())
        unused -= {number for (number,) in self._db.execute("SELECT document FROM derived_pages")}
        for run in reader.runs():
            if unused:
                unused -= {self._ids.get(readable[:2]) for readable in readables_of(reader, run)}
        if not unused:
            return
        self._workspace.write(self._remove, sorted(unused), lambda _: 100 * BYTES_A_REFERENCE)
        unnamed = self._db.execute(
            "SELECT id FROM derived_urls EXCEPT SELECT target FROM derived_references"
            " EXCEPT SELECT url FROM derived_documents"
        ).fetchall()
        self._workspace.execute_for_each("DELETE FROM derived_urls WHERE id = ?", unnamed)

    def _parse(self, jobs: list[_Job]) -> Iterator[tuple[Readable, Rows]]:
        loaded = ((self._load(copies), copies[0].rules, stages) for copies, stages in jobs)
        results = self._workspace.map("Reading", parse_copies, loaded, len(jobs))
        for parsed, (copies, _) in zip(results, jobs, strict=True):
            yield from zip(copies, parsed, strict=True)

    def _load(self, copies: list[Readable]) -> list[Visit]:
        """Their visits, which share one body."""
        reader = self._workspace.reader
        first, *others = [visit for each in copies if (visit := reader.visit(each.url, each.run))]
        first = reader.with_body(first)
        assert first.response
        return [first, *(visit._replace(response=first.response) for visit in others)]

    def _add(self, batch: list[tuple[Readable, Rows]]) -> None:
        db, stage = self._db, STAGES.index(self._workspace.stage)
        for (url, fingerprint, *_), tables in batch:
            row = self._ids.get((url, fingerprint)), self._url_id(url), fingerprint, stage
            document = db.execute("REPLACE INTO derived_documents VALUES (?,?,?,?)", row).lastrowid
            assert document
            self._ids[url, fingerprint] = document
            for table, rows in tables.items():
                if table == "references":
                    rows = [(each[0], self._url_id(each[1]), *each[2:]) for each in rows]
                if rows:
                    values = f"{document}" + ",?" * len(rows[0])
                    db.executemany(f"INSERT INTO derived_{table} VALUES ({values})", rows)

    def _remove(self, documents: list[int]) -> None:
        rows = [(document,) for document in documents]
        self._db.executemany("DELETE FROM derived_documents WHERE id = ?", rows)
        for table in ("texts", "lines", "facts", "references", "anchors"):
            self._db.executemany(f"DELETE FROM derived_{table} WHERE document = ?", rows)

    def _url_id(self, url: str) -> int:
        if not (number := self.url_ids.get(url)):
            number = self._db.execute("INSERT INTO derived_urls (url) VALUES (?)", (url,)).lastrowid
            assert number
            self.url_ids[url] = number
        return number


def _size(parsed: tuple[Readable, Rows]) -> int:
    _, rows = parsed
    return size_of(rows.get("lines")) + BYTES_A_REFERENCE * len(rows.get("references", ()))
