"""Write a report of a crawl file's last run, as one HTML file that needs no network."""

import argparse

from pagecrawl.output import open_output
from pagecrawl.reports.html import render_report
from pagecrawl.store.reader import CrawlReader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    parser.add_argument("-o", "--output", metavar="FILE.html", help="default: standard output")


def run(args: argparse.Namespace) -> int:
    with CrawlReader(args.db) as reader, open_output(args.output) as file:
        file.write(render_report(reader, progress=True).encode())
    return 0
