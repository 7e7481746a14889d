"""Pull out products, articles or tables, or fields by CSS, XPath or JSON path."""

import argparse

from pagecrawl.cli.crawlfile import add_crawl_file, options_of
from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.cli.selecting import add_fact_options, add_pass_options, saying_warnings
from pagecrawl.export.extract import FORMATS, Extraction
from pagecrawl.model.keywords import call, take
from pagecrawl.selection.selection import Selection
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser)
    parser.add_argument(
        "fields",
        nargs="*",
        metavar="NAME=SELECTOR",
        help="CSS, CSS@ATTRIBUTE, xpath:EXPR or json:PATH; the first match, or with NAME[] all",
    )
    items = parser.add_mutually_exclusive_group()
    option(items, "--each", "CSS", "a row for each such element; selectors then look inside it")
    option(items, "--table", "CSS", "a row for each row of such a table, named by its header")
    switch(items, "--products", "a row for each product: name, price, currency, stock, SKU, brand")
    switch(items, "--articles", "a row for each article: headline, author, dates and text")
    watch = parser.add_mutually_exclusive_group()
    switch(watch, "--changed", "a row for each value that has changed: url, field, old, new")
    switch(watch, "--history", "a row for each page and kept run in which a value differs")
    option(parser, "--since", "RUN", "with --changed: compare with this run", type=int)
    parser.add_argument("--format", choices=FORMATS, help="default: by FILE's extension, or csv")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    add_pass_options(parser)
    add_fact_options(parser)


def run(args: argparse.Namespace) -> int:
    options = options_of(args, "output", "format")
    extraction = take(options, Extraction)
    with CrawlReader(args.db, args.run) as reader, saying_warnings():
        _say_notices(reader, chosen=args.run is not None)
        extraction.write(call(Selection, reader, **options), args.output, args.format)
    return 0


def _say_notices(reader: CrawlReader, chosen: bool) -> None:
    """Not that pages have little text: fields are often in attributes and scripts."""
    warnings = tuple(each["message"] for each in reader.noted_warnings())
    for notice in notices(reader, chosen):
        if not notice.endswith(warnings):
            say(notice)
