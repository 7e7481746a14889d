"""The options of the commands that write rows: which pages, and which text."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch


def add_pass_options(parser: argparse.ArgumentParser) -> None:
    option(parser, "--include", "RE", "only URLs that match; may repeat", action="append")
    option(parser, "--exclude", "RE", "no URLs that match; may repeat", action="append")
    option(parser, "--processes", "N", "size of the Pool (default: one a core; 0 for none)")


def add_fact_options(parser: argparse.ArgumentParser) -> None:
    kinds = "only these kinds of page: article, product, listing, other"
    option(parser, "--kind", "KINDS", kinds, action="append")
    option(parser, "--published-since", "DATE", "only pages published on this day or later")


def add_text_options(parser: argparse.ArgumentParser) -> None:
    text = parser.add_argument_group("text")
    content = text.add_mutually_exclusive_group()
    option(content, "--keep", "CSS", "only these elements are content; may repeat", action="append")
    switch(content, "--full-text", "all visible text, with menus, headers and footers")
    option(text, "--drop", "CSS", "leave these elements out; may repeat", action="append")
    switch(text, "--comments", "keep the comments below an article")
    parser.set_defaults(keep=[], drop=[])


@contextmanager
def saying_warnings() -> Iterator[None]:
    """Show what a pass warns of, such as a PDF that it could not read."""
    log, handler = logging.getLogger("pagecrawl"), _Sayer(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"pagecrawl: warning: {record.getMessage()}")
