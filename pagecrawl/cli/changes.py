"""List the pages that were added, changed and gone between two runs of a crawl file."""

import argparse

from pagecrawl.cli.crawlfile import add_crawl_file, open_crawl_file, options_of
from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.reports.changes import FORMATS, ChangeReport

CHANGED_STATUS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser, default="the last")
    option(parser, "--since", "RUN", "the run to compare with (default: the one before)", type=int)
    switch(parser, "--text", "count a page as changed only if its title, text or links differ")
    option(parser, "--drop", "CSS", "--text, less these elements; may repeat", action="append")
    switch(parser, "--diff", "show how the text of each changed page differs")
    formats = parser.add_mutually_exclusive_group()
    switch(formats, "--json", "print JSON")
    formats.add_argument("--format", choices=FORMATS, help="default: by FILE's extension, or text")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    switch(parser, "--exit-code", f"exit with status {CHANGED_STATUS} if there is a change")


def run(args: argparse.Namespace) -> int:
    options = options_of(args, "json", "format", "output", "exit_code")
    with open_crawl_file(args, default="last") as reader:
        report = ChangeReport(reader, progress=True, **options)
        report.write(args.output, "json" if args.json else args.format)
        for sentence in report.summary():
            say(sentence)
    return CHANGED_STATUS if args.exit_code and report.has_changes else 0
