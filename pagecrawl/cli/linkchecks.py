"""What `links` and `audit` share: their options, a check in the foreground, and the exit status."""

import argparse

from pagecrawl.cli import options
from pagecrawl.cli.crawlfile import options_of
from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.cli.running import run_in_foreground
from pagecrawl.export.rows import ROW_EXTENSIONS
from pagecrawl.linkcheck import LinkCheck
from pagecrawl.model.config import Use
from pagecrawl.model.output import format_of
from pagecrawl.run.run import Run

BROKEN_STATUS = 3
INCONCLUSIVE_STATUS = 8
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


class ForegroundCheck(LinkCheck):
    def __init__(self, args: argparse.Namespace, *own_options: str) -> None:
        given = options_of(args, "format", "output", "verbose", "quiet", *own_options)
        given["broker"] = options.config_from(args, db=None).broker
        super().__init__(**given)
        self.format = args.format or format_of(args.output, _EXTENSIONS, "table")
        self.progress = not args.quiet
        self._verbose = args.verbose
        self._stopped = 0  # the exit status for the signal that stopped the check

    def run_to_end(self, run: Run) -> bool:
        self._stopped = run_in_foreground(run, self._verbose, not self.progress, "checking ")
        if self._stopped:
            say("The check was stopped. Its answers are kept: --check goes on from here.")
        return not self._stopped

    def exit_status(self, found_fault: bool, doubt: str | None) -> int:
        if self._stopped or found_fault:
            return self._stopped or BROKEN_STATUS
        if doubt:
            say(f"No fault was found, but that is no pass: {doubt}.")
        return INCONCLUSIVE_STATUS if doubt else 0
