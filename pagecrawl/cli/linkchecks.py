"""What `links` and `audit` share: their options, a check in the foreground, and the exit status."""

import argparse
from typing import TYPE_CHECKING

from pagecrawl.cli.crawlfile import output_in
from pagecrawl.cli.options import QUIET, REQUESTS, VERBOSE, crawl_options
from pagecrawl.export.rows import ROW_EXTENSIONS
from pagecrawl.linkcheck import STATUSES, LinkCheck
from pagecrawl.model.options import Option, Use
from pagecrawl.model.output import Formats
from pagecrawl.model.terminal import say
from pagecrawl.model.values import PATTERNS, SWITCH

if TYPE_CHECKING:
    from pagecrawl.run.run import Run

BROKEN_STATUS = 3
INCONCLUSIVE_STATUS = 8
_FORMATS = Formats(("table", "csv", "jsonl", "junit"), ROW_EXTENSIONS | {".xml": "junit"})
_KEYWORDS = {
    "check": Option(SWITCH, "ask for the targets that the crawl did not, at the crawl's own pace"),
    "external": Option(SWITCH, "--check, on other hosts too"),
    "recheck": Option(SWITCH, "--check, also what an earlier check has answered"),
    "exclude": Option(PATTERNS, "pass over targets that match"),
    "accept": Option(STATUSES, "statuses that count as fine: 403,999"),
    **crawl_options(Use.SPEED | REQUESTS),
}
CHECK_OPTIONS = {**_KEYWORDS, **output_in(_FORMATS), "verbose": VERBOSE, "quiet": QUIET}


class ForegroundCheck(LinkCheck):
    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__(**{name: args.given[name] for name in args.given.keys() & _KEYWORDS})
        self.format = _FORMATS.choose(args.output, args.format)
        self.progress = not args.quiet
        self._verbose = args.verbose
        self._stopped = 0  # the exit status for the signal that stopped the check

    def run_to_end(self, run: "Run") -> bool:
        from pagecrawl.cli.running import run_in_foreground  # late, as in LinkCheck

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
