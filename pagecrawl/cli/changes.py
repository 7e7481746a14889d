"""List the pages that were added, changed and gone between two runs of a crawl file."""

import argparse

from pagecrawl.cli.crawlfile import crawl_file, open_crawl_file, output_in
from pagecrawl.cli.options import JSON
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import say
from pagecrawl.model.values import SWITCH
from pagecrawl.reports.changes import FORMATS, ChangeOptions, ChangeReport

CHANGED_STATUS = 3


ARGUMENTS = {
    **crawl_file(default="the last"),
    **ChangeOptions.declared(),
    **output_in(FORMATS),
    "json": JSON._replace(excludes=("format",)),
    "exit_code": Option(SWITCH, f"exit with status {CHANGED_STATUS} if there is a change"),
}


def run(args: argparse.Namespace) -> int:
    options = ChangeOptions.among(args.given)
    with open_crawl_file(args, default="last") as reader:
        report = ChangeReport(reader, options, progress=True)
        report.write(args.output, "json" if args.json else args.format)
        for sentence in report.summary():
            say(sentence)
    return CHANGED_STATUS if args.exit_code and report.has_changes else 0
