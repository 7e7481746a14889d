"""The link report: broken links, missing anchors, redirects, loops and invalid hrefs."""

from pagecrawl.derived.links import open_links
from pagecrawl.linkcheck.problems import KINDS, LinkReport, Problem, Survey
from pagecrawl.store.checks import Checks
from pagecrawl.store.reader import CrawlReader

__all__ = ["KINDS", "LinkReport", "Problem", "Survey", "find_problems"]


def find_problems(reader: CrawlReader, *, processes: int | None = None) -> LinkReport:
    """One problem for each target."""
    with open_links(reader, processes) as index:
        survey = Survey(reader, index, Checks(reader))
        return LinkReport(list(survey.problems()), survey.unchecked, survey.targets)
