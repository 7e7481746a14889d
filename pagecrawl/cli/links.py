"""Report broken links, missing anchors, redirects, loops and invalid hrefs; exit 3 if broken."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import groupby

from pagecrawl.cli import options
from pagecrawl.cli.crawlfile import add_crawl_file, open_crawl_file
from pagecrawl.cli.messages import counted, say
from pagecrawl.cli.options import switch
from pagecrawl.cli.selecting import format_of
from pagecrawl.derived.links import LinkIndex, open_links
from pagecrawl.export.rows import ROW_EXTENSIONS, write_rows
from pagecrawl.output import open_output
from pagecrawl.reports.links import Problem, Survey
from pagecrawl.store.checks import Checks
from pagecrawl.store.reader import CrawlReader
from pagecrawl.terminal import printable

BROKEN_STATUS = 3
_CHECKABLE = {"not-a-page", "binary-extension", "pending", "nofollow", "max-depth"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser)
    switch(parser, "--check", "ask for the targets that the crawl did not, such as images")
    switch(parser, "--external", "--check, on other hosts too")
    switch(parser, "--recheck", "--check, also what an earlier check has answered")
    switch(parser, "--all", "list every page that links to a target, not only the first")
    parser.add_argument(
        "--format", choices=("table", "csv", "jsonl"), help="default: by FILE's extension, or table"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    parser.add_argument("-v", "--verbose", action="store_true", help="print a line for each check")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress bar")
    options.add_pool_options(parser)
    options.add_request_options(parser)
    parser.epilog = "A check takes its speed and politeness from the crawl, unless given here."


def run(args: argparse.Namespace) -> int:
    format = args.format or format_of(args.output, ROW_EXTENSIONS, "table")
    processes = 0 if args.sequential else args.processes
    options.config_from(args, db=None)  # refuses a bad option before the pages are read
    with open_crawl_file(args) as reader, open_output(args.output) as file:
        checks = Checks(reader)
        with open_links(reader, processes, progress=not args.quiet) as index:
            wants_check = args.check or args.external or args.recheck
            stopped = _check(reader, index, checks, args) if wants_check else 0
            survey = Survey(reader, index, checks)
            problems = survey.problems(args.all)
            if format == "table":
                lines = _table(problems, args.all)
                file.writelines(f"{printable(line)}\n".encode() for line in lines)
            else:
                write_rows(file, format, Problem._fields, map(Problem._asdict, problems))
        file.flush()
    _sum_up(survey)
    return stopped or (BROKEN_STATUS if survey.has_errors else 0)


def _check(reader: CrawlReader, index: LinkIndex, checks: Checks, args: argparse.Namespace) -> int:
    """The exit status for the signal that stopped the check, or 0."""
    from pagecrawl.api.checking import CheckRun, inherited_options, plan_checks
    from pagecrawl.cli.running import run_in_foreground

    inherited = inherited_options(reader.run, args.external)
    given = {name for name, value in vars(args).items() if value is not None and value is not False}
    if args.sequential:
        given.add("processes")
    kept = {name: value for name, value in inherited.items() if name not in given}
    config = options.config_from(args, **kept, db=None)
    jobs = plan_checks(reader, index, config, checks, again=args.recheck)
    if not jobs:
        return 0
    with CheckRun(reader, config, jobs, checks) as check:
        stopped = run_in_foreground(check, args.verbose, args.quiet, "checking ")
    if stopped:
        say("The check was stopped. Its answers are kept: --check goes on from here.")
    return stopped


def _table(problems: Iterable[Problem], every_source: bool) -> Iterator[str]:
    for (kind, target, status, detail), sources in groupby(
        problems, lambda each: (each.kind, each.target, each.status, each.detail)
    ):
        yield f"{kind:8} {status or '-':>3}  {target}"
        yield f"{'':14}{detail}"
        yield from (f"{'':14}{_source_of(each, every_source)}" for each in sources)


def _source_of(problem: Problem, every_source: bool) -> str:
    if problem.source is None:
        return "a seed"
    place = f'{problem.source} "{problem.text}"' if problem.text else problem.source
    where = " in" if every_source or problem.count == 1 else ", the first in"
    return f"{counted(problem.count, 'link')}{where} {place}"


def _sum_up(survey: Survey) -> None:
    found = ", ".join(f"{count:,} {kind}" for kind, count in survey.counts.items() if count)
    say(f"{counted(survey.targets, 'target')}: {found or 'no problem found'}.")
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in survey.unchecked.items())
    say(f"{sum(survey.unchecked.values()):,} unchecked" + (f": {reasons}." if reasons else "."))
    if _CHECKABLE & survey.unchecked.keys():
        say("--check asks for the images, scripts, downloads and pages that the crawl left out.")
    if "action" in survey.unchecked:
        say("Links that might change something on the site are checked only with --follow-actions.")
    if "off-site" in survey.unchecked:
        say("--external asks other hosts too.")
