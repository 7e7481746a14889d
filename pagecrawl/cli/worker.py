"""Load pages for the crawls that name the same broker, until stopped."""

import argparse
import logging
import os

from pagecrawl.cli.options import BROKER_VARIABLE, option, switch
from pagecrawl.cluster import require_extra
from pagecrawl.fetch.browser.finding import find_browser
from pagecrawl.fetch.loader import check_settings
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.terminal import printable


class _PrintableLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    option(parser, "--broker", "URL", f"redis:// or rediss:// (default: ${BROKER_VARIABLE})")
    option(parser, "--processes", "N", "requests at once (default: 10)", default=Config.processes)
    option(parser, "--ca-bundle", "FILE", "for sites, trust these instead of the system's")
    group = parser.add_mutually_exclusive_group()
    option(group, "--browser", "PATH", "for --render (default: a Chromium that is installed)")
    switch(group, "--no-browser", "take no renderings")


def run(args: argparse.Namespace) -> int:
    url = args.broker or os.environ.get(BROKER_VARIABLE)
    if not url:
        raise UsageError(f"give --broker URL, or set {BROKER_VARIABLE}")
    if args.processes < 1:
        raise UsageError(f"--processes must be a whole number, 1 or more: {args.processes}")
    check_settings(Config(ca_bundle=args.ca_bundle))
    require_extra()
    from pagecrawl.cluster.broker import Broker
    from pagecrawl.cluster.node import Node

    browser = None if args.no_browser else _browser(args.browser)
    node = Node(Broker(url), args.processes, args.ca_bundle, browser)
    log, handler = logging.getLogger("pagecrawl"), logging.StreamHandler()
    handler.setFormatter(_PrintableLines())
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        return 128 + node.run()
    finally:
        log.removeHandler(handler)


def _browser(named: str | None) -> str | None:
    """A node without one takes every job but renderings."""
    try:
        return find_browser(named)
    except PagecrawlError:
        if named:
            raise
        return None
