"""The top of the report: the summary and the charts."""

from bisect import bisect_right
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise

from pagecrawl.model.summary import Summary
from pagecrawl.model.urls import host_of, origin_of
from pagecrawl.reports.charts import Bar, Line, bar_chart, line_chart
from pagecrawl.reports.html.markup import Home, Html, link, note, tag
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader

MOST_BARS = 9
MOST_POINTS = 30
PAGES_A_POINT = 10
PAUSE_SECONDS = 1.0
TIME_BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5)
TIME_LABELS = (
    *("under 10 ms", "10–25 ms", "25–50 ms", "50–100 ms", "100–250 ms"),
    *("250–500 ms", "0.5–1 s", "1–5 s", "5 s or more"),
)
_STATES = {
    "finished": "finished",
    "limit": "stopped at a limit, so the report covers part of the site",
    "interrupted": "interrupted, so the report covers part of the site",
    "running": "still running, so the report covers part of the site",
}
_TONES = {"2": "good", "3": "warn"}


def home_of(reader: CrawlReader) -> Home:
    """Where the pages begin, which is not the seed's origin if the seed redirects."""
    query = "SELECT url FROM urls WHERE run = ? AND state = 'page' ORDER BY depth, url LIMIT 1"
    [url] = next(reader.rows(query, reader.run.id), reader.run.seeds[:1])
    return Home(origin_of(url))


def heading(reader: CrawlReader, summary: Summary, home: Home) -> Html:
    seed, *others = reader.run.seeds
    started = datetime.fromtimestamp(reader.run.started_at, UTC)
    more = f" and {len(others):,} more" if others else ""
    ending = _STATES[summary["state"]]
    if summary["state"] == "finished":
        ending += " and complete" if summary["complete"] else ", but incomplete"
    story = f"{more} · run {reader.run.id} · started {started:%Y-%m-%d %H:%M} UTC · {ending}"
    if home.origin != origin_of(seed) or others:
        story += f" · paths are on {home.origin}"
    return tag("header", tag("h1", f"Crawl of {host_of(seed)}"), tag("p", link(seed), story))


def warnings(reader: CrawlReader, summary: Summary) -> Html:
    """Why the report may show less than the site has."""
    lines = list(notices(reader))
    messages = [warning["message"] for warning in summary["warnings"]]
    lines += [each for each in messages if not any(each in line for line in lines)]
    return tag("ul", *(tag("li", line) for line in lines), class_="warnings") if lines else Html()


def figures(summary: Summary) -> Html:
    tiles = {
        "pages": f"{summary['pages']:,}",
        **({"files": f"{summary['files']:,}"} if summary["files"] else {}),
        "failed": f"{summary['failed']:,}",
        "redirects": f"{summary['redirects']:,}",
        "skipped": f"{sum(summary['skipped'].values()):,}",
        "pending": f"{summary['pending']:,}",
        "megabytes": f"{summary['bytes'] / 1e6:,.1f}",
        "seconds": f"{summary['seconds']:,.1f}",
        "pages a second": f"{summary['pages_per_second']:,.1f}",
    }
    cards = (tag("div", tag("dt", name), tag("dd", value)) for name, value in tiles.items())
    reused = f"Of the pages, {summary['unchanged']:,} were unchanged and {summary['cached']:,}"
    remark = (
        note(f"{reused} came from the cache.") if summary["unchanged"] + summary["cached"] else ""
    )
    return tag("div", tag("dl", *cards), remark)


def charts(reader: CrawlReader) -> Html:
    speeds = throughput(reader)
    drawn = {
        "Throughput": line_chart([Line(speeds)], "seconds", "pages a second") if speeds else ""
    }
    for title, bars in (
        ("Response time", _response_times(reader)),
        ("Statuses", _statuses(reader)),
        ("Pages by depth", _depths(reader)),
    ):
        drawn[title] = bar_chart(bars, title) if bars else ""
    cards = (
        tag("figure", tag("figcaption", title), Html(svg) if svg else note("Nothing to draw."))
        for title, svg in drawn.items()
    )
    return tag("div", *cards, class_="charts")


def throughput(reader: CrawlReader) -> list[tuple[float, float]]:
    """Pages a second over the run's own time, without the breaks of a paused or resumed run."""
    run = reader.run
    query = (
        "SELECT fetched_at FROM visits WHERE run = ? AND state = 'page'"
        " AND source != 'cache' AND fetched_at >= ? ORDER BY 1"
    )
    times = [run.started_at, *(time for (time,) in reader.rows(query, run.id, run.started_at))]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    idle = sum(gaps) - run.seconds
    while idle > PAUSE_SECONDS and (longest := max(gaps)) > PAUSE_SECONDS:
        gaps[gaps.index(longest)] -= min(longest, idle)
        idle -= longest
    if not sum(gaps):
        return []
    count = max(1, min(MOST_POINTS, len(gaps) // PAGES_A_POINT))
    width, elapsed, pages = sum(gaps) / count, 0.0, [0] * count
    for gap in gaps:
        elapsed += gap
        pages[min(count - 1, int(elapsed / width))] += 1
    return [((number + 0.5) * width, loaded / width) for number, loaded in enumerate(pages)]


def _response_times(reader: CrawlReader) -> list[Bar]:
    query = "SELECT seconds FROM visits WHERE run = ? AND source != 'cache'"
    counts = Counter(bisect_right(TIME_BOUNDS, *row) for row in reader.rows(query, reader.run.id))
    return [Bar(label, counts[place]) for place, label in enumerate(TIME_LABELS) if counts]


def _statuses(reader: CrawlReader) -> list[Bar]:
    query = (
        "SELECT status, count(*) FROM visits"
        " WHERE run = ? AND (status IS NOT NULL OR state = 'failed') GROUP BY 1 ORDER BY 2 DESC"
    )
    bars = [
        Bar(str(status or "no answer"), count, _TONES.get(str(status)[0], "bad"))
        for status, count in reader.rows(query, reader.run.id)
    ]
    return _capped(bars, "others")


def _depths(reader: CrawlReader) -> list[Bar]:
    query = "SELECT depth, count(*) FROM urls WHERE run = ? AND state = 'page' GROUP BY 1"
    depths = sorted(reader.rows(query, reader.run.id))
    return _capped([Bar(f"depth {depth}", count) for depth, count in depths], "deeper")


def _capped(bars: list[Bar], rest: str) -> list[Bar]:
    if len(bars) <= MOST_BARS:
        return bars
    return [*bars[: MOST_BARS - 1], Bar(rest, sum(bar.value for bar in bars[MOST_BARS - 1 :]))]
