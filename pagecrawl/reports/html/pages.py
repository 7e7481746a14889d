"""The sections on the pages that loaded: the extremes, their titles, and what has changed."""

from collections import defaultdict
from collections.abc import Sequence

from pagecrawl.derived.changes import compare
from pagecrawl.derived.edits import describe
from pagecrawl.derived.inventory import highest_ranked, title_elements, unread_documents
from pagecrawl.reports.html.markup import MOST_ROWS, Home, Html, Section, aside, join, note, table
from pagecrawl.store import statistics
from pagecrawl.store.reader import CrawlReader

TOP = 10
MOST_EXAMPLES = 3


def extreme_sections(reader: CrawlReader, home: Home, progress: bool) -> list[Section]:
    slowest, largest = statistics.slowest_pages(reader, TOP), statistics.largest_pages(reader, TOP)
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
