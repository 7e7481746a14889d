"""A run's links, by their targets."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from pagecrawl.content.references import spellings
from pagecrawl.derived.schema import Stage
from pagecrawl.derived.update import current_tables
from pagecrawl.store import listings
from pagecrawl.store.reader import CrawlReader

_REFERENCES = "derived_pages CROSS JOIN derived_references USING (document)"


class Referrer(NamedTuple):
    url: str | None  # None for a seed, to which no page need link
    text: str
    count: int  # type: ignore[assignment]


@contextmanager
def open_links(
    reader: CrawlReader, processes: int | None = None, progress: bool = False, stage: Stage = "text"
) -> Iterator["LinkIndex"]:
    with current_tables(reader, processes, progress, stage) as db:
        yield LinkIndex(reader, db)


class LinkIndex:
    def __init__(self, reader: CrawlReader, db: sqlite3.Connection) -> None:
        self.db = db
        self._ids = self._target_ids(valid=True)
        self._invalid_ids = self._target_ids(valid=False)
        # A dead seed or sitemap entry counts though no page links to it. So does any failure that
        # the crawl met on a page, whatever named it there.
        self._other_referrers: dict[str, str | None] = dict(listings.sitemap_entries(reader))
        self.add_references((seed, None) for seed in reader.run.seeds)
        self.add_references(listings.failures_found_on_pages(reader))

    def targets(self) -> list[str]:
        """The distinct URLs that are linked, in order."""
        return sorted(self._ids.keys() | self._other_referrers.keys())

    def add_references(self, references: Iterable[tuple[str, str | None]]) -> None:
        """URLs that no stored document names, each with the file that does, if any."""
        for url, source in references:
            if url not in self._ids:
                self._other_referrers.setdefault(url, source)

    def linked_for_loading(self) -> set[str]:
        """The targets of <link> tags that a browser loads: style sheets, manifests and icons."""
        query = "SELECT DISTINCT target FROM derived_links WHERE tag = 'link' AND NOT navigates"
        return {url for (url,) in self.db.execute(query)}

    def invalid_hrefs(self) -> list[str]:
        return sorted(self._invalid_ids)

    def marked_as_actions(self) -> set[str]:
        """The URLs that any link asks about first, or that all links send another method to."""
        query = (
            f"SELECT url FROM derived_urls WHERE id IN (SELECT target FROM {_REFERENCES}"
            " GROUP BY target HAVING max(action) = 2 OR min(action) = 1)"
        )
        return {url for (url,) in self.db.execute(query)}

    def doubtful_anchors(self, target: str) -> list[str]:
        """The anchors that links want at a URL, less those plainly found in its own page."""
        return self._doubtful_anchors.get(self._ids.get(target, 0), [])

    def has_anchor(self, url: str, anchor: str) -> bool:
        query = "SELECT 1 FROM derived_anchors WHERE document = ? AND name IN (?, ?)"
        found = self.db.execute(query, (self._documents.get(url), *spellings(anchor)))
        return bool(found.fetchall())

    def gather_referrers(self, targets: Iterable[str]) -> None:
        """Make `referrers` answer for these. One scan costs less than an index on every link."""
        db, ids = self.db, json.dumps(list(map(self._id_of, targets)))
        db.execute("DROP TABLE IF EXISTS temp.gathered")
        db.execute(
            "CREATE TEMP TABLE gathered AS SELECT target, anchor, text, count, position,"
            " (SELECT url FROM derived_urls WHERE id = derived_pages.id) AS source"
            f" FROM {_REFERENCES} WHERE NOT stands_in"
            " AND target IN (SELECT value FROM json_each(?))",
            (ids,),
        )
        db.execute("CREATE INDEX temp.gathered_by_target ON gathered (target, anchor)")

    def referrers(self, target: str, anchor: str | None) -> Iterator[Referrer]:
        """Each page that links to the target: to this anchor, or with None to any or none."""
        # With min(), SQLite takes the text from that very row: the first link that has one.
        rows = self.db.execute(
            "SELECT source, text, sum(count), min(position + (text = '') * 1e9) FROM gathered"
            f" WHERE target = ? AND {'anchor = ?' if anchor else '? IS NULL'}"
            " GROUP BY source ORDER BY source",
            (self._id_of(target), anchor),
        )
        yield from (Referrer(*row[:3]) for row in rows)
        if not anchor and target in self._other_referrers:
            yield Referrer(self._other_referrers[target], "", 1)

    def _id_of(self, target: str) -> int | None:
        return self._ids.get(target) or self._invalid_ids.get(target)

    def _target_ids(self, valid: bool) -> dict[str, int]:
        query = (
            "SELECT url, id FROM derived_urls WHERE id IN"
            f" (SELECT target FROM {_REFERENCES} WHERE NOT stands_in AND valid = ?)"
        )
        return dict(self.db.execute(query, (valid,)))

    @cached_property
    def _documents(self) -> dict[str, int]:
        query = "SELECT url, document FROM derived_pages JOIN derived_urls USING (id)"
        return dict(self.db.execute(query))

    @cached_property
    def _doubtful_anchors(self) -> dict[int, list[str]]:
        anchors = defaultdict(list)
        for target, anchor in self.db.execute(
            f"""SELECT DISTINCT target, anchor FROM {_REFERENCES}
            WHERE NOT stands_in AND anchor > '' AND NOT EXISTS (
                SELECT 1 FROM derived_pages AS page CROSS JOIN derived_anchors USING (document)
                WHERE page.id = target AND name = anchor AND NOT page.stands_in
            ) ORDER BY 1, 2"""
        ):
            anchors[target].append(anchor)
        return anchors
