"""Which of the URLs that earlier exports gave out are gone, by what the runs have heard."""

from collections.abc import Container, Iterable

from pagecrawl.derived.presence import MISSING_STATUSES, MOVED_STATUSES, Presence
from pagecrawl.derived.workspace import Workspace
from pagecrawl.model.records import Visit, follow, status_of
from pagecrawl.selection.pages import is_loaded
from pagecrawl.selection.selection import Selection
from pagecrawl.store.listings import unmatched_urls
from pagecrawl.store.reader import CrawlReader


def gone_among(held: Iterable[str], selection: Selection, exported: Container[str]) -> set[str]:
    """Those that this export, which has `exported`, lacks for another reason than a fault.

    One that the run never met is gone only if no other, which might link to it, went unread.
    """
    reader = selection.reader
    gone, unmet, has_loaded, has_unread = set(), set(), False, False
    for url in held:
        if url in exported:
            has_loaded = True
        elif (visit := reader.visit(url)) is None:
            unmet.add(url)
        elif is_loaded(visit):  # but it has become a duplicate, say, or a page of another kind
            has_loaded = True
            gone.add(url)
        elif is_denied(reader, visit):
            gone.add(url)
        else:
            has_unread |= visit.kind == "page"
    if unmet and has_loaded and not has_unread and _has_read_all(reader):
        gone |= unmet
    elif unmet:
        gone.update(_gone_earlier(unmet, reader, has_loaded))
        if not unmet <= gone and (old := reader.history.baseline(reader.run)):
            # By the links of the run before, a fault in one part does not hide what another lost.
            presence = Presence(Workspace(reader, selection.processes), old, reader.run)
            gone |= unmet.intersection(presence.lacking())
    return set(filter(selection.wants_url, gone))


def is_denied(reader: CrawlReader, visit: Visit) -> bool:
    """A temporary redirect is no denial: it may lead to a login form or a maintenance notice."""
    end = follow(visit, reader.visit)[-1]
    return status_of(visit) in MOVED_STATUSES or status_of(end) in MISSING_STATUSES


def _has_read_all(reader: CrawlReader) -> bool:
    """Also the pages that no export has, such as the listings that lead to --kind product."""
    run = reader.run
    if not reader.history.ending(run).complete:
        return False
    old = reader.history.baseline(run)
    for url in unmatched_urls(reader, old.id, run.id) if old else ():
        was, now = (reader.visit(url, each.id) for each in (old, run) if each)
        if (
            was
            and now
            and was.state != "redirect"
            and not (is_loaded(now) or is_denied(reader, now))
        ):
            return False
    return True


def _gone_earlier(unmet: set[str], reader: CrawlReader, has_loaded: bool) -> Iterable[str]:
    """The run that heard the site's word may have had no export, and may have been dropped."""
    run = reader.run
    earlier = [reader.at(each.id) for each in reversed(reader.runs()) if each.id < run.id]
    # A refresh asks for every page that it inherits, so one that no run knows has been let go.
    has_asked_all = has_loaded and run.settings["refresh"] and run.state == "finished"
    for url in unmet:
        heard = ((each, visit) for each in earlier if (visit := each.visit(url)))
        last = next(heard, None)
        if is_denied(*last) if last else has_asked_all:
            yield url
