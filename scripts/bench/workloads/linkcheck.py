"""`links` beside lychee, on a built folder."""

import json
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bench import sites
from bench.contenders import CRAWL_FILE
from bench.harness import Bench
from bench.processes import Group
from bench.report import print_note
from pagecrawl.model.errors import PagecrawlError

_EVERY = 25  # of the files, one is taken away
_LYCHEE_FOUND_ERRORS = 2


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
        command = ["lychee", "--offline", "--include-fragments", "--format=json", str(root)]
        with Group(command, scratch) as group:
            lychee = group.wait([_LYCHEE_FOUND_ERRORS])
            errors = json.loads(group.output())["error_map"]
        crawl, _ = bench.pagecrawl(root, "--db", scratch / CRAWL_FILE)
        links, rows = bench.pagecrawl("links", scratch / CRAWL_FILE, "--format=jsonl", statuses=[3])
    theirs = {_name(error["url"]) for each in errors.values() for error in each}
    ours = {_name(json.loads(row)["target"]) for row in rows.splitlines()}
    if missed := sorted(theirs - ours):
        print_note(f"Found by lychee alone: {' '.join(missed[:10])}")
    bench.record("dead files that lychee finds", len(theirs), "over", 0, any_size=True)
    bench.record("of those, missed by links", len(missed), "at most", 0, any_size=True)
    bench.record("seconds: lychee", lychee.seconds)
    bench.record("seconds: the crawl", crawl.seconds)
    bench.record("seconds: links", links.seconds)


def _name(url: str) -> str:
    return Path(unquote(urlsplit(url).path)).name
