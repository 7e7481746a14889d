"""Crawling with a browser, beside the crawlers that do so through Playwright."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.contenders import CRAWL_FILE, install
from bench.harness import Bench
from bench.processes import PAGECRAWL, Group
from bench.report import print_note, print_table
from bench.script_sites import ScriptSite
from pagecrawl import open_crawl
from pagecrawl.fetch.browser.finding import find_browser
from pagecrawl.model.errors import PagecrawlError

TABS = 4
PAGES = 100
_BENCH = Path(__file__).parents[1]
_VENV = _BENCH.parents[1] / ".tools" / "browser-peers"
_REQUIREMENTS = ("scrapy~=2.19.0", "scrapy-playwright", "crawlee[playwright]~=1.11.0", "uvloop")
_PEERS = {"scrapy": "scrapy_playwright_spider.py", "crawlee": "crawlee_playwright_crawler.py"}
_LAST_TO_COME = "main li a"  # without a selector to wait for, the peers lose most of each page
_ONLY_LOOPBACK = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--no-proxy-server",
)
_METHOD = f"""Each crawls until it has {PAGES} pages, {TABS} at once, in the same browser, and loads
no images or fonts. The peers are given a selector to wait for, and pagecrawl none. "scrapy" is
scrapy-playwright. CPU and memory are of every process, the browser's too. A page is whole if it has
its marker."""


class Measures(NamedTuple):
    seconds: float
    cpu: float
    memory: int  # at the peak
    whole: int  # pages


def react(bench: Bench) -> None:
    """100 pages of a React site at 20 ms, rendered; needs $PAGECRAWL_SCRIPT_SITES."""
    folder = os.environ.get("PAGECRAWL_SCRIPT_SITES")
    if not folder:
        print_note("Left out: PAGECRAWL_SCRIPT_SITES does not name the folder of the built sites.")
        return
    print_note(_METHOD)
    names = ["pagecrawl", *(name for name in _PEERS if name in bench.peers)]
    if len(names) > 1:
        install(_VENV, *_REQUIREMENTS)
    runs: dict[str, list[Measures]] = {name: [] for name in names}
    with _served(folder) as seed:
        markers = ScriptSite(Path(folder), "react").markers
        while due := [name for name in names if bench.wants_run([r.seconds for r in runs[name]])]:
            for name in due:
                runs[name].append(_measure(bench, name, seed, markers))
    middle = {name: Measures(*map(median, zip(*runs[name], strict=True))) for name in names}
    print_table(
        ("", "runs", "seconds", "CPU s", "CPU ms/page", "peak MB", "whole pages"),
        [_row(name, len(runs[name]), middle[name]) for name in names],
        "<>>>>>>",
    )
    lost = max(PAGES - run.whole for run in runs["pagecrawl"])
    bench.record("pages missed or not whole", lost, "at most", 0, any_size=True)
    ours = middle["pagecrawl"]
    for name in _PEERS:
        theirs = middle.get(name)
        ratio = theirs and (ours.whole / ours.cpu) / (theirs.whole / theirs.cpu)
        bench.record(f"pages a CPU second, times {name}", ratio, "at least", 3)
    crawlee = middle.get("crawlee")
    bench.record(
        "share of crawlee's memory", crawlee and ours.memory / crawlee.memory, "at most", 1
    )


@contextmanager
def _served(folder: str) -> Iterator[str]:
    command = [sys.executable, str(_BENCH / "script_sites.py"), folder, "react"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            if not (seed := server.stdout.readline().strip()):
                raise PagecrawlError(f"{folder} does not hold the built sites")
            yield seed
        finally:
            server.kill()


def _measure(bench: Bench, name: str, seed: str, markers: dict[str, str]) -> Measures:
    meter = [sys.executable, str(_BENCH / "tree.py"), "cost.json"]
    with bench.folder() as folder:
        with Group([*meter, *_command(name, seed)], folder) as group:
            group.wait()
        if name == "pagecrawl":
            with open_crawl(folder / CRAWL_FILE) as crawl:
                pages = {page.url: page.html for page in crawl.pages()}
        else:
            pages = dict(map(json.loads, group.output().splitlines()))
        cost = json.loads((folder / "cost.json").read_text())
    whole = sum(marker in pages.get(seed + path[1:], "") for path, marker in markers.items())
    if not whole:
        raise PagecrawlError(f"{name} rendered no page whole")
    return Measures(cost["seconds"], cost["cpu"], max(cost["memory"]), whole)


def _command(name: str, seed: str) -> list[str]:
    browser = find_browser(None)
    if name == "pagecrawl":
        options = "--render=auto", f"--tabs={TABS}", f"--browser={browser}", f"--db={CRAWL_FILE}"
        return [*PAGECRAWL, seed, f"--max-pages={PAGES}", *options]
    program = str(_VENV / "bin" / "python"), str(_BENCH / "peers" / _PEERS[name])
    return [*program, str(TABS), str(PAGES), seed, _LAST_TO_COME, browser, *_ONLY_LOOPBACK]


def _row(name: str, runs: int, measures: Measures) -> list[str]:
    seconds, cpu, memory, whole = measures
    figures = seconds, cpu, cpu / whole * 1000, memory / 1e6, whole
    return [name, str(runs), *(f"{figure:,.0f}" for figure in figures)]
