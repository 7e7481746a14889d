"""Pull out products, articles or tables, or fields by CSS, XPath or JSON path."""

import argparse

from pagecrawl.cli.crawlfile import crawl_file, open_crawl_file, output_in, saying_warnings
from pagecrawl.export.extract import FORMATS, Extraction, ExtractOptions

ARGUMENTS = {**crawl_file(), **output_in(FORMATS), **ExtractOptions.declared()}


def run(args: argparse.Namespace) -> int:
    extraction = Extraction(ExtractOptions.among(args.given))
    # Pages with little text may be just right: fields are often in attributes and scripts.
    with open_crawl_file(args, reads_text=False) as reader, saying_warnings():
        extraction.write(reader, args.output, args.format)
    return 0
