"""The runs in a crawl file: which one a command continues, and which ones are kept."""

import json
import sqlite3
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from pagecrawl.config import Config
from pagecrawl.errors import UsageError

# The settings that decide which URLs belong to a run.
_SCOPE_SETTINGS = ("scope", "include", "exclude", "no_query")


class StoredRun(NamedTuple):
    id: int
    state: str  # running (also after kill -9), interrupted, limit or finished
    started_at: float
    seconds: float
    seeds: list[str]
    settings: dict[str, Any]

    @property
    def ended(self) -> bool:
        return self.state in ("finished", "limit")


def list_runs(db: sqlite3.Connection) -> list[StoredRun]:
    """Oldest first."""
    rows = db.execute("SELECT id, state, started_at, seconds, seeds, settings FROM runs ORDER BY 1")
    return [
        StoredRun(number, state, started_at, seconds, json.loads(seeds), json.loads(settings))
        for number, state, started_at, seconds, seeds, settings in rows
    ]


def begin_run(db: sqlite3.Connection, seeds: Sequence[str], config: Config) -> bool:
    """Make the run that this command works on the file's last. True if it is an earlier one."""
    settings = json.dumps(config.public_settings())
    last = next(reversed(list_runs(db)), None)
    if last and not last.ended and config.restart:
        _drop(db, [last.id])
    elif last and (config.resume or not last.ended):
        _check_same_crawl(last, seeds, json.loads(settings))
        db.execute(
            "UPDATE runs SET state = 'running', settings = ? WHERE id = ?", (settings, last.id)
        )
        return True
    db.execute(
        "INSERT INTO runs (state, started_at, seeds, settings) VALUES ('running', ?, ?, ?)",
        (time.time(), json.dumps(seeds), settings),
    )
    return False


def drop_old_runs(db: sqlite3.Connection, keep: int) -> None:
    """Keep the last runs, but let no outage and no short trial push out a whole crawl."""
    runs = list_runs(db)
    useful = [run for run in runs if _has_pages(db, run.id)]
    finished = [run for run in useful if run.state == "finished"]
    kept = {run.id for run in (runs[-1], *useful[-keep:], *finished[-1:])}
    _drop(db, [run.id for run in runs if run.id not in kept])


def _has_pages(db: sqlite3.Connection, run: int) -> bool:
    query = "SELECT 1 FROM urls WHERE run = ? AND state = 'page' LIMIT 1"
    return db.execute(query, (run,)).fetchone() is not None


def _drop(db: sqlite3.Connection, runs: list[int]) -> None:
    for run in runs:
        for table in ("urls", "responses", "checks"):
            db.execute(f"DELETE FROM {table} WHERE run = ?", (run,))
        db.execute("DELETE FROM runs WHERE id = ?", (run,))
    if runs:
        db.execute(
            "DELETE FROM bodies WHERE sha256 IN"
            " (SELECT sha256 FROM bodies EXCEPT SELECT sha256 FROM responses)"
        )


def _check_same_crawl(run: StoredRun, seeds: Sequence[str], settings: dict[str, Any]) -> None:
    differences = [
        f"--{name.replace('_', '-')} {json.dumps(run.settings[name])}"
        for name in _SCOPE_SETTINGS
        if run.settings[name] != settings[name]
    ]
    if set(run.seeds) != set(seeds):
        more = f" and {len(run.seeds) - 3} more" if len(run.seeds) > 3 else ""
        differences.insert(0, f"seeds {' '.join(run.seeds[:3])}{more}")
    if differences:
        anew = "leave out --resume for a new run" if run.ended else "add --restart to drop it"
        raise UsageError(
            f"the run to resume in this crawl file is a different crawl ({'; '.join(differences)}):"
            f" repeat its seeds and scope to resume it, {anew}, or choose another --db"
        )
