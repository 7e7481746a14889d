"""The runs in a crawl file: listing, beginning, resuming and deleting them."""

import json
import sqlite3
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from pagecrawl.model.config import Config, options_for
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Use, flag
from pagecrawl.store.schema import TABLES_WITH_RUN


class StoredRun(NamedTuple):
    id: int
    state: str  # running (also after kill -9), interrupted, limit or finished
    started_at: float
    seconds: float
    seeds: list[str]
    settings: dict[str, Any]  # an option that is newer than the run has its default

    @property
    def ended(self) -> bool:
        return self.state in ("finished", "limit")


def list_runs(db: sqlite3.Connection) -> list[StoredRun]:
    """Oldest first."""
    rows = db.execute("SELECT id, state, started_at, seconds, seeds, settings FROM runs ORDER BY 1")
    defaults = json.loads(json.dumps(Config().public_settings()))
    return [
        StoredRun(
            number, state, started_at, seconds, json.loads(seeds), defaults | json.loads(settings)
        )
        for number, state, started_at, seconds, seeds, settings in rows
    ]


def begin_run(db: sqlite3.Connection, seeds: Sequence[str], config: Config) -> bool:
    """Make the run that this command works on the file's last. True if it is an earlier one."""
    # By name only, for `update` to ask for. Without a cache or a cluster the result is the same.
    secrets = [name for name in options_for(Use.SECRET) if name not in ("cache", "broker")]
    given = {"secrets": list(filter(config.is_set, secrets))}
    settings = json.dumps(config.public_settings() | given)
    last = next(reversed(list_runs(db)), None)
    # An import has nothing pending, so a resumed one would pass for a whole crawl.
    is_import = last and db.execute("SELECT 1 FROM imports WHERE run = ?", (last.id,)).fetchone()
    if last and not last.ended and (config.restart or is_import):
        drop_runs(db, [last.id])
    elif last and not is_import and (config.resume or not last.ended):
        _check_same_crawl(last, seeds, json.loads(settings))
        db.execute(
            "UPDATE runs SET state = 'running', settings = ? WHERE id = ?", (settings, last.id)
        )
        db.execute("DELETE FROM endings WHERE run = ?", (last.id,))
        return True
    db.execute(
        "INSERT INTO runs (state, started_at, seeds, settings) VALUES ('running', ?, ?, ?)",
        (time.time(), json.dumps(seeds), settings),
    )
    return False


def drop_runs(db: sqlite3.Connection, runs: Sequence[int]) -> None:
    """Delete runs, and the bodies that no other run has."""
    if not runs:
        return
    for run in runs:
        db.execute(
            "DELETE FROM renderings WHERE (SELECT run FROM responses WHERE id = response) = ?",
            (run,),
        )
        for table in TABLES_WITH_RUN:
            db.execute(f"DELETE FROM {table} WHERE run = ?", (run,))
        db.execute("DELETE FROM runs WHERE id = ?", (run,))
    for table in ("bodies", "body_parts"):
        db.execute(
            f"DELETE FROM {table} WHERE sha256 IN (SELECT sha256 FROM {table}"
            " EXCEPT SELECT sha256 FROM responses EXCEPT SELECT sha256 FROM renderings)"
        )


def differences(run: StoredRun, seeds: Sequence[str], settings: dict[str, Any]) -> list[str]:
    """What makes the run another crawl, as its command had it."""
    found = [
        f"{flag(name)} {json.dumps(run.settings[name])}"
        for name in options_for(Use.IDENTITY)
        if run.settings[name] != settings[name]
    ]
    if set(run.seeds) != set(seeds):
        more = f" and {len(run.seeds) - 3} more" if len(run.seeds) > 3 else ""
        found.insert(0, f"seeds {' '.join(run.seeds[:3])}{more}")
    return found


def _check_same_crawl(run: StoredRun, seeds: Sequence[str], settings: dict[str, Any]) -> None:
    if found := differences(run, seeds, settings):
        anew = "leave out --resume for a new run" if run.ended else "add --restart to drop it"
        raise UsageError(
            f"the run to resume in this crawl file is a different crawl ({'; '.join(found)}):"
            f" repeat its seeds and scope to resume it, {anew}, or choose another --db"
        )
