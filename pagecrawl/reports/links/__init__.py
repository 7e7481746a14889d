"""The link report: broken links, missing anchors, redirects, loops and invalid hrefs."""

from pagecrawl.reports.links.index import LinkIndex
from pagecrawl.reports.links.problems import KINDS, LinkReport, Problem, Survey
from pagecrawl.store.reader import CrawlReader

__all__ = ["KINDS", "LinkIndex", "LinkReport", "Problem", "Survey", "find_problems"]


def find_problems(
    reader: CrawlReader, *, processes: int | None = None, progress: str | None = None
) -> LinkReport:
    """One problem for each target. `processes` and `progress` are as in `map_on_pool`."""
    with LinkIndex(reader, processes=processes, progress=progress) as index:
        survey = Survey(reader, index)
        return LinkReport(list(survey.problems()), survey.unchecked, survey.targets)
