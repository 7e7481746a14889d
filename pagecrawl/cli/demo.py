"""Serve a generated site on loopback, and compare sequential mode with the Pool on it."""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pagecrawl.cli.compare import add_comparison_options, compare
from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.demo import DemoSite, serve
from pagecrawl.model.errors import UsageError
from pagecrawl.model.values import parse_duration


def add_arguments(parser: argparse.ArgumentParser) -> None:
    switch(parser, "--serve", "only serve the site, for trying the other commands")
    option(parser, "--pages", "N", "size of the site (default: 250)", default=250)
    option(parser, "--latency", "S", "time that each answer takes (default: 0.05)", default="0.05")
    option(parser, "--port", "N", "default: any that is free", default=0)
    add_comparison_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.pages < 1 or not 0 <= args.port <= 65535:
        raise UsageError("--pages must be 1 or more, and --port between 0 and 65535")
    site = DemoSite(pages=args.pages, latency=parse_duration(args.latency))
    with serve(site, port=args.port) as server:
        say(f"Serving {site.pages:,} pages with {site.latency * 1000:g} ms of latency.")
        if not args.serve:
            with _no_proxy():
                return compare([server.url], args)
        print(server.url, flush=True)
        has_proxy = any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ)
        direct = "no_proxy=127.0.0.1 " if has_proxy else ""
        say(f"Try: {direct}pagecrawl {server.url}   (Ctrl-C stops the server)")
        while True:
            time.sleep(3600)


@contextmanager
def _no_proxy() -> Iterator[None]:
    """No proxy can reach this machine's loopback address."""
    before = os.environ.get("no_proxy")
    os.environ.update(no_proxy="*")
    try:
        yield
    finally:
        os.environ.pop("no_proxy")
        if before is not None:
            os.environ.update(no_proxy=before)
