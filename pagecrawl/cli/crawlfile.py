"""What the commands that read a crawl file share: its arguments, its notices, and an output."""

import argparse
import logging
from contextlib import AbstractContextManager
from typing import Literal

from pagecrawl.cli.options import positional
from pagecrawl.model.options import Option, Use
from pagecrawl.model.output import Formats
from pagecrawl.model.terminal import logging_to, say
from pagecrawl.model.values import RUN, choice, text
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader

OUTPUT = Option(text("PATH"), "default: standard output", use=Use.OUTPUT)


def crawl_file(default: str = "the last with pages") -> dict[str, Option]:
    return {
        "db": positional(text("DB"), "a crawl file"),
        "run": Option(RUN, f"which run to read (default: {default})"),
    }


def output_in(formats: Formats) -> dict[str, Option]:
    help = f"default: by PATH's extension, or {formats.names[0]}"
    return {"output": OUTPUT, "format": Option(choice(*formats.names), help, use=Use.OUTPUT)}


def open_crawl_file(
    args: argparse.Namespace, default: Literal["last"] | None = None, reads_text: bool = True
) -> CrawlReader:
    """Says so if the run is not the file's last, or is partial or thin."""
    reader = CrawlReader(args.db, args.run or default)
    for notice in notices(reader, args.run is not None, reads_text):
        say(notice)
    return reader


def saying_warnings() -> AbstractContextManager[None]:
    """Show what a pass warns of, such as a PDF that it could not read."""
    return logging_to(lambda line: say(f"pagecrawl: warning: {line}"), logging.WARNING)
