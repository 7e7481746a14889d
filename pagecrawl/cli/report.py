"""Write a report of a run, as one HTML file that needs no network."""

import argparse

from pagecrawl.cli.crawlfile import add_crawl_file, open_crawl_file
from pagecrawl.model.errors import UsageError
from pagecrawl.model.output import format_of, open_output
from pagecrawl.reports.html import render_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser)
    parser.add_argument("-o", "--output", metavar="FILE.html", help="default: standard output")


def run(args: argparse.Namespace) -> int:
    try:
        format_of(args.output, {".html": "html", ".htm": "html"}, "html")
    except UsageError:
        raise UsageError(f"{args.output}: a report is HTML; end the name in .html") from None
    with open_crawl_file(args) as reader, open_output(args.output) as file:
        file.write(render_report(reader, progress=True).encode())
    return 0
