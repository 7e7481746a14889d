"""Every link and anchor of a run, in a temporary database that spills to disk."""

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from pagecrawl.content.page import Page
from pagecrawl.content.references import find_anchors, find_references
from pagecrawl.errors import PagecrawlError
from pagecrawl.pools.passes import map_on_pool
from pagecrawl.records import Link
from pagecrawl.reports.links.anchors import anchor_of, spellings
from pagecrawl.store.reader import CrawlReader

MAX_SHOWN_HREF = 200
_SELF_CONTAINED = ("data:", "javascript:", "about:", "blob:")

_CREATE = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -16000;
CREATE TABLE links (valid, target, anchor, source, text, count);
CREATE TABLE anchors (url, name, PRIMARY KEY (url, name)) WITHOUT ROWID;
"""
_LISTED_IN_SITEMAPS = """
SELECT listed.url, listed.referrer FROM urls AS listed
JOIN urls AS sitemap ON sitemap.run = listed.run AND sitemap.url = listed.referrer
WHERE listed.run = ? AND sitemap.kind = 'sitemap' AND sitemap.state = 'skipped'
AND listed.reason IS NOT 'invalid'
"""


class Source(NamedTuple):
    url: str | None  # None for a seed, to which no page need link
    text: str
    count: int  # type: ignore[assignment]


class _Scanned(NamedTuple):
    links: list[tuple[Any, ...]]
    anchors: list[tuple[str, str]]


class LinkIndex:
    def __init__(
        self, reader: CrawlReader, *, processes: int | None = None, progress: str | None = None
    ) -> None:
        self._db = sqlite3.connect("")
        try:
            self._db.executescript(_CREATE)
            total = reader.count("page")
            for scanned in map_on_pool(
                _scan, reader.pages(), processes=processes, progress=progress, total=total
            ):
                self._db.executemany("INSERT INTO links VALUES (?,?,?,?,?,?)", scanned.links)
                self._db.executemany("INSERT INTO anchors VALUES (?,?)", scanned.anchors)
            self._db.execute("CREATE INDEX by_target ON links (valid, target, anchor)")
            self._add_starting_points(reader)
        except sqlite3.OperationalError as error:
            self._db.close()
            raise PagecrawlError(f"cannot index the links in a temporary file: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._db.close()

    def targets(self, valid: bool = True) -> Iterator[str]:
        """The distinct URLs that are linked, in order; or the hrefs that are no URLs."""
        query = "SELECT DISTINCT target FROM links WHERE valid = ? ORDER BY 1"
        return (target for (target,) in self._db.execute(query, (valid,)))

    def anchors_wanted(self, target: str) -> list[str]:
        query = "SELECT DISTINCT anchor FROM links WHERE valid = 1 AND target = ? AND anchor > ''"
        return [anchor for (anchor,) in self._db.execute(query, (target,))]

    def has_anchor(self, url: str, anchor: str) -> bool:
        query = "SELECT 1 FROM anchors WHERE url = ? AND name IN (?, ?)"
        return self._db.execute(query, (url, *spellings(anchor))).fetchone() is not None

    def sources(self, target: str, anchor: str | None, valid: bool) -> Iterator[Source]:
        """Each page that links to the target: to this anchor, or with None to any or none."""
        anchors = "AND anchor = ?3" if anchor else "AND ?3 IS NULL"
        # With min(), SQLite takes the text from that very row: the page's first such link.
        rows = self._db.execute(
            "SELECT source, text, sum(count), min(rowid) FROM links"
            f" WHERE valid = ?1 AND target = ?2 {anchors} GROUP BY source ORDER BY source",
            (valid, target, anchor),
        )
        return (Source(*row[:3]) for row in rows)

    def _add_starting_points(self, reader: CrawlReader) -> None:
        """A dead seed or sitemap entry counts, though no page links to it."""
        add = "INSERT INTO links SELECT 1, ?1, '', ?2, '', 1"
        self._db.executemany(add, reader.rows(_LISTED_IN_SITEMAPS, reader.run.id))
        self._db.executemany(
            f"{add} WHERE NOT EXISTS (SELECT 1 FROM links WHERE valid = 1 AND target = ?1)",
            ((seed, None) for seed in reader.run.seeds),
        )


def _scan(page: Page) -> _Scanned:
    anchors = find_anchors(page.tree)
    found: dict[tuple[bool, str, str], tuple[str, int]] = {}
    for link in find_references(page.tree, page.url, page.encoding):
        key = valid, target, anchor = _key_of(link)
        leads_within = target == page.url and (not anchor or anchors & {*spellings(anchor)})
        if not (leads_within or (valid and target.startswith(_SELF_CONTAINED))):
            text, count = found.get(key, ("", 0))
            found[key] = text or link.text, count + 1
    return _Scanned(
        [(*key, page.url, *facts) for key, facts in found.items()],
        [(page.url, name) for name in sorted(anchors)],
    )


def _key_of(link: Link) -> tuple[bool, str, str]:
    if link.url is None:
        return False, link.href[:MAX_SHOWN_HREF], ""
    return True, link.url, anchor_of(link.fragment) if link.navigates else ""
