"""Read WARC files into a new run of a crawl file, for export, search, links and changes."""

import argparse
import json
import os

from tqdm import tqdm

from pagecrawl.archive.importing import import_warc
from pagecrawl.cli.options import JSON, positional
from pagecrawl.cli.summaries import format_summary
from pagecrawl.model.config import OPTIONS
from pagecrawl.model.options import Option, Use
from pagecrawl.model.values import SIZE, text, texts

ARGUMENTS = {
    "warc": positional(texts("FILE"), "a .warc or .warc.gz file"),
    "db": Option(text("DB"), "the crawl file, which is made if there is none", use=Use.REQUIRED),
    "max_size": Option(SIZE, "the largest body (default: 32M a page, 64G a file)"),
    "keep_runs": OPTIONS["keep_runs"],
    "json": JSON,
}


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
