"""What `links` and `audit` share: asking for the targets that the crawl did not load."""

import argparse
import os
import re

from pagecrawl.cli import options
from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.cli.selecting import format_of
from pagecrawl.derived.links import LinkIndex
from pagecrawl.export.rows import ROW_EXTENSIONS
from pagecrawl.linkcheck import Survey
from pagecrawl.model.config import Use
from pagecrawl.model.errors import UsageError
from pagecrawl.store.checks import Checks
from pagecrawl.store.reader import CrawlReader

BROKEN_STATUS = 3
INCONCLUSIVE_STATUS = 8
MAX_ROUNDS = 5  # a style sheet may import another
_EXTENSIONS = ROW_EXTENSIONS | {".xml": "junit"}


def add_check_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("table", "csv", "jsonl", "junit"),
        help="default: by FILE's extension, or table",
    )
    switch(parser, "--check", "ask for the targets that the crawl did not, such as images")
    switch(parser, "--external", "--check, on other hosts too")
    switch(parser, "--recheck", "--check, also what an earlier check has answered")
    option(parser, "--exclude", "RE", "pass over targets that match; may repeat", action="append")
    option(parser, "--accept", "CODES", "statuses that count as fine: 403,999", action="append")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    parser.add_argument("-v", "--verbose", action="store_true", help="print a line for each check")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress bar")
    options.add_groups(parser, Use.SPEED | options.REQUESTS)
    parser.epilog = "A check takes its speed and politeness from the crawl, unless given here."


class LinkCheck:
    """Made before any page is read, so that a bad option is refused at once."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.processes = 0 if args.sequential else args.processes
        self.stopped = 0  # the exit status for the signal that stopped the check
        self.format = args.format or format_of(args.output, _EXTENSIONS, "table")
        self._doubt: str | None = None
        self._args = args
        self._exclude = options.config_from(args, db=None).exclude
        self._accept = _statuses(args.accept or [])

    def survey(self, reader: CrawlReader, index: LinkIndex) -> Survey:
        checks = Checks(reader)
        is_asked = self._args.check or self._args.external or self._args.recheck
        folder = reader.run.settings["folder"]
        is_gone = folder and not os.path.isdir(folder)
        if is_gone and is_asked:
            raise UsageError(f"the crawl is of the folder {folder}, which is gone")
        # Looking in a folder makes no request, so nobody has to ask for it.
        if is_asked or (folder and not is_gone):
            self._check(reader, index, checks, only_folder=not is_asked)
        survey = Survey(reader, index, checks, self._exclude, self._accept)
        self._doubt = survey.doubt
        if is_gone and survey.checkable:
            self._doubt = f"the folder {folder} is gone, so its files went unchecked"
        return survey

    def exit_status(self, found_fault: bool, heeds_doubt: bool = True) -> int:
        if self.stopped or found_fault:
            return self.stopped or BROKEN_STATUS
        if self._doubt and heeds_doubt:
            say(f"No fault was found, but that is no pass: {self._doubt}.")
            return INCONCLUSIVE_STATUS
        return 0

    def _check(
        self, reader: CrawlReader, index: LinkIndex, checks: Checks, only_folder: bool
    ) -> None:
        from pagecrawl.cli.running import run_in_foreground
        from pagecrawl.linkcheck.checking import CheckRun, inherited_options, plan_checks

        args, inherited = self._args, inherited_options(reader.run, self._args.external)
        given = {
            name for name, value in vars(args).items() if value is not None and value is not False
        }
        if args.sequential:
            given.add("processes")
        kept = {name: value for name, value in inherited.items() if name not in given}
        kept["exclude"] = [*inherited["exclude"], *self._exclude]
        if only_folder:
            kept |= {"scope": "prefix", "processes": 0, "broker": None}
        config = options.config_from(args, **kept, db=None)
        asked: set[str] = set()
        for _ in range(MAX_ROUNDS):
            planned = plan_checks(reader, index, config, checks, again=args.recheck or only_folder)
            if not (targets := [target for target in planned if target.url not in asked]):
                return
            asked.update(target.url for target in targets)
            with CheckRun(reader, config, targets, checks) as check:
                self.stopped = run_in_foreground(check, args.verbose, args.quiet, "checking ")
            if self.stopped:
                say("The check was stopped. Its answers are kept: --check goes on from here.")
                return


def _statuses(lists: list[str]) -> frozenset[int]:
    written = re.split(r"[\s,]+", ",".join(map(str, lists)).strip(", "))
    for status in filter(None, written):
        if not re.fullmatch("[1-9][0-9][0-9]", status):
            raise UsageError(f"--accept: {status!r} is not an HTTP status such as 403")
    return frozenset(map(int, filter(None, written)))
