"""The sections on the pages that loaded: the extremes, their titles, and what has changed."""

from collections import defaultdict
from collections.abc import Sequence

from pagecrawl.content.page import Page
from pagecrawl.pools.passes import map_on_pool
from pagecrawl.reports.changes import find_changes, previous_run
from pagecrawl.reports.html.markup import MOST_ROWS, Html, Section, aside, join, link, note, table
from pagecrawl.search.top import highest_ranked
from pagecrawl.store.reader import CrawlReader

TOP = 10
MOST_EXAMPLES = 3
# Not Page.title, which makes do with an <h1>.
_TITLE = "normalize-space((//title[not(ancestor::svg or ancestor::template)])[1])"


def extreme_sections(reader: CrawlReader, progress: bool) -> list[Section]:
    query = (
        "SELECT url, {} FROM visits WHERE run = ? AND state = 'page' AND {}"
        f" ORDER BY 2 DESC, 1 LIMIT {TOP}"
    )
    slowest = reader.rows(query.format("seconds", "source != 'cache'"), reader.run.id)
    largest = reader.rows(query.format("size", "size > 0"), reader.run.id)
    lists = {
        ("Slowest pages", "Time"): [(url, f"{time * 1000:,.0f} ms") for url, time in slowest],
        ("Largest pages", "Size"): [(url, f"{size / 1000:,.1f} kB") for url, size in largest],
        ("Highest-ranked pages", "PageRank"): [
            (url, f"{rank:.2%}") for url, rank in highest_ranked(reader, TOP, progress)
        ],
    }
    return [
        Section(title, table((f"Top {TOP}", figure), [(link(url), value) for url, value in rows]))
        for (title, figure), rows in lists.items()
    ]


def title_sections(reader: CrawlReader, progress: bool) -> list[Section]:
    urls: defaultdict[str, list[str]] = defaultdict(list)
    pages = (page for page in reader.pages() if page.is_html)
    label = "titles" if progress else None
    for url, title in map_on_pool(_title, pages, progress=label, total=reader.count("page")):
        urls[title].append(url)
    untitled = urls.pop("", [])
    shared = sorted((each for each in urls if len(urls[each]) > 1), key=lambda t: -len(urls[t]))
    rows = [(_with_examples(title, urls[title]), f"{len(urls[title]):,}") for title in shared]
    return [
        Section("Missing titles", _url_table("Page", untitled), len(untitled)),
        Section("Duplicate titles", table(("Title", "Pages"), rows), len(shared)),
    ]


def changes_section(reader: CrawlReader) -> Section:
    title = "Changes since the last run"
    if previous_run(reader) is None:
        return Section(title, note("This crawl file holds no earlier run to compare with."))
    changes = find_changes(reader)._asdict()
    tables = [
        _url_table(f"{name.capitalize()}: {len(urls):,}", urls)
        for name, urls in changes.items()
        if urls
    ]
    return Section(title, join(*tables) or note("None."), sum(map(len, changes.values())))


def _title(page: Page) -> tuple[str, str]:
    return page.url, str(page.xpath(_TITLE)).strip()


def _with_examples(title: str, urls: Sequence[str]) -> Html:
    more = [aside(f"and {len(urls) - MOST_EXAMPLES:,} more")] if len(urls) > MOST_EXAMPLES else []
    return join(title, *(aside(link(url)) for url in urls[:MOST_EXAMPLES]), *more)


def _url_table(heading: str, urls: Sequence[str]) -> Html:
    return table((heading, ""), [(link(url), "") for url in urls[:MOST_ROWS]], len(urls))
