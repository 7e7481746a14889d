"""Report broken links, missing anchors, redirects, loops and invalid hrefs; exit 3 if broken."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import groupby

from pagecrawl.cli.crawlfile import crawl_file, open_crawl_file
from pagecrawl.cli.linkchecks import CHECK_OPTIONS, ForegroundCheck
from pagecrawl.export.rows import write_rows
from pagecrawl.linkcheck import LinkReport, Problem
from pagecrawl.model.options import Option
from pagecrawl.model.output import open_output
from pagecrawl.model.terminal import counted, printable, say
from pagecrawl.model.values import SWITCH
from pagecrawl.reports.junit import Case, write_junit

ARGUMENTS = {
    **crawl_file(),
    "all": Option(SWITCH, "list every page that links to a target, not only the first"),
    **CHECK_OPTIONS,
}


def run(args: argparse.Namespace) -> int:
    check = ForegroundCheck(args)
    with (
        open_crawl_file(args) as reader,
        open_output(args.output) as file,
        check.report(reader) as report,
    ):
        problems = report.problems(args.all)
        if check.format == "table":
            file.writelines(f"{printable(line)}\n".encode() for line in _table(problems, args.all))
        elif check.format == "junit":
            write_junit(file, "links", _cases(problems, report))
        else:
            write_rows(file, check.format, Problem._fields, map(Problem._asdict, problems))
        file.flush()
    _sum_up(report)
    return check.exit_status(report.has_errors, report.doubt)


def _cases(problems: Iterable[Problem], report: LinkReport) -> Iterator[Case]:
    for problem in problems:
        message = f"{problem.detail}; {problem.place}"
        yield Case(
            problem.kind,
            problem.target,
            "passed" if problem.kind == "redirect" else "failure",
            message,
        )
    for reason, count in report.unchecked.items():
        yield Case("unchecked", reason, "skipped", counted(count, "target"))
    if report.doubt:
        yield Case("incomplete", "the run", "failure", report.doubt)
    yield Case("read", counted(report.targets, "target"))


def _table(problems: Iterable[Problem], every_source: bool) -> Iterator[str]:
    for (kind, target, status, detail), sources in groupby(
        problems, lambda each: (each.kind, each.target, each.status, each.detail)
    ):
        yield f"{kind:8} {status or '-':>3}  {target}"
        yield f"{'':14}{detail}"
        yield from (f"{'':14}{_source_of(each, every_source)}" for each in sources)


def _source_of(problem: Problem, every_source: bool) -> str:
    return problem.place.replace(", the first in", " in", 1) if every_source else problem.place


def _sum_up(report: LinkReport) -> None:
    found = ", ".join(f"{count:,} {kind}" for kind, count in report.counts.items() if count)
    say(f"{counted(report.targets, 'target')}: {found or 'no problem found'}.")
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in report.unchecked.items())
    say(f"{sum(report.unchecked.values()):,} unchecked" + (f": {reasons}." if reasons else "."))
    if report.checkable:
        say("--check asks for the images, scripts, downloads and pages that the crawl left out.")
    if "action" in report.unchecked:
        say("Links that might change something on the site are checked only with --follow-actions.")
    if "off-site" in report.unchecked:
        say("--external asks other hosts too.")
