"""The documents that have been parsed: adding those that are missing, and forgetting old ones."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pagecrawl.content.lines import Line
from pagecrawl.derived.parsing import Links, Parsed, parse_copies
from pagecrawl.derived.readables import Readable, readables_of
from pagecrawl.derived.schema import STAGES, Stage
from pagecrawl.derived.workspace import Workspace
from pagecrawl.model.bodies import unpack
from pagecrawl.model.records import Visit
from pagecrawl.pools.passes import map_on_pool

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


def unpack_lines(packed: bytes) -> list[Line]:
    return list(map(Line._make, json.loads(unpack(packed))))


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

    def _parse(self, jobs: list[_Job]) -> Iterator[tuple[Readable, Parsed]]:
        results = map_on_pool(
            parse_copies,
            ((self._load(copies), copies[0].rules, stages) for copies, stages in jobs),
            processes=self._workspace.processes,
            progress=self._workspace.label("Reading"),
            total=len(jobs),
        )
        for parsed, (copies, _) in zip(results, jobs, strict=True):
            yield from zip(copies, parsed, strict=True)

    def _load(self, copies: list[Readable]) -> list[Visit]:
        """Their visits, which share one body."""
        reader = self._workspace.reader
        first, *others = [visit for each in copies if (visit := reader.visit(each.url, each.run))]
        first = reader.with_body(first)
        assert first.response
        return [first, *(visit._replace(response=first.response) for visit in others)]

    def _add(self, batch: list[tuple[Readable, Parsed]]) -> None:
        db, stage = self._db, STAGES.index(self._workspace.stage)
        for readable, (links, text, lines, facts) in batch:
            if links:
                self._add_links(readable, links)
            document = self.id_of(readable)
            for table, row in ("texts", text), ("lines", lines and (lines,)), ("facts", facts):
                if row:
                    values = "?" + ",?" * len(row)
                    db.execute(f"INSERT INTO derived_{table} VALUES ({values})", (document, *row))
            db.execute("UPDATE derived_documents SET stage = ? WHERE id = ?", (stage, document))

    def _add_links(self, readable: Readable, links: Links) -> None:
        db, url_id = self._db, self._url_id
        row = url_id(readable.url), readable.fingerprint
        document = db.execute("INSERT INTO derived_documents VALUES (NULL,?,?,0)", row).lastrowid
        assert document
        self._ids[readable.url, readable.fingerprint] = document
        db.executemany(
            "INSERT INTO derived_references VALUES (?,?,?,?,?,?,?,?,?,?)",
            [
                (
                    document,
                    position,
                    url_id(reference[0]),
                    *reference[1:],
                )
                for position, reference in enumerate(links.references)
            ],
        )
        anchors = [(document, name) for name in links.anchors]
        db.executemany("INSERT INTO derived_anchors VALUES (?,?)", anchors)
        actions = [(document, *action) for action in links.actions]
        db.executemany("INSERT INTO derived_actions VALUES (?,?,?)", actions)

    def _remove(self, documents: list[int]) -> None:
        rows = [(document,) for document in documents]
        self._db.executemany("DELETE FROM derived_documents WHERE id = ?", rows)
        for table in ("texts", "lines", "facts", "references", "anchors", "actions"):
            self._db.executemany(f"DELETE FROM derived_{table} WHERE document = ?", rows)

    def _url_id(self, url: str) -> int:
        if not (number := self.url_ids.get(url)):
            number = self._db.execute("INSERT INTO derived_urls (url) VALUES (?)", (url,)).lastrowid
            assert number
            self.url_ids[url] = number
        return number


def _size(row: tuple[Readable, Parsed]) -> int:
    _, parsed = row
    return len(parsed.lines) + BYTES_A_REFERENCE * len(
        parsed.links.references if parsed.links else ()
    )
