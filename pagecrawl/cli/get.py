"""Write one document to standard output, obeying robots.txt and following redirects."""

import argparse
import sys

from pagecrawl.api.documents import Fetcher
from pagecrawl.api.run import problem_of
from pagecrawl.cli import options
from pagecrawl.cli.messages import say
from pagecrawl.cli.running import exit_status_of
from pagecrawl.content.page import Page
from pagecrawl.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    options.add_request_options(parser)
    options.add_cache_options(parser)


def run(args: argparse.Namespace) -> int:
    with Fetcher(options.config_from(args)) as fetcher:
        visit = fetcher.fetch(args.url)
    if visit.state != "page":
        say(f"pagecrawl: {visit.url}: {problem_of(visit)}")
        return exit_status_of(visit)
    page = Page(visit)
    if sys.stdout.isatty():
        print(printable(page.html.replace("\r\n", "\n"), keep="\n\t"))
    else:
        sys.stdout.buffer.write(page.body)
    return 0
