"""Extracted values from run to run: what has changed, and each page's history."""

import logging
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple

from pagecrawl.derived.changes import baseline_of
from pagecrawl.export.extract.things import Identity, Reading
from pagecrawl.export.rows import Row
from pagecrawl.model.records import Visit
from pagecrawl.selection.pruning import gone_among
from pagecrawl.selection.selection import Selection

Read = Callable[[Selection, Iterable[Visit]], Iterator[Reading]]

log = logging.getLogger(__name__)


class Watch(NamedTuple):
    reads: Callable[[Visit], bool]
    read: Read
    url_column: str
    has_items: bool  # whether a page may have several rows

    def changes(self, selection: Selection, since: int | None) -> Iterator[Row]:
        """A row for each value that is not what the page was last seen to have."""
        reader = selection.reader
        if (baseline := baseline_of(reader, since)) is None:
            log.warning("%s has no earlier run to compare with: crawl again", reader.path)
        # The run before the baseline knows the pages that were refused in it.
        first = baseline and (reader.history.baseline(baseline) or baseline)
        last = reader.run.id - 1 if since is None else since
        with closing(_Values(self)) as values:
            for run in reader.runs():
                if first and first.id <= run.id <= last:
                    values.advance(selection.at(run.id))
            urls = values.advance(selection)  # also without a baseline, to try the selectors
            for url, old, new in map(values.step, urls if baseline else ()):
                for item, was, now in _differing(old, new, self.has_items):
                    for field in was | now:
                        if was.get(field) != now.get(field):
                            pair = {"old": was.get(field), "new": now.get(field)}
                            yield {"url": url, "item": item, "field": field, **pair}

    def history(self, selection: Selection) -> Iterator[Row]:
        """Run by run, the rows that differ from the run before. One that is gone is empty."""
        with closing(_Values(self)) as values:
            for run in selection.reader.runs():
                if run.id > selection.reader.run.id:
                    break
                then = selection.at(run.id)
                for url, old, new in map(values.step, values.advance(then)):
                    visit = then.reader.visit(url)
                    time = visit.response.fetched_at if visit and visit.response else run.started_at
                    when = datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
                    head = {self.url_column: url, "run": run.id, "fetched_at": when}
                    for item, _, now in _differing(old, new, self.has_items):
                        yield {**now, **head, **({"item": item} if self.has_items else {})}


class _Values:
    """What each page was last seen to have. A page that a run could not read keeps its values."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._bodies: dict[str, object] = {}
        self._things: dict[str, Identity] = {}
        # A database with no name is a temporary file, which keeps long texts out of memory.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE pages (url TEXT PRIMARY KEY, old BLOB, new BLOB)")

    def close(self) -> None:
        self._db.close()

    def advance(self, selection: Selection) -> list[str]:
        """Take in a later run. Returns the URLs whose rows may differ; the others are not read."""
        bodies = {v.url: _body_of(v) for v in selection.visits() if self._watch.reads(v)}
        gone = gone_among(self._bodies, selection, bodies)
        urls = [url for url in bodies if bodies[url] != self._bodies.get(url)]
        things_before = dict(self._things)
        readings = self._watch.read(selection, filter(None, map(selection.reader.visit, urls)))
        for url, reading in zip(urls, readings, strict=True):
            self._store(url, reading)
        for url in gone:
            self._store(url, Reading([]))
            del self._bodies[url]
        self._bodies |= bodies
        return _without_aliases(sorted([*urls, *gone]), things_before, self._things)

    def step(self, url: str) -> tuple[str, list[Row], list[Row]]:
        """A page's rows before and after the latest run, without their URL and empty values."""
        [(old, new)] = self._db.execute("SELECT old, new FROM pages WHERE url = ?", (url,))
        return url, pickle.loads(old) if old else [], pickle.loads(new)

    def _store(self, url: str, reading: Reading) -> None:
        skipped = self._watch.url_column
        rows = [
            {name: row[name] for name in row if name != skipped and row[name] not in (None, [])}
            for row in reading.rows
        ]
        self._db.execute(
            "INSERT INTO pages VALUES (?, NULL, ?)"
            " ON CONFLICT (url) DO UPDATE SET old = new, new = excluded.new",
            (url, pickle.dumps(rows)),
        )
        self._things.pop(url, None)
        if reading.thing:
            self._things[url] = reading.thing


def _body_of(visit: Visit) -> object:
    response = visit.response
    assert response
    return (response.rendering or response).sha256, response.encoding


def _without_aliases(
    urls: list[str], before: Mapping[str, Identity], after: Mapping[str, Identity]
) -> list[str]:
    """A product or article counts under one URL, and is neither new nor gone if it only moved."""
    old, new = _best_urls(before), _best_urls(after)

    def counts(url: str) -> bool:
        if now := after.get(url):
            return new[now.digest] == url and (url in before or now.digest not in old)
        was = before.get(url)
        return was is None or (old[was.digest] == url and was.digest not in new)

    return list(filter(counts, urls))


def _best_urls(things: Mapping[str, Identity]) -> dict[bytes, str]:
    best_first = sorted(things.values(), key=lambda each: (-each.merit, each.url))
    return {each.digest: each.url for each in reversed(best_first)}


def _differing(
    old: list[Row], new: list[Row], has_items: bool
) -> Iterator[tuple[object, dict[str, object], dict[str, object]]]:
    """Each row's name, with what it was and is."""
    key = _key_of(old, new) if has_items else None
    before, after = (
        {row[key] if key else number: row for number, row in enumerate(rows, 1)}
        for rows in (old, new)
    )
    for item in after | before:
        if (was := dict(before.get(item, {}))) != (now := dict(after.get(item, {}))):
            yield item, was, now


def _key_of(old: Sequence[Row], new: Sequence[Row]) -> str | None:
    """The first field that names each row, so that one more row does not shift all the others."""
    names = list(dict.fromkeys(name for row in (*old, *new) for name in row))
    for name in names if len(names) > 1 else ():
        sides = [[row.get(name) for row in rows] for rows in (old, new)]
        if all(
            all(isinstance(value, str | int) for value in side) and len(set(side)) == len(side)
            for side in sides
        ):
            return name
    return None
