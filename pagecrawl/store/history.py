"""How a file's runs turned out: which is whole, which to compare with, and which to keep."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagecrawl.model.reasons import is_transient
from pagecrawl.store.runs import StoredRun, list_runs

NEARLY_ALL = 0.9  # of the pages of the fullest run
# A site that answers every request with a maintenance page gives a complete run, but a tiny one.
COLLAPSE_FACTOR = 10


class Ending(NamedTuple):
    pages: int  # stored files too
    complete: bool


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._runs: list[StoredRun] = list_runs(db)
        self._endings = {
            run: Ending(pages, bool(complete))
            for run, pages, complete in db.execute("SELECT run, pages, complete FROM endings")
        }

    def ending(self, run: StoredRun) -> Ending:
        """As recorded; counted for a run that has not ended, or is of format 1."""
        if run.id not in self._endings:
            [(pages,)] = self._db.execute(
                "SELECT count(*) FROM urls WHERE run = ? AND state IN ('page', 'file')", (run.id,)
            )
            complete = run.state == "finished" and next(self._unanswered(run), None) is None
            self._endings[run.id] = Ending(pages, complete)
        return self._endings[run.id]

    def record_endings(self) -> None:
        rows = [(run.id, *self.ending(run)) for run in self._runs if run.ended]
        self._db.executemany("INSERT OR IGNORE INTO endings VALUES (?,?,?)", rows)

    def last_with_pages(self) -> StoredRun | None:
        return next((run for run in reversed(self._runs) if self.ending(run).pages), None)

    def last_whole(self) -> StoredRun | None:
        """The last run that is complete and has pages."""
        return next((run for run in reversed(self._runs) if self._is_whole(run)), None)

    def baseline(self, run: StoredRun) -> StoredRun | None:
        """The earlier run to compare `run` with: the last whole one, or a later one as good.

        A run is as good if it lacks only what `run` lacks too, such as a page that always fails.
        """
        earlier = [each for each in self._with_pages() if each.id < run.id]
        candidates = self._fullest_since_whole(earlier)
        for each in candidates[::-1]:
            if self._is_whole(each) or not self._has_any(run, self._unanswered(each)):
                return each
        return candidates[-1] if candidates else None

    def since_last_whole(self, run: StoredRun) -> list[StoredRun]:
        """The earlier runs from the same seeds, latest first, back to one that is whole."""
        found = []
        for each in reversed(self._runs):
            if each.id < run.id and set(each.seeds) == set(run.seeds):
                found.append(each)
                if self._is_whole(each):
                    break
        return found

    def expendable(self, keep: int) -> list[int]:
        """The ids of the runs that may go when the last `keep` runs with pages are wanted."""
        useful = self._with_pages()
        kept = [self._runs[-1], self.last_whole(), *useful[-keep:]]
        kept += self._fullest_since_whole(useful)[-1:]
        kept += [run for run in useful if run.state == "finished"][-1:]
        kept.append(self._before_collapse(useful))
        if keep > 1 and useful:
            kept.append(self.baseline(useful[-1]))
        kept += self._last_copies([run for run in kept if run])
        return [run.id for run in self._runs if run not in kept]

    def _last_copies(self, kept: Sequence[StoredRun]) -> Iterator[StoredRun]:
        """The runs that alone hold pages which the last run lacks for a transient fault."""
        lacking = set(self._unanswered(self._runs[-1], "failed"))
        for run in (*kept, *self.since_last_whole(self._runs[-1])):
            if held := {url for url in lacking if self._has_any(run, iter([url]))}:
                lacking -= held
                yield run

    def _with_pages(self) -> list[StoredRun]:
        return [run for run in self._runs if self.ending(run).pages]

    def _is_whole(self, run: StoredRun) -> bool:
        pages, complete = self.ending(run)
        return complete and pages > 0

    def _fullest_since_whole(self, runs: Sequence[StoredRun]) -> list[StoredRun]:
        """The last whole run, and those after it that have nearly as many pages as any."""
        start = max((place for place, run in enumerate(runs) if self._is_whole(run)), default=0)
        most = max((self.ending(run).pages for run in runs[start:]), default=0)
        return [
            run
            for run in runs[start:]
            if self._is_whole(run) or self.ending(run).pages >= NEARLY_ALL * most
        ]

    def _before_collapse(self, runs: Sequence[StoredRun]) -> StoredRun | None:
        """The last run of these seeds, if any, beside which all later ones are tiny."""
        most_since = 0
        for run in runs[::-1]:
            if set(run.seeds) == set(runs[-1].seeds):
                pages = self.ending(run).pages
                if most_since and pages > COLLAPSE_FACTOR * most_since:
                    return run
                most_since = max(most_since, pages)
        return None

    def _unanswered(self, run: StoredRun, state: str = "pending") -> Iterator[str]:
        """The URLs that a resumed run would ask for: those in `state`, and transient faults."""
        rows = self._db.execute(
            "SELECT url, state, reason, (SELECT status FROM responses WHERE id = response)"
            " FROM urls WHERE run = ? AND state IN (?, 'failed')",
            (run.id, state),
        )
        return (url for url, state, *why in rows if state == "pending" or is_transient(*why))

    def _has_any(self, run: StoredRun, urls: Iterator[str]) -> bool:
        query = "SELECT 1 FROM urls WHERE run = ? AND url = ? AND state IN ('page', 'file')"
        return any(self._db.execute(query, (run.id, url)).fetchone() for url in urls)
