"""Which pages one run has and another lacks. A page that a run did not reach is not lacking."""

from collections.abc import Iterable

from pagecrawl.derived.readables import readables_of
from pagecrawl.derived.update import parsed_documents
from pagecrawl.derived.versions import link_targets
from pagecrawl.derived.workspace import Workspace
from pagecrawl.model.records import Visit, follow, status_of
from pagecrawl.parse.sitemap import parse_sitemap
from pagecrawl.store.listings import unmatched_urls
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun

MISSING_STATUSES = (404, 410)
MOVED_STATUSES = (301, 308)


def count_unanswered(reader: CrawlReader, run: StoredRun) -> int:
    """The URLs that a run left pending, or that failed with no word on whether they exist."""
    failed = reader.visits("failed", run.id)
    faults = sum(status_of(visit) not in MISSING_STATUSES for visit in failed)
    return faults + reader.count("pending", run.id)


class Presence:
    """Which pages of the run `base` did not exist for the run `other`, be it earlier or later."""

    def __init__(self, workspace: Workspace, base: StoredRun, other: StoredRun) -> None:
        self._workspace = workspace
        self._reader = workspace.reader
        self._base = base
        self._other = other

    def lacking(self) -> list[str]:
        # A blind spot is a URL whose links the other run did not get to see.
        denied, unlinked, blind_spots = [], set(), []
        for url in unmatched_urls(self._reader, self._base.id, self._other.id):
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
        return visit is not None and visit.state in ("page", "file")

    def _was_not_asked_for(self, visit: Visit) -> bool:
        is_sitemap = visit.kind == "sitemap" and not self._other.settings["sitemap"]
        return visit.depth == 0 and (visit.url in self._base.seeds or is_sitemap)

    def _is_denied(self, visit: Visit) -> bool:
        """Whether the site said that there is no page at this address."""
        return (
            status_of(visit) in MOVED_STATUSES or status_of(self._end_of(visit)) in MISSING_STATUSES
        )

    def _is_conclusive(self, visit: Visit) -> bool:
        """Whether the other run learnt all that this URL leads to."""
        end = self._end_of(visit)
        if status_of(end) in MISSING_STATUSES:
            return True
        # A temporary redirect may be a login form or a maintenance notice.
        is_detour = visit.state == "redirect" and status_of(visit) not in MOVED_STATUSES
        return end.state in ("page", "file") and end.reason is None and not is_detour

    def _end_of(self, visit: Visit) -> Visit:
        return follow(visit, self._in_other)[-1]

    def _saw_enough(self) -> bool:
        """Whether it means anything that the other run met no link to a page."""
        base, other = self._base, self._other
        if other.id > base.id and other.settings["refresh"] and not other.settings["folder"]:
            return False  # it asks for what is not linked, so only the site's word counts
        summary = self._reader.summary_of(other)
        # Under the same depth limit, a page that has come within it is added, but one that has
        # moved beyond it is not gone.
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
        return is_unknown and status_of(failed) not in MISSING_STATUSES

    def _not_behind(self, blind_spots: list[str], unlinked: set[str]) -> set[str]:
        """The unlinked URLs to which no blind spot leads, by the base run's links."""
        involved = unlinked.union(blind_spots) if blind_spots else set()
        in_base = readables_of(self._reader, self._base)
        readables = {readable.url: readable for readable in in_base if readable.url in involved}
        with parsed_documents(self._workspace, list(readables.values())) as ids:
            while blind_spots and unlinked:
                url = blind_spots.pop()
                if url in readables:
                    exits: Iterable[str] = link_targets(self._workspace.db, ids[readables[url][:2]])
                else:
                    exits = self._exits_of_other_than_page(url)
                behind = unlinked.intersection(exits)
                unlinked -= behind
                blind_spots.extend(behind)
        return unlinked

    def _exits_of_other_than_page(self, url: str) -> list[str]:
        visit = self._reader.visit(url, self._base.id)
        assert visit
        if visit.location or visit.state == "file":
            return [visit.location] if visit.location else []
        sitemap = parse_sitemap(b"".join(self._reader.body_pieces(visit)), url)
        return [*sitemap.pages, *sitemap.sitemaps]
