"""What was added, changed and gone between two runs. What a run did not reach is none of these."""

from collections.abc import Iterable, Iterator
from difflib import unified_diff
from typing import NamedTuple

from pagecrawl.content.page import Page
from pagecrawl.parse.links import LinkFinder
from pagecrawl.parse.sitemap import parse_sitemap
from pagecrawl.records import MAX_REDIRECTS, Visit
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun

MISSING_STATUSES = (404, 410)
MOVED_STATUSES = (301, 308)

_CHANGED = """
SELECT new.url FROM visits AS new JOIN visits AS old ON old.run = ? AND old.url = new.url
WHERE new.run = ? AND new.state = 'page' AND old.state = 'page' AND new.sha256 IS NOT old.sha256
ORDER BY 1
"""
# The URLs that led somewhere in one run, and did not fare the same in the other.
_UNMATCHED = """
SELECT url FROM urls AS here
WHERE run = ? AND (state IN ('page', 'redirect') OR reason = 'sitemap') AND NOT EXISTS (
    SELECT 1 FROM urls WHERE run = ? AND url = here.url
    AND state = here.state AND reason IS here.reason AND location IS here.location
) ORDER BY 1
"""


class Changes(NamedTuple):
    added: list[str]
    changed: list[str]
    gone: list[str]


def previous_run(reader: CrawlReader) -> StoredRun | None:
    return reader.history.baseline(reader.run)


def find_changes(reader: CrawlReader) -> Changes:
    old, new = previous_run(reader), reader.run
    if old is None:
        return Changes([], [], [])
    return Changes(
        added=_Comparison(reader, new, old).lacking(),
        changed=[url for (url,) in reader.rows(_CHANGED, old.id, new.id)],
        gone=_Comparison(reader, old, new).lacking(),
    )


def count_unanswered(reader: CrawlReader, run: StoredRun) -> int:
    """The URLs that a run left pending, or that failed with no word on whether they exist."""
    failed = reader.visits("failed", run.id)
    faults = sum(_status(visit) not in MISSING_STATUSES for visit in failed)
    return faults + reader.count("pending", run.id)


def diff_page(reader: CrawlReader, url: str, old_run: StoredRun) -> Iterator[str]:
    """A unified diff of a changed page's text, or of its source if the text is the same."""
    old, new = reader.page(url, old_run.id), reader.page(url)
    assert old and new
    what, before, after = "text", old.text, new.text
    if before == after:
        what, before, after = "source", old.html, new.html
    was, now = (f"{url}\t{what}, run {run.id}" for run in (old_run, reader.run))
    if before.splitlines() == after.splitlines():
        return iter([f"{url} differs only in its line ends or its encoding"])
    return unified_diff(before.splitlines(), after.splitlines(), was, now, lineterm="")


class _Comparison:
    """Which pages of the run `base` did not exist for the run `other`, be it earlier or later."""

    def __init__(self, reader: CrawlReader, base: StoredRun, other: StoredRun) -> None:
        self._reader = reader
        self._base = base
        self._other = other
        self._finder = LinkFinder(base.settings["text_links"], obey_nofollow=False)

    def lacking(self) -> list[str]:
        denied, unlinked, blind_spots = [], set(), []
        for (url,) in list(self._reader.rows(_UNMATCHED, self._base.id, self._other.id)):
            here, there = self._reader.visit(url, self._base.id), self._in_other(url)
            assert here
            if there is None and not self._was_not_asked_for(here):
                unlinked.add(url)
            elif there is None or not self._is_conclusive(there):
                blind_spots.append(url)
            if there and self._is_denied(there):
                denied.append(url)
        if unlinked and self._saw_enough():
            denied.extend(self._not_behind(blind_spots, unlinked))
        return sorted(filter(self._is_page, denied))

    def _in_other(self, url: str) -> Visit | None:
        return self._reader.visit(url, self._other.id)

    def _is_page(self, url: str) -> bool:
        visit = self._reader.visit(url, self._base.id)
        return visit is not None and visit.state == "page"

    def _was_not_asked_for(self, visit: Visit) -> bool:
        is_sitemap = visit.kind == "sitemap" and not self._other.settings["sitemap"]
        return visit.depth == 0 and (visit.url in self._base.seeds or is_sitemap)

    def _is_denied(self, visit: Visit) -> bool:
        """Whether the site said that there is no page at this address."""
        return _status(visit) in MOVED_STATUSES or _status(self._end_of(visit)) in MISSING_STATUSES

    def _is_conclusive(self, visit: Visit) -> bool:
        """Whether the other run learnt all that this URL leads to."""
        end = self._end_of(visit)
        if _status(end) in MISSING_STATUSES:
            return True
        # A temporary redirect may be a login form or a maintenance notice.
        is_detour = visit.state == "redirect" and _status(visit) not in MOVED_STATUSES
        return end.state == "page" and end.reason is None and not is_detour

    def _end_of(self, visit: Visit) -> Visit:
        for _ in range(MAX_REDIRECTS):
            if not (visit.location and (following := self._in_other(visit.location))):
                break
            visit = following
        return visit

    def _saw_enough(self) -> bool:
        """Whether it means anything that the other run met no link to a page."""
        base, other = self._base, self._other
        summary = self._reader.summary(other.id)
        # Under one depth limit, a page that comes into view is news; one that sinks is not gone.
        same_view = other.id < base.id and base.settings["max_depth"] == other.settings["max_depth"]
        limits = {"max-pages-per-host"} if same_view else {"max-pages-per-host", "max-depth"}
        return (
            summary["state"] == "finished"
            and summary["pages"] > 0
            and limits.isdisjoint(summary["skipped"])
            and other.settings["text_links"] >= base.settings["text_links"]
            and not any(map(self._could_link_anywhere, self._reader.visits("failed", other.id)))
        )

    def _could_link_anywhere(self, failed: Visit) -> bool:
        is_unknown = self._reader.visit(failed.url, self._base.id) is None
        return is_unknown and _status(failed) not in MISSING_STATUSES

    def _not_behind(self, blind_spots: list[str], unlinked: set[str]) -> set[str]:
        """The unlinked URLs to which no blind spot leads, by the base run's links."""
        while blind_spots and unlinked:
            behind = unlinked.intersection(self._exits(blind_spots.pop()))
            unlinked -= behind
            blind_spots.extend(behind)
        return unlinked

    def _exits(self, url: str) -> Iterable[str]:
        visit = self._reader.visit(url, self._base.id)
        assert visit
        if visit.location:
            return [visit.location]
        page = Page(self._reader.with_body(visit))
        if visit.state == "page":
            return self._finder.find(url, page.body, page.response).urls
        sitemap = parse_sitemap(page.body, url)
        return [*sitemap.pages, *sitemap.sitemaps]


def _status(visit: Visit) -> int | None:
    return visit.response.status if visit.response else None
