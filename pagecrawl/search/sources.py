"""Which pages of a crawl file the index should hold."""

from typing import NamedTuple

from pagecrawl.store.lock import is_locked
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun


class Stamp(NamedTuple):
    """Changes when the pages may have or a crawl stops, and costs the same at any size."""

    runs: list[tuple[int, str]]
    last_response: int | None
    is_crawling: bool


class Source(NamedTuple):
    run: int
    fingerprint: str  # of all that the reading of a page depends on


class Snapshot(NamedTuple):
    pages: dict[str, Source]
    redirects: dict[str, str]

    def destination(self, url: str) -> str | None:
        """The loaded page at which a link to `url` ends, if there is one."""
        passed = set()
        while url in self.redirects and url not in passed:
            passed.add(url)
            url = self.redirects[url]
        return url if url in self.pages else None


def crawl_stamp(reader: CrawlReader) -> Stamp:
    runs = [(run.id, run.state) for run in reader.runs()]
    (last_response,) = next(reader.rows("SELECT max(id) FROM responses"))
    is_crawling = runs[-1][1] == "running" and is_locked(reader.path)
    return Stamp(runs, last_response, is_crawling)


def take_snapshot(reader: CrawlReader) -> Snapshot:
    pages: dict[str, Source] = {}
    redirects: dict[str, str] = {}
    for run in _runs_to_search(reader.runs()):
        for url, state, location, fingerprint in reader.rows(
            "SELECT url, state, location,"
            " printf('%.24s %s %s %d', hex(sha256), content_type, encoding, noindex)"
            " FROM visits WHERE run = ? AND state != 'pending'",
            run.id,
        ):
            pages.pop(url, None)
            redirects.pop(url, None)
            if state == "page":
                pages[url] = Source(run.id, fingerprint)
            elif state == "redirect" and location:
                redirects[url] = location
    return Snapshot(pages, redirects)


def _runs_to_search(runs: list[StoredRun]) -> list[StoredRun]:
    """Until a run ends, a page that it has not reached is not gone: the run before stands in."""
    *earlier, last = runs
    if earlier and not last.ended and set(earlier[-1].seeds) == set(last.seeds):
        return [earlier[-1], last]
    return [last]
