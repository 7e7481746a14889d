"""`links` beside lychee, on a built folder."""

import json
import shutil
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bench import sites
from bench.contenders import CRAWL_FILE
from bench.harness import Bench
from bench.processes import Group
from bench.report import print_note
from pagecrawl.model.errors import PagecrawlError

_EVERY = 25  # of the files, one is taken away
_LYCHEE_FOUND_ERRORS = 2


class _Run(NamedTuple):
    lychee: float  # seconds
    crawl: float
    links: float
    theirs: set[str]  # the names of the dead files
    ours: set[str]


def folder(bench: Bench) -> None:
    """A copy of postgresql-doc-15 with every 25th file removed; anchors are checked too."""
    if not shutil.which("lychee"):
        raise PagecrawlError("lychee is missing (conda-forge has it)")
    with bench.folder() as scratch:
        root = scratch / "site"
        for number, (path, (_, body)) in enumerate(
            sorted(sites.documentation("postgresql-doc-15").files.items()), 1
        ):
            if number % _EVERY or path == "/index.html":
                (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
                (root / path[1:]).write_bytes(body)
        runs: list[_Run] = []
        while bench.wants_run([run.crawl + run.links for run in runs]):
            runs.append(_run(bench, root))
    theirs, ours = runs[0].theirs, runs[0].ours
    if missed := sorted(theirs - ours):
        print_note(f"Found by lychee alone: {' '.join(missed[:10])}")
    bench.record("dead files that lychee finds", len(theirs), "over", 0, any_size=True)
    bench.record("of those, missed by links", len(missed), "at most", 0, any_size=True)
    bench.record("seconds: lychee", median(run.lychee for run in runs))
    bench.record("seconds: the crawl", median(run.crawl for run in runs))
    bench.record("seconds: links", median(run.links for run in runs))
    times = median((run.crawl + run.links) / run.lychee for run in runs)
    bench.record("the two together, times lychee's", times, "at most", 1.5)


def _run(bench: Bench, root: Path) -> _Run:
    command = ["lychee", "--offline", "--include-fragments", "--format=json", str(root)]
    with bench.folder() as scratch:
        with Group(command, scratch) as group:
            lychee = group.wait([_LYCHEE_FOUND_ERRORS])
            errors = json.loads(group.output())["error_map"]
        crawl, _ = bench.pagecrawl(root, "--db", scratch / CRAWL_FILE)
        links, rows = bench.pagecrawl("links", scratch / CRAWL_FILE, "--format=jsonl", statuses=[3])
    theirs = {_name(error["url"]) for each in errors.values() for error in each}
    ours = {_name(json.loads(row)["target"]) for row in rows.splitlines()}
    return _Run(lychee.seconds, crawl.seconds, links.seconds, theirs, ours)


def _name(url: str) -> str:
    return Path(unquote(urlsplit(url).path)).name
