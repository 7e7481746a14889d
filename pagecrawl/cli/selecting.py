"""The options of the commands that write rows: which pages, and in which format."""

import argparse

from pagecrawl.cli.options import option

ROW_EXTENSIONS = {".csv": "csv", ".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def add_pass_options(parser: argparse.ArgumentParser) -> None:
    option(parser, "--include", "RE", "only URLs that match; may repeat", action="append")
    option(parser, "--exclude", "RE", "no URLs that match; may repeat", action="append")
    option(parser, "--processes", "N", "size of the Pool (default: one a core; 0 for none)")
    parser.set_defaults(include=[], exclude=[])


def format_of(path: str | None, formats: dict[str, str], default: str) -> str:
    """The format that a file's name asks for; `formats` is by extension."""
    name = (path or "").lower()
    return next((format for end, format in formats.items() if name.endswith(end)), default)
