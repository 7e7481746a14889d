"""Load pages for the crawls that name the same broker, until stopped."""

import argparse
from contextlib import closing

from pagecrawl.cli.options import BROKER_VARIABLE
from pagecrawl.cluster import require_extra
from pagecrawl.fetch.browser.finding import find_browser
from pagecrawl.fetch.job import check_settings
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import logging_to, say
from pagecrawl.model.values import SWITCH, count, text

ARGUMENTS = {
    "broker": Option(text("URL"), f"redis:// or rediss:// (default: ${BROKER_VARIABLE})"),
    "processes": Option(count(1), "size of the Pool", Config.processes),
    # A node gets only what the hosts' limits let through, so threads to spare do no harm.
    "threads": Option(count(1), "requests in flight in each process", 20),
    "ca_bundle": Option(text("FILE"), "for sites, trust these instead of the system's"),
    "browser": Option(text("PATH"), "for --render (default: a Chromium that is installed)"),
    "no_browser": Option(SWITCH, "take no renderings", excludes=("browser",)),
}


def run(args: argparse.Namespace) -> int:
    if not args.broker:
        raise UsageError(f"give --broker URL, or set {BROKER_VARIABLE}")
    check_settings(Config(ca_bundle=args.ca_bundle))
    require_extra()
    from pagecrawl.cluster.broker import Broker
    from pagecrawl.cluster.node import Node
    from pagecrawl.cluster.runner import JobRunner

    browser = None if args.no_browser else _browser(args.browser)
    broker = Broker(args.broker)
    runner = JobRunner(args.processes, args.threads, args.ca_bundle, browser)
    with closing(runner.pool), logging_to(say):
        return 128 + Node(broker, runner, has_browser=bool(browser)).run()


def _browser(named: str | None) -> str | None:
    """A node without one takes every job but renderings."""
    try:
        return find_browser(named)
    except PagecrawlError:
        if named:
            raise
        return None
