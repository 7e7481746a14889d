"""The picture of the site's sections and the links between them."""

from pagecrawl.derived.sections import OTHERS, Sections, site_sections
from pagecrawl.model.terminal import printable
from pagecrawl.reports.html.markup import Home, Html, Section, aside, join, note, table, tag
from pagecrawl.reports.network import Arrow, Node, network_chart
from pagecrawl.store.reader import CrawlReader

TITLE = "Sections of the site"
MOST_ARROWS = 30
MOST_CHARACTERS = 100


def structure_section(reader: CrawlReader, home: Home, progress: bool) -> Section:
    pages, links = sections = site_sections(reader, progress)
    if len(pages) < 2:
        return Section(TITLE, note("The URLs have no folders that divide the site."))
    names = {
        folder: "others" if folder == OTHERS else printable(home.short(folder)[:MOST_CHARACTERS])
        for folder in pages
    }
    place = list(pages).index
    arrows = [Arrow(place(a), place(b), count) for (a, b), count in links.most_common(MOST_ARROWS)]
    nodes = [Node(names[folder], count) for folder, count in pages.items()]
    key = "A circle's size shows its pages, and an arrow's width its links."
    if len(links) > len(arrows):
        key += f" The {len(arrows)} widest of {len(links)} arrows are drawn."
    picture = tag("div", Html(network_chart(nodes, arrows, TITLE)), note(key))
    rows = [
        (join(names[folder], aside(_traffic(sections, folder))), f"{count:,}")
        for folder, count in pages.items()
    ]
    return Section(TITLE, tag("div", picture, table(("Section", "Pages"), rows), class_="map"))


def _traffic(sections: Sections, folder: str) -> str:
    inward = sum(count for (_, target), count in sections.links.items() if target == folder)
    outward = sum(count for (source, _), count in sections.links.items() if source == folder)
    return f"links: {inward:,} in, {outward:,} out"
