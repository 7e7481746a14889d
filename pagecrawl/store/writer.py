"""Writing a run to its crawl file, in batches that each leave the file whole."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from pagecrawl.model import spool
from pagecrawl.model.config import Config
from pagecrawl.model.errors import CrawlFileError
from pagecrawl.model.recorder import HISTORY_NOTE, Recorder
from pagecrawl.model.records import KnownUrl, Response, Visit
from pagecrawl.model.summary import RunWarning, Tally
from pagecrawl.store import schema
from pagecrawl.store.committer import Committer
from pagecrawl.store.database import explained, fit_log_to_file, open_for_crawl, transaction
from pagecrawl.store.history import History
from pagecrawl.store.lock import crawl_lock
from pagecrawl.store.past import StoredPast
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import begin_run, drop_runs, list_runs

LATEST_PAGES = 20

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class CrawlWriter(Recorder):
    """The recorder of a run that has a file."""

    keeps_anything = True
    past: StoredPast

    def __init__(self, path: str, seeds: Sequence[str], config: Config) -> None:
        _check_place(path)
        self._path = path
        self._keep_runs = config.keep_runs
        with ExitStack() as stack, explained(path):
            stack.enter_context(crawl_lock(path))
            stack.enter_context(spool.spool_folder(path, bool(config.files or config.assets)))
            self._db = stack.enter_context(closing(open_for_crawl(path)))
            with transaction(self._db):
                schema.upgrade(self._db)
                runs_before = list_runs(self._db)
                self.resumed = begin_run(self._db, seeds, config)
            self.settings_before = runs_before[-1].settings if self.resumed else {}
            self._reader = CrawlReader(path, "last", self._db)
            self.past = StoredPast(self._reader, self._wait)
            (self._last_response,) = next(self._reader.rows("SELECT max(id) FROM responses"))
            self._resources = stack.pop_all()
        self._committer = Committer(self._db)
        self._run = self.run_number = self._reader.run.id
        self.seconds_before = self._reader.run.seconds
        self._urls: dict[str, tuple[Any, ...]] = {}
        self._responses: list[tuple[Any, ...]] = []
        self._bodies: dict[bytes | None, bytes] = {}
        self._renderings: list[tuple[Any, ...]] = []
        self._moves: list[tuple[Any, ...]] = []
        self._notes: dict[str, bytes] = {}
        self._warnings: list[RunWarning] | None = None  # None if they are as in the file

    def record(self, visit: Visit) -> None:
        url, state, depth, referrer, kind, reason, message, response, location, noindex = visit
        answer = self._add_response(response) if response else None
        self._urls[url] = (
            *(self._run, url, state, depth, referrer, kind),
            *(reason, message, answer, location, int(noindex)),
        )

    def move(self, url: str, depth: int, referrer: str | None) -> None:
        self._moves.append((depth, referrer, self._run, url))

    def warn(self, warnings: Sequence[RunWarning]) -> None:
        self._warnings = list(warnings)

    def note(self, key: str, value: bytes) -> None:
        self._notes[key] = value

    def notes(self, prefix: str) -> Iterator[tuple[str, bytes]]:
        self._wait()
        query = "SELECT key, value FROM notes WHERE run = ? AND key BETWEEN ? AND ?"
        stored = dict(self._reader.rows(query, self._run, prefix, prefix + "\U0010ffff"))
        stored.update(note for note in self._notes.items() if note[0].startswith(prefix))
        return iter(sorted(stored.items()))

    def add_body(self, response: Response) -> None:
        """Store the body that a response brings, if it does. `record` does this by itself."""
        if response.packed is not None:
            self._bodies[response.sha256] = response.packed
        elif response.spool and response.sha256:
            with self._transaction():  # so that a body is never there in part
                if not self._reader.has_body(response.sha256):
                    for number, packed in enumerate(spool.packed_parts(response.spool)):
                        row = response.sha256, number, packed
                        self._db.execute("INSERT INTO body_parts VALUES (?,?,?)", row)
            spool.discard(response.spool)

    def mark_imported(self, file: str) -> None:
        """The run's answers come from this archive, and not from a crawl."""
        with self._transaction():
            self._db.execute("INSERT INTO imports VALUES (?,?)", (self._run, file))

    def commit(self, seconds: float, wait: bool = True, state: str = "running") -> None:
        db, run = self._db, self._run
        with self._transaction():
            db.executemany("INSERT OR IGNORE INTO bodies VALUES (NULL,?,?)", self._bodies.items())
            db.executemany("REPLACE INTO responses VALUES (?,?,?,?,?,?,?,?,?,?,?)", self._responses)
            db.executemany("REPLACE INTO renderings VALUES (?,?,?,?)", self._renderings)
            db.executemany("REPLACE INTO urls VALUES (?,?,?,?,?,?,?,?,?,?,?)", self._urls.values())
            db.executemany(
                "UPDATE urls SET depth = ?1, referrer = ?2"
                " WHERE run = ?3 AND url = ?4 AND depth > ?1",
                self._moves,
            )
            notes = ((run, key, value) for key, value in self._notes.items())
            db.executemany("REPLACE INTO notes VALUES (?,?,?)", notes)
            if self._warnings is not None:
                db.execute("DELETE FROM warnings WHERE run = ?", (run,))
                warnings = ((run, each["code"], each["message"]) for each in self._warnings)
                db.executemany("INSERT INTO warnings VALUES (?,?,?)", warnings)
            fit_log_to_file(db)
            db.execute("UPDATE runs SET state = ?, seconds = ? WHERE id = ?", (state, seconds, run))
        for buffer in (self._urls, self._responses, self._renderings, self._bodies, self._moves):
            buffer.clear()
        self._notes.clear()
        self._warnings = None
        if wait:
            self._wait()
        else:
            self._committer.commit_meanwhile()

    def close(self, seconds: float, state: str) -> None:
        with self._resources:
            self.commit(seconds, state=state)
            if state != "interrupted":
                with explained(self._path), transaction(self._db):
                    history = History(self._db)
                    history.record_endings()
                    drop_runs(self._db, history.expendable(self._keep_runs))

    def tally(self) -> Tally:
        return self._reader.tally()

    def known_urls(self) -> Iterator[KnownUrl]:
        return self._reader.rows(
            "SELECT url, state, depth, referrer, kind, reason, location, CASE reason WHEN 'http'"
            " THEN (SELECT status FROM responses WHERE id = response) END FROM urls WHERE run = ?",
            self._run,
        )

    def stored(self, url: str, with_body: bool = True) -> Visit | None:
        self._wait()
        visit = self._reader.visit(url)
        return self._reader.with_body(visit) if visit and with_body else visit

    def pages(self, prefix: str, sizes: range | None = None) -> Iterator[Visit]:
        runs, clause = (
            [self._run, *self.past.run_ids],
            f"ORDER BY response DESC LIMIT {LATEST_PAGES}",
        )
        if sizes is not None:
            runs, clause = [self._run], f"AND size BETWEEN {sizes[0]:d} AND {sizes[-1]:d}"
        query = (
            "SELECT url FROM urls JOIN responses ON responses.id = response"
            f" WHERE urls.run = ? AND url BETWEEN ? AND ? AND state = 'page' {clause}"
        )
        for run in runs:
            self._wait()
            for (url,) in list(self._reader.rows(query, run, prefix, prefix + "\U0010ffff")):
                is_outdated = run == self._run and url in self._urls
                if not is_outdated and (visit := self._reader.visit(url, run)):
                    yield self._reader.with_body(visit)

    def inherit(self, everything: bool) -> bool:
        if "carried" in (notes := dict([*self.notes("carried"), *self.notes("asker")])):
            return True
        with self._transaction():
            past = self.past
            past.copy_notes(HISTORY_NOTE + "*")
            if past.differences or not (everything and past.was_asked_as(notes["asker"])):
                return False
            if not past.carry_over():
                return False
            (self._last_response,) = next(self._reader.rows("SELECT max(id) FROM responses"))
        self.note("carried", b"")
        self.commit(self.seconds_before)
        return True

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with explained(self._path), self._committer.transaction():
            yield

    def _wait(self) -> None:
        with explained(self._path):
            self._committer.wait()

    def _add_response(self, response: Response) -> int:
        response = response.without_cookie_values()
        status, headers, content_type, encoding, _, *facts = response[:10]
        self.add_body(response)
        self._last_response = number = (self._last_response or 0) + 1
        self._responses.append(
            (number, self._run, status, _to_json(headers), content_type, encoding, *facts)
        )
        if rendering := response.rendering:
            if rendering.packed is not None:
                self._bodies[rendering.sha256] = rendering.packed
            self._renderings.append((number, rendering.sha256, rendering.size, rendering.settled))
        return number


def _check_place(path: str) -> None:
    folder = os.path.dirname(path) or "."
    if os.path.isdir(path):
        raise CrawlFileError(f"{path} is a folder, not a crawl file")
    if not os.path.isdir(folder):
        raise CrawlFileError(f"{path} cannot be created: the folder {folder} does not exist")
