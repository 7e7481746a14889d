"""The counts of a crawl file's last run; or what became of one URL, why, and the path to it."""

import argparse
import json
import time
from typing import Any

from pagecrawl.cli.options import option, switch
from pagecrawl.cli.progress import describe
from pagecrawl.cli.summaries import format_summary
from pagecrawl.errors import PagecrawlError
from pagecrawl.records import Visit
from pagecrawl.store.reader import CrawlReader
from pagecrawl.terminal import printable
from pagecrawl.urls import canonical, seed_url


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    which = parser.add_mutually_exclusive_group()
    option(which, "--url", "URL", "explain this URL")
    which.add_argument(
        "--list",
        choices=("page", "redirect", "failed", "skipped", "pending"),
        help="print every URL that is in this state",
    )
    switch(parser, "--json", "print JSON")


def run(args: argparse.Namespace) -> int:
    with CrawlReader(args.db) as reader:
        if args.url:
            _explain(reader, args.url, args.json)
        elif args.list:
            for visit in reader.visits(args.list):
                print(json.dumps(_as_row(visit)) if args.json else printable(describe(visit)))
        elif args.json:
            print(json.dumps(reader.summary()))
        else:
            seeds = reader.run.seeds
            more = f" and {len(seeds) - 1:,} more" if len(seeds) > 1 else ""
            started = time.strftime("%Y-%m-%d %H:%M", time.localtime(reader.run.started_at))
            print(printable(f"Run {reader.run.id} of {seeds[0]}{more}, started {started}"))
            print(format_summary(reader.summary()))
    return 0


def _explain(reader: CrawlReader, url: str, as_json: bool) -> None:
    path = reader.path_to(printable(url)) or reader.path_to(url := canonical(seed_url(url)))
    if not path:
        raise PagecrawlError(f"{url} is not in this crawl: no page that it loaded links there")
    if as_json:
        print(json.dumps({**_as_row(path[-1]), "path": [visit.url for visit in path]}))
        return
    print(printable(describe(path[-1])))
    print("Reached by:")
    for visit in path:
        print(printable(f"  {visit.depth:3}  {visit.url}"))


def _as_row(visit: Visit) -> dict[str, Any]:
    names = ("url", "state", "reason", "message", "location", "depth", "referrer")
    status = visit.response.status if visit.response else None
    return {**{name: getattr(visit, name) for name in names}, "status": status}
