"""Write a report of a run, as one HTML file that needs no network."""

import argparse

from pagecrawl.cli.crawlfile import OUTPUT, crawl_file, open_crawl_file
from pagecrawl.model.output import Formats
from pagecrawl.reports.html import write_report

ARGUMENTS = {**crawl_file(), "output": OUTPUT}


def run(args: argparse.Namespace) -> int:
    Formats(["html"], {".html": "html", ".htm": "html"}).choose(args.output, None)
    with open_crawl_file(args) as reader:
        write_report(reader, args.output, progress=True)
    return 0
