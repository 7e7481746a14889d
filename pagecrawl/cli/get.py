"""Write one document to standard output, obeying robots.txt and following redirects."""

import argparse
import sys

from pagecrawl.cli.options import REQUESTS, crawl_options, positional
from pagecrawl.content.lines import TextOptions
from pagecrawl.content.page import Page
from pagecrawl.content.readers import is_readable
from pagecrawl.content.text import Cleaner
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.options import Option, Use
from pagecrawl.model.reasons import reason_of
from pagecrawl.model.records import problem_of
from pagecrawl.model.terminal import printable, say
from pagecrawl.model.values import choice, text
from pagecrawl.run.fetcher import Fetcher
from pagecrawl.selection.options import TextChoice

ARGUMENTS = {
    "url": positional(text("URL"), "the document's address"),
    "format": Option(
        choice("raw", "markdown", "text"), "the document as it came, or its main content", "raw"
    ),
    **TextChoice.declared(),
    **crawl_options(REQUESTS | Use.CACHE),
}


def run(args: argparse.Namespace) -> int:
    cleaner = Cleaner(TextOptions(args.keep, args.drop, args.full_text, args.comments))
    with Fetcher(Config.among(args.given)) as fetcher:
        visit = fetcher.fetch(args.url)
    if visit.state != "page":
        say(f"pagecrawl: {visit.url}: {problem_of(visit)}")
        return reason_of(visit.reason).exit_status
    page = Page(visit)
    if args.format == "raw":
        _write(page.html, page.html.encode() if page.rendered else page.body)
        return 0
    text = cleaner.markdown(page) if args.format == "markdown" else cleaner.read(page).text
    text = text.rstrip("\n")
    if text:
        _write(text, f"{text}\n".encode())
    if not is_readable(page.url, page.content_type):
        raise PagecrawlError(f"{page.url}: {page.content_type} has no text to read")
    if page.problem or not text:
        say(f"pagecrawl: {page.url}: {page.problem or 'the page has no text'}")
    return 1 if page.problem and not text else 0


def _write(text: str, data: bytes) -> None:
    if sys.stdout.isatty():
        print(printable(text.replace("\r\n", "\n"), keep="\n\t"))
    else:
        sys.stdout.buffer.write(data)
