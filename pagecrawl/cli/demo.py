"""Serve a generated site on loopback, and compare sequential mode with the Pool on it."""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pagecrawl.cli.compare import COMPARISON_OPTIONS, compare
from pagecrawl.demo import DemoSite, serve
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import say
from pagecrawl.model.values import DURATION, SWITCH, count

ARGUMENTS = {
    "serve": Option(SWITCH, "only serve the site, for trying the other commands"),
    "pages": Option(count(1), "size of the site", 250),
    "latency": Option(DURATION, "time that each answer takes", 0.05),
    "port": Option(count(0), "default: any that is free"),
    **COMPARISON_OPTIONS,
}


def run(args: argparse.Namespace) -> int:
    site = DemoSite(pages=args.pages, latency=args.latency)
    with serve(site, port=args.port or 0) as server:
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
