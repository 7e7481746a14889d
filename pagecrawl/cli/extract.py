"""Pull fields out of a crawl's pages with CSS or XPath: a row for each page, or for each item."""

import argparse

from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option
from pagecrawl.cli.selecting import ROW_EXTENSIONS, add_pass_options, format_of
from pagecrawl.export.extract import Extraction
from pagecrawl.export.rows import write_rows
from pagecrawl.export.selection import Selection
from pagecrawl.output import open_output
from pagecrawl.store.reader import CrawlReader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    parser.add_argument(
        "fields",
        nargs="+",
        metavar="NAME=SELECTOR",
        help="CSS, CSS@ATTRIBUTE or xpath:EXPRESSION; the first match, or with NAME[] all",
    )
    option(parser, "--each", "CSS", "a row for each such element; selectors then look inside it")
    parser.add_argument(
        "--format", choices=("csv", "jsonl"), help="default: by FILE's extension, or csv"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    add_pass_options(parser)


def run(args: argparse.Namespace) -> int:
    extraction = Extraction(args.fields, args.each)
    format = args.format or format_of(args.output, ROW_EXTENSIONS, "csv")
    with CrawlReader(args.db) as reader:
        selection = Selection(reader, args.include, args.exclude, processes=args.processes)
        with open_output(args.output) as file:
            rows = extraction.rows(selection)
            write_rows(file, format, extraction.columns, rows)
    for selector in extraction.unmatched():
        say(f"pagecrawl: warning: {selector} matched nothing on any page")
    return 0
