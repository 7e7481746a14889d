"""The options of the commands that write rows: which pages, which text, and in which format."""

import argparse
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.model.errors import UsageError

# Names that promise a format. Under any other name, a command writes its default one.
_FORMAT_EXTENSIONS = frozenset(
    {".arrow", ".csv", ".db", ".docx", ".epub", ".feather", ".htm", ".html", ".json", ".jsonl"}
    | {".md", ".ndjson", ".ods", ".parquet", ".pdf", ".sqlite", ".sqlite3", ".toml", ".tsv"}
    | {".wacz", ".warc", ".xls", ".xlsx", ".xml", ".yaml", ".yml"}
)


def add_pass_options(parser: argparse.ArgumentParser) -> None:
    option(parser, "--include", "RE", "only URLs that match; may repeat", action="append")
    option(parser, "--exclude", "RE", "no URLs that match; may repeat", action="append")
    option(parser, "--processes", "N", "size of the Pool (default: one a core; 0 for none)")
    parser.set_defaults(include=[], exclude=[])


def add_fact_options(parser: argparse.ArgumentParser) -> None:
    kinds = "only these kinds of page: article, product, listing, other"
    option(parser, "--kind", "KINDS", kinds, action="append")
    option(parser, "--published-since", "DATE", "only pages published on this day or later")
    parser.set_defaults(kind=[])


def add_text_options(parser: argparse.ArgumentParser) -> None:
    text = parser.add_argument_group("text")
    content = text.add_mutually_exclusive_group()
    option(content, "--keep", "CSS", "only these elements are content; may repeat", action="append")
    switch(content, "--full-text", "all visible text, with menus, headers and footers")
    option(text, "--drop", "CSS", "leave these elements out; may repeat", action="append")
    switch(text, "--comments", "keep the comments below an article")
    parser.set_defaults(keep=[], drop=[])


def format_of(path: str | None, formats: dict[str, str], default: str) -> str:
    """The format that a file's name asks for; `formats` is by extension, without any ".gz"."""
    extension = os.path.splitext((path or "").lower().removesuffix(".gz"))[1]
    if extension in _FORMAT_EXTENSIONS and extension not in formats:
        raise UsageError(
            f"{path}: this command writes no {extension} file; end the name in one of"
            f" {' '.join(formats)}, or choose with --format"
        )
    return formats.get(extension, default)


@contextmanager
def saying_warnings() -> Iterator[None]:
    """Show what a pass logs about single pages, such as a PDF that it could not read."""
    log, handler = logging.getLogger("pagecrawl.export"), _Sayer(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"pagecrawl: warning: {record.getMessage()}")
