"""The report's lists: faulty links, failures, titles, folders, extremes and changes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from pagecrawl.derived.changes import compare
from pagecrawl.derived.edits import describe
from pagecrawl.derived.inventory import highest_ranked, title_elements, unread_documents
from pagecrawl.derived.links import open_links
from pagecrawl.derived.sections import OTHERS, Sections, site_sections
from pagecrawl.linkcheck import KINDS, LinkReport, Problem
from pagecrawl.linkcheck.answers import Checks
from pagecrawl.model.reasons import in_words
from pagecrawl.model.terminal import printable
from pagecrawl.reports.charts import Arrow, Node, network_chart
from pagecrawl.reports.html.markup import (
    MOST_ROWS,
    Home,
    Html,
    Row,
    Section,
    aside,
    join,
    note,
    table,
    tag,
)
from pagecrawl.store.reader import CrawlReader

_TITLES = {
    "broken": "Broken links",
    "loop": "Redirect loops",
    "invalid": "Invalid links",
    "anchor": "Missing anchors",
    "redirect": "Redirects",
}
_ALWAYS_SHOWN = ("broken", "redirect")
TOP = 10
MOST_EXAMPLES = 3
MOST_ARROWS = 30
MOST_FOLDER_CHARACTERS = 100


def link_sections(reader: CrawlReader, home: Home, progress: bool) -> dict[str, Section]:
    """By the kind of problem."""
    rows: dict[str, list[Row]] = {kind: [] for kind in KINDS}
    with open_links(reader, progress=progress) as index:
        report = LinkReport(reader, index, Checks(reader))
        problems = report.problems(every_source=True)
        for (kind, _), sources in groupby(problems, lambda each: (each.kind, each.target)):
            if len(rows[kind]) < MOST_ROWS:
                rows[kind].append(_problem_row(list(sources), home))
    sections = {}
    for kind, count in report.counts.items():
        body = table(("Target, and where it is linked", "Links"), rows[kind], count)
        if kind == "broken" and (unchecked := sum(report.unchecked.values())):
            remark = f"Targets not checked, such as images and other sites: {unchecked:,}."
            body = join(body, note(remark))
        if count or kind in _ALWAYS_SHOWN:
            sections[kind] = Section(_TITLES[kind], body, count)
    return sections


def reasons_section(reader: CrawlReader, home: Home, state: str, title: str) -> Section:
    query = (
        "SELECT reason, min(url), count(*) FROM urls WHERE run = ? AND state = ? AND reason != ''"
        " GROUP BY 1 ORDER BY 3 DESC, 1"
    )
    groups = list(reader.rows(query, reader.run.id, state))
    rows = []
    for reason, url, count in groups[:MOST_ROWS]:
        example = aside("such as ", url if reason == "invalid" else home.link(url))
        rows.append((join(tag("b", reason), " ", in_words(reason), example), f"{count:,}"))
    total = sum(count for _, _, count in groups)
    return Section(title, table(("Reason", "URLs"), rows, len(groups)), total)


def _problem_row(sources: list[Problem], home: Home) -> Row:
    first = sources[0]
    target = first.target if first.kind == "invalid" else home.link(first.target)
    lines = [target, aside(_fault(first, home))]
    for each in sources[:MOST_EXAMPLES]:
        words = f" as “{each.text[:80]}”" if each.text else ""
        source = ("from ", home.link(each.source), words) if each.source else ("a seed",)
        lines.append(aside(*source))
    if len(sources) > MOST_EXAMPLES:
        lines.append(aside(f"and from {len(sources) - MOST_EXAMPLES:,} more"))
    return join(*lines), f"{sum(each.count for each in sources):,}"


def _fault(problem: Problem, home: Home) -> str:
    if problem.kind == "anchor":
        return "no element has this id or name"
    if problem.kind in ("redirect", "loop"):
        route = " → ".join(
            map(home.short, problem.detail.removeprefix(problem.target).split(" -> "))
        )
        return f"{problem.status or ''}{route}"
    return problem.detail


def extreme_sections(reader: CrawlReader, home: Home, progress: bool) -> list[Section]:
    query = (
        "SELECT url, {} FROM visits WHERE run = ? AND state = 'page' AND {}"
        " ORDER BY 2 DESC, 1 LIMIT ?"
    )
    slowest = reader.rows(query.format("seconds", "source != 'cache'"), reader.run.id, TOP)
    largest = reader.rows(query.format("size", "size > 0"), reader.run.id, TOP)
    lists = {
        ("Slowest pages", "Time"): [(url, f"{time * 1000:,.0f} ms") for url, time in slowest],
        ("Largest pages", "Size"): [(url, f"{size / 1000:,.1f} kB") for url, size in largest],
        ("Highest-ranked pages", "PageRank"): [
            (url, f"{rank:.2%}") for url, rank in highest_ranked(reader, TOP, progress)
        ],
    }
    return [
        Section(
            title, table((f"Top {TOP}", figure), [(home.link(url), value) for url, value in rows])
        )
        for (title, figure), rows in lists.items()
    ]


def title_sections(reader: CrawlReader, home: Home, progress: bool) -> list[Section]:
    urls: defaultdict[str, list[str]] = defaultdict(list)
    for url, title in title_elements(reader, progress):
        urls[title].append(url)
    untitled = urls.pop("", [])
    shared = sorted((each for each in urls if len(urls[each]) > 1), key=lambda t: -len(urls[t]))
    rows = [(_with_examples(home, title, urls[title]), f"{len(urls[title]):,}") for title in shared]
    return [
        Section("Missing titles", _url_table(home, "Page", untitled), len(untitled)),
        Section("Duplicate titles", table(("Title", "Pages"), rows), len(shared)),
    ]


def unread_sections(reader: CrawlReader, home: Home) -> list[Section]:
    unread = unread_documents(reader)
    rows = [(join(home.link(url), aside(problem)), "") for url, problem in unread[:MOST_ROWS]]
    body = table(("Document", ""), rows, len(unread))
    return [Section("Unreadable documents", body, len(unread))] if unread else []


def changes_section(reader: CrawlReader, home: Home, progress: bool) -> Section:
    title = "Changes since the last run"
    baseline, changes, site_changes = compare(reader, progress=progress)
    if baseline is None:
        return Section(title, note("This crawl file holds no earlier run to compare with."))
    edited = set(changes.edited)
    lists = {
        "Added": changes.added,
        "Changed": changes.edited,
        "Gone": changes.gone,
        "Changed in markup or menus only": [url for url in changes.changed if url not in edited],
    }
    remarks = [note(f"Compared with run {baseline.id}.")]
    remarks += [note(f"A change of the site: {describe(*each)}") for each in site_changes.items()]
    tables = [
        _url_table(home, f"{name}: {len(urls):,}", urls) for name, urls in lists.items() if urls
    ]
    body = join(*remarks, *(tables or [note("None.")]))
    return Section(title, body, sum(map(len, lists.values())))


def _with_examples(home: Home, title: str, urls: Sequence[str]) -> Html:
    more = [aside(f"and {len(urls) - MOST_EXAMPLES:,} more")] if len(urls) > MOST_EXAMPLES else []
    return join(title, *(aside(home.link(url)) for url in urls[:MOST_EXAMPLES]), *more)


def _url_table(home: Home, heading: str, urls: Sequence[str]) -> Html:
    return table((heading, ""), [(home.link(url), "") for url in urls[:MOST_ROWS]], len(urls))


def structure_section(reader: CrawlReader, home: Home, progress: bool) -> Section:
    title = "Sections of the site"
    pages, links = sections = site_sections(reader, progress)
    if len(pages) < 2:
        return Section(title, note("The URLs have no folders that divide the site."))
    names = {
        folder: "others"
        if folder == OTHERS
        else printable(home.short(folder)[:MOST_FOLDER_CHARACTERS])
        for folder in pages
    }
    place = list(pages).index
    arrows = [Arrow(place(a), place(b), count) for (a, b), count in links.most_common(MOST_ARROWS)]
    nodes = [Node(names[folder], count) for folder, count in pages.items()]
    key = "A circle's size shows its pages, and an arrow's width its links."
    if len(links) > len(arrows):
        key += f" The {len(arrows)} widest of {len(links)} arrows are drawn."
    picture = tag("div", Html(network_chart(nodes, arrows, title)), note(key))
    rows = [
        (join(names[folder], aside(_traffic(sections, folder))), f"{count:,}")
        for folder, count in pages.items()
    ]
    return Section(title, tag("div", picture, table(("Section", "Pages"), rows), class_="map"))


def _traffic(sections: Sections, folder: str) -> str:
    inward = sum(count for (_, target), count in sections.links.items() if target == folder)
    outward = sum(count for (source, _), count in sections.links.items() if source == folder)
    return f"links: {inward:,} in, {outward:,} out"
