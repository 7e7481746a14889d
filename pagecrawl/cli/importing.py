"""Read WARC files into a new run of a crawl file, for export, search, links and changes."""

import argparse
import json
import os

from tqdm import tqdm

from pagecrawl.archive.importing import import_warc
from pagecrawl.cli.options import option, switch
from pagecrawl.cli.summaries import format_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("warc", nargs="+", metavar="FILE", help="a .warc or .warc.gz file")
    option(parser, "--db", "DB", "the crawl file, which is made if there is none", required=True)
    option(parser, "--max-size", "SIZE", "the largest body (default: 32M a page, 64G a file)")
    option(parser, "--keep-runs", "N", "how many runs the crawl file keeps (default: 2)")
    switch(parser, "--json", "print the summary as JSON")


def run(args: argparse.Namespace) -> int:
    size = sum(map(os.path.getsize, filter(os.path.isfile, args.warc)))
    with tqdm(
        desc="import", total=size, unit="B", unit_scale=True, leave=False, disable=None
    ) as bar:
        summary = import_warc(
            args.warc,
            args.db,
            max_size=args.max_size,
            keep_runs=args.keep_runs,
            progress=bar.update,
        )
    print(json.dumps(summary) if args.json else format_summary(summary))
    return 0
