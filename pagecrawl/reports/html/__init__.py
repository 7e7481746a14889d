"""The HTML report of a crawl: one file, with no script, that loads nothing."""

from pagecrawl.model.output import open_output
from pagecrawl.model.urls import host_of
from pagecrawl.model.version import VERSION
from pagecrawl.reports.html import overview, sections
from pagecrawl.reports.html.markup import Html, Section, document, join, tag
from pagecrawl.reports.html.style import STYLE
from pagecrawl.store.reader import CrawlReader


def write_report(reader: CrawlReader, path: str | None, progress: bool = False) -> None:
    """`progress` shows a bar while pages are read."""
    with open_output(path) as file:
        file.write(_render(reader, progress).encode())


def _render(reader: CrawlReader, progress: bool) -> str:
    summary, home = reader.summary(), overview.home_of(reader)
    links = sections.link_sections(reader, home, progress)
    redirects = links.pop("redirect")
    problems = [
        *links.values(),
        sections.reasons_section(reader, home, "failed", "Failed"),
        sections.reasons_section(reader, home, "skipped", "Skipped"),
    ]
    if summary["bounded"]:
        problems.append(sections.reasons_section(reader, home, "page", "Partial pages"))
    problems += sections.unread_sections(reader, home)
    problems += sections.title_sections(reader, home, progress)
    details = [
        sections.structure_section(reader, home, progress),
        redirects,
        *sections.extreme_sections(reader, home, progress),
        sections.changes_section(reader, home, progress),
    ]
    contents = (tag("a", _name(each), href=f"#{_id(each)}") for each in (*problems, *details))
    return document(
        f"Crawl of {host_of(reader.run.seeds[0])}",
        STYLE,
        overview.heading(reader, summary, home),
        overview.warnings(reader, summary),
        overview.figures(summary),
        tag("nav", *contents),
        *map(_card, problems),
        overview.charts(reader),
        *map(_card, details),
        tag("footer", f"Made by pagecrawl {VERSION}"),
    )


def _card(section: Section) -> Html:
    style = {"class_": "empty"} if section.total == 0 else {}
    return tag("section", tag("h2", _name(section)), section.body, id=_id(section), **style)


def _name(section: Section) -> Html:
    return join(section.title, "" if section.total is None else tag("span", f"{section.total:,}"))


def _id(section: Section) -> str:
    return section.title.lower().replace(" ", "-")
