"""Write one document to standard output, obeying robots.txt and following redirects."""

import argparse
import sys

from pagecrawl.api.documents import Fetcher
from pagecrawl.cli import options
from pagecrawl.cli.messages import say
from pagecrawl.cli.running import exit_status_of
from pagecrawl.cli.selecting import add_text_options
from pagecrawl.content.page import Page
from pagecrawl.content.readers import is_readable
from pagecrawl.content.text import Cleaner
from pagecrawl.model.config import Use
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.terminal import printable
from pagecrawl.run.run import problem_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument(
        "--format",
        choices=("raw", "markdown", "text"),
        default="raw",
        help="the document as it came (the default), or its main content",
    )
    add_text_options(parser)
    options.add_groups(parser, options.REQUESTS | Use.CACHE)


def run(args: argparse.Namespace) -> int:
    cleaner = Cleaner(args.keep, args.drop, args.full_text, comments=args.comments)
    with Fetcher(options.config_from(args)) as fetcher:
        visit = fetcher.fetch(args.url)
    if visit.state != "page":
        say(f"pagecrawl: {visit.url}: {problem_of(visit)}")
        return exit_status_of(visit)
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
