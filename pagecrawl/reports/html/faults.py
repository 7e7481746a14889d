"""The sections on what did not lead to a page: bad links, redirects, failures and skips."""

from itertools import groupby

from pagecrawl.derived.links import open_links
from pagecrawl.linkcheck import KINDS, Problem, Survey
from pagecrawl.linkcheck.answers import Checks
from pagecrawl.model.reasons import in_words
from pagecrawl.reports.html.markup import (
    MOST_ROWS,
    Home,
    Row,
    Section,
    aside,
    join,
    note,
    table,
    tag,
)
from pagecrawl.store import statistics
from pagecrawl.store.reader import CrawlReader

MOST_SOURCES = 3
_TITLES = {
    "broken": "Broken links",
    "loop": "Redirect loops",
    "invalid": "Invalid links",
    "anchor": "Missing anchors",
    "redirect": "Redirects",
}
_ALWAYS_SHOWN = ("broken", "redirect")


def link_sections(reader: CrawlReader, home: Home, progress: bool) -> dict[str, Section]:
    """By the kind of problem."""
    rows: dict[str, list[Row]] = {kind: [] for kind in KINDS}
    with open_links(reader, progress=progress) as index:
        survey = Survey(reader, index, Checks(reader))
        problems = survey.problems(every_source=True)
        for (kind, _), sources in groupby(problems, lambda each: (each.kind, each.target)):
            if len(rows[kind]) < MOST_ROWS:
                rows[kind].append(_problem_row(list(sources), home))
    sections = {}
    for kind, count in survey.counts.items():
        body = table(("Target, and where it is linked", "Links"), rows[kind], count)
        if kind == "broken" and (unchecked := sum(survey.unchecked.values())):
            remark = f"Targets not checked, such as images and other sites: {unchecked:,}."
            body = join(body, note(remark))
        if count or kind in _ALWAYS_SHOWN:
            sections[kind] = Section(_TITLES[kind], body, count)
    return sections


def reasons_section(reader: CrawlReader, home: Home, state: str, title: str) -> Section:
    groups = [group for group in statistics.reasons(reader, state) if group[0]]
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
    for each in sources[:MOST_SOURCES]:
        words = f" as “{each.text[:80]}”" if each.text else ""
        source = ("from ", home.link(each.source), words) if each.source else ("a seed",)
        lines.append(aside(*source))
    if len(sources) > MOST_SOURCES:
        lines.append(aside(f"and from {len(sources) - MOST_SOURCES:,} more"))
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
