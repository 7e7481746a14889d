"""An offline copy of a site: a folder that works from file:// and from any static server."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from html import escape

from pagecrawl.archive.mirror.folder import Folder
from pagecrawl.archive.mirror.links import Destination, SiteMap, relative_url
from pagecrawl.archive.mirror.names import FRONT_PAGE, Entry, assign_names
from pagecrawl.archive.mirror.rewriting import rewritten
from pagecrawl.content.assets import syntax_of
from pagecrawl.content.page import Page
from pagecrawl.model.records import Visit, follow
from pagecrawl.model.spool import MAX_HELD_SIZE
from pagecrawl.model.urls import redirect_target, route_of
from pagecrawl.selection.pages import ExportedPages, is_loaded
from pagecrawl.selection.pruning import gone_among
from pagecrawl.store.reader import CrawlReader

log = logging.getLogger(__name__)


def write_mirror(pages: ExportedPages) -> None:
    selection, reader = pages.selection, pages.reader
    folder = Folder(str(pages.path))
    earlier = folder.earlier_names()

    def loaded() -> Iterator[Visit]:
        return filter(is_loaded, selection.archived())

    entries = [Entry(visit.url, _type_of(visit)) for visit in loaded()]
    names = assign_names(entries, earlier)
    for url in earlier.keys() & names.keys():
        if earlier[url] != names[url]:  # its type, and so its extension, has changed
            folder.remove(earlier[url])
    folder.save_names(earlier | names)
    site = SiteMap(_destinations(reader, names), reader.run.settings["strip_param"])

    missing: set[str] = set()
    for visit in loaded():
        pages.count += visit.state == "page"
        pages.files += visit.state == "file"
        if not _is_rewritten(visit):
            pages.unchanged += not _copy(reader, visit, folder, names[visit.url])
    write = partial(_write_document, folder, site)
    for is_written, lacking in selection.map(write, "export", filter(_is_rewritten, loaded())):
        pages.unchanged += not is_written
        missing |= lacking
    if names:
        folder.write(FRONT_PAGE, _front_page(reader.run.seeds, site, entries))
    if pages.options.prune:
        gone = gone_among(earlier, selection, names)
        for url in gone:
            folder.remove(earlier.pop(url))
        pages.pruned = len(gone)
        folder.save_names(earlier | names)
    _report(reader, missing)


def _type_of(visit: Visit) -> str:
    assert visit.response is not None
    return "text/html" if visit.response.rendering else visit.response.content_type


def _is_rewritten(visit: Visit) -> bool:
    assert visit.response is not None
    was_read = visit.state == "page" or visit.response.size <= MAX_HELD_SIZE
    return was_read and syntax_of(visit.url, _type_of(visit)) is not None


def _copy(reader: CrawlReader, visit: Visit, folder: Folder, name: str) -> bool:
    assert visit.response is not None
    size, digest = visit.response.size, visit.response.sha256 or b""
    return folder.write_pieces(name, reader.body_pieces(visit), size, digest)


def _write_document(folder: Folder, site: SiteMap, page: Page) -> tuple[bool, set[str]]:
    content, missing = rewritten(site, page)
    return folder.write(site.destinations[page.url].name, content), missing


def _destinations(reader: CrawlReader, names: dict[str, str]) -> dict[str, Destination]:
    destinations = {url: Destination(name) for url, name in names.items()}
    for visit in reader.visits("redirect"):
        *hops, end = follow(visit, reader.visit)
        if end.url in names:
            fragment = next(filter(None, map(_fragment_of, reversed(hops))), "")
            destinations[visit.url] = Destination(
                names[end.url], fragment.removeprefix(route_of(end.url))
            )
    return destinations


def _fragment_of(redirect: Visit) -> str:
    location = (redirect.response and redirect.response.header("location")) or ""
    _, mark, fragment = location.partition("#")
    # The crawl keeps no fragment, but it does escape a header's bytes as a browser would.
    escaped = redirect_target(redirect.url, "?" + fragment.replace("#", "%23")) if mark else None
    return "#" + escaped.partition("?")[2] if escaped else ""


def _front_page(seeds: Iterable[str], site: SiteMap, entries: list[Entry]) -> bytes:
    """It leads to the first seed, or else to the page with the shortest URL."""
    found = {seed: destination for seed in seeds if (destination := site.find(seed))}
    if not found:
        url = min(entries, key=lambda each: (each.content_type != "text/html", len(each.url))).url
        found = {url: site.destinations[url]}
    hrefs = {url: escape(relative_url(name, "") + part) for url, (name, part) in found.items()}
    items = "".join(f'<li><a href="{href}">{escape(url)}</a>\n' for url, href in hrefs.items())
    refresh = f'<meta http-equiv="refresh" content="0; url={next(iter(hrefs.values()))}">'
    head = f'<!doctype html>\n<meta charset="utf-8">\n{refresh}\n<title>Mirror</title>\n'
    return f"{head}<ul>\n{items}</ul>\n".encode()


def _report(reader: CrawlReader, missing: set[str]) -> None:
    if not missing:
        return
    lack = f"the mirror lacks {len(missing):,} of the images, styles, scripts and other assets"
    if reader.imported_from():
        log.warning("%s, such as %s: they are not in the archive", lack, min(missing))
    elif not reader.run.settings["assets"]:
        hint = "repeat the crawl with --assets --resume to fetch them"
        log.warning("%s, such as %s: %s", lack, min(missing), hint)
    else:
        causes = {url: _cause(reader, url) for url in sorted(missing)}
        for cause, count in Counter(causes.values()).most_common():
            example = next(url for url in causes if causes[url] == cause)
            log.warning("the mirror lacks assets: %s %s, such as %s", f"{count:,}", cause, example)


def _cause(reader: CrawlReader, url: str) -> str:
    if (visit := reader.visit(url)) is None:
        return "never requested"
    end = follow(visit, reader.visit)[-1]
    if is_loaded(end):
        return "left out of this export"
    reason = f"HTTP {end.response.status}" if end.reason == "http" and end.response else end.reason
    return f"{end.state} ({reason})" if reason else end.state
