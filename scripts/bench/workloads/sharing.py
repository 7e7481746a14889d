"""Many names on one server, which other people want to use too."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from time import monotonic

from bench.harness import Bench
from pagecrawl.model.errors import PagecrawlError

VISIT_SECONDS = 0.05  # between the other visitor's requests


def subdomains(bench: Bench) -> None:
    """500 subdomains of a stock Apache, beside 500 pages of one of its hosts."""
    sys.path.append(str(Path(__file__).parents[3]))
    import pytest

    from tests.apps.apache import SharedApache

    pages = bench.size(500)
    seconds: dict[str, list[float]] = {"pages": [], "names": []}
    waits: dict[str, list[float]] = {"pages": [], "names": []}
    missed = 0
    while bench.wants_run(seconds["names"]):
        for index in seconds:
            try:
                # A new one each time, since Apache keeps the processes that a crawl made it start.
                with SharedApache(pages) as apache, _visitor(apache.port, waits[index]):
                    seed = apache.url(f"/{index}.html")
                    usage, output = bench.pagecrawl(seed, "--scope=domain", "--json")
            except pytest.skip.Exception as missing:
                raise PagecrawlError(str(missing)) from None
            seconds[index].append(usage.seconds)
            missed += 1 + pages - json.loads(output)["pages"]
    bench.record("pages missed", missed, "at most", 0, any_size=True)
    bench.record("seconds: one host", median(seconds["pages"]))
    bench.record("seconds: subdomains", median(seconds["names"]))
    ratio = median(seconds["names"]) / median(seconds["pages"])
    bench.record("times the one host's time", ratio, "at most", 2)
    bench.record("another visitor's longest wait: one host", max(waits["pages"]))
    bench.record("another visitor's longest wait: subdomains", max(waits["names"]), "under", 1)


@contextmanager
def _visitor(port: int, waits: list[float]) -> Iterator[None]:
    """Asks for a page again and again, each time on a new connection."""
    over = threading.Event()

    def visit() -> None:
        while not over.wait(VISIT_SECONDS):
            start = monotonic()
            with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                try:
                    connection.request("GET", "/0.html")
                    connection.getresponse().read()
                finally:
                    waits.append(monotonic() - start)

    thread = threading.Thread(target=visit)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
