"""Which of the URLs that a folder holds from earlier exports are gone, by what a run has heard."""

from collections.abc import Collection

from pagecrawl.derived.presence import MISSING_STATUSES, MOVED_STATUSES
from pagecrawl.model.records import status_of
from pagecrawl.selection.pages import is_loaded
from pagecrawl.selection.selection import Selection
from pagecrawl.store.redirects import follow


def gone_among(held: Collection[str], selection: Selection) -> set[str]:
    """One that the run never met is gone only if no other, which might link to it, went unread."""
    reader = selection.reader
    gone, unmet, has_loaded, has_unread = set(), set(), False, False
    for url in held:
        if (visit := reader.visit(url)) is None:
            unmet.add(url)
        elif is_loaded(visit):
            has_loaded = True
        # A temporary redirect may lead to a login form or a maintenance notice.
        elif status_of(visit) in MOVED_STATUSES or (
            status_of(follow(visit, reader.visit)[-1]) in MISSING_STATUSES
        ):
            gone.add(url)
        else:
            has_unread |= visit.kind == "page"
    if has_loaded and not has_unread and reader.history.ending(reader.run).complete:
        gone |= unmet
    return set(filter(selection.wants_url, gone))
