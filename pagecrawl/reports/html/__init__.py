"""The HTML report of a crawl: one file, with no script, that loads nothing."""

from pagecrawl.config import VERSION
from pagecrawl.reports.html import faults, overview, pages
from pagecrawl.reports.html.markup import Html, Section, join, tag
from pagecrawl.reports.html.style import STYLE
from pagecrawl.store.reader import CrawlReader
from pagecrawl.urls import host_of

_HEAD = Html("""
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
""")


def render_report(reader: CrawlReader, progress: bool = False) -> str:
    """The report of the reader's run. `progress` shows a bar while pages are read."""
    summary = reader.summary()
    sections = [
        *faults.link_sections(reader, progress),
        faults.reasons_section(reader, "failed"),
        faults.reasons_section(reader, "skipped"),
        *pages.extreme_sections(reader, progress),
        *pages.title_sections(reader, progress),
        *pages.unread_sections(reader),
        pages.changes_section(reader, progress),
    ]
    title = tag("title", f"Crawl of {host_of(reader.run.seeds[0])}")
    body = tag(
        "body",
        overview.heading(reader, summary),
        overview.warnings(reader, summary),
        overview.figures(summary),
        overview.charts(reader),
        tag("nav", *(tag("a", _name(each), href=f"#{_id(each)}") for each in sections)),
        *(tag("section", tag("h2", _name(each)), each.body, id=_id(each)) for each in sections),
        tag("footer", f"Made by pagecrawl {VERSION}"),
    )
    head = tag("head", _HEAD, title, tag("style", Html(STYLE)))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _name(section: Section) -> Html:
    return join(section.title, "" if section.total is None else tag("span", f"{section.total:,}"))


def _id(section: Section) -> str:
    return section.title.lower().replace(" ", "-")
