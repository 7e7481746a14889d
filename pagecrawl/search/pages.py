"""The first step of an update: read the pages that are new or changed, and drop those gone."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from pagecrawl.content.page import Page
from pagecrawl.derived.templates import site_cleaner
from pagecrawl.pools.passes import map_on_pool
from pagecrawl.search.analysis import Analysis, analyse
from pagecrawl.search.entries import remove_entries
from pagecrawl.search.sources import Snapshot
from pagecrawl.search.tables import BYTES_A_WORD, in_transactions
from pagecrawl.store.reader import CrawlReader

# Among fewer pages, as early in a crawl, a site's repeating blocks are not yet known well.
PAGES_TO_KNOW_A_SITE = 200
BYTES_A_LINK = 100


class PageUpdate:
    def __init__(self, reader: CrawlReader, snapshot: Snapshot) -> None:
        self._reader = reader
        self._db = reader.db
        self._sources = snapshot.pages
        self._ids: dict[str, int] = dict(reader.rows("SELECT url, id FROM search_urls"))

    def run(self, progress: bool) -> None:
        unread, outdated = self._compare()
        in_transactions(self._reader, self._remove, outdated, lambda page: BYTES_A_WORD * page[1])
        if unread:
            [(main_run, _)] = Counter(each.run for each in self._sources.values()).most_common(1)
            analyses = map_on_pool(
                partial(analyse, site_cleaner(self._reader, main_run)),
                self._load(unread),
                progress="Reading" if progress else None,
                total=len(unread),
            )
            in_transactions(self._reader, self._add, analyses, _size)

    def _compare(self) -> tuple[list[str], list[tuple[int, int]]]:
        """The URLs to read, and the id and length of each page to drop."""
        unread, outdated = dict(self._sources), []
        for page, url, fingerprint, read_among, length in self._reader.rows(
            "SELECT id, url, source, read_among, length"
            " FROM search_pages JOIN search_urls USING (id)"
        ):
            too_early = read_among < PAGES_TO_KNOW_A_SITE and 2 * read_among <= len(self._sources)
            if url in unread and unread[url].fingerprint == fingerprint and not too_early:
                del unread[url]
            else:
                outdated.append((page, length))
        return list(unread), outdated

    def _load(self, urls: list[str]) -> Iterator[Page]:
        for url in urls:
            # A crawl that ends meanwhile may drop the run; the next update then follows it.
            if page := self._reader.page(url, self._sources[url].run):
                yield page

    def _remove(self, pages: list[tuple[int, int]]) -> None:
        remove_entries(self._db, [page for page, _ in pages])
        ids = [(page,) for page, _ in pages]
        for table in ("search_pages", "search_texts", "search_fields"):
            self._db.executemany(f"DELETE FROM {table} WHERE id = ?", ids)
        self._db.executemany("DELETE FROM search_links WHERE source = ?", ids)

    def _add(self, analyses: list[Analysis]) -> None:
        for url, links, digest, length, texts, fields in analyses:
            page = self._id_of(url)
            self._db.execute(
                "INSERT INTO search_pages (id, source, read_among, digest, length)"
                " VALUES (?,?,?,?,?)",
                (page, self._sources[url].fingerprint, len(self._sources), digest, length),
            )
            self._db.executemany(
                "INSERT INTO search_links VALUES (?,?,?)",
                [(page, self._id_of(target), text) for target, text in links],
            )
            if texts and fields:
                self._db.execute("INSERT INTO search_texts VALUES (?,?,?,?)", (page, *texts))
                self._db.execute("INSERT INTO search_fields VALUES (?,?,?,?)", (page, *fields))

    def _id_of(self, url: str) -> int:
        if url not in self._ids:
            insert = "INSERT INTO search_urls (url) VALUES (?) RETURNING id"
            [(self._ids[url],)] = self._db.execute(insert, (url,))
        return self._ids[url]


def _size(analysis: Analysis) -> int:
    return BYTES_A_WORD * analysis.length + BYTES_A_LINK * len(analysis.links)
