"""A run's counts; the file's runs; or what became of one URL, why, and the path to it."""

import argparse
import json
import time
from typing import Any, get_args

from pagecrawl.cli.crawlfile import crawl_file
from pagecrawl.cli.options import JSON
from pagecrawl.cli.summaries import describe, format_summary
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.options import Option
from pagecrawl.model.records import State, Visit, status_of
from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import canonical, page_url, seed_url
from pagecrawl.model.values import SWITCH, choice, text
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun

ARGUMENTS = {
    **crawl_file(default="the last"),
    "url": Option(text("URL"), "explain this URL", excludes=("list", "runs")),
    "list": Option(choice(*get_args(State)), "print every URL in this state", excludes=("runs",)),
    "runs": Option(SWITCH, "list the runs that the file holds"),
    "json": JSON,
}


def run(args: argparse.Namespace) -> int:
    with CrawlReader(args.db, args.run or "last") as reader:
        if args.runs:
            _list_runs(reader, args.json)
        elif args.url:
            _explain(reader, args.url, args.json)
        elif args.list:
            for visit in reader.visits(args.list):
                print(json.dumps(_as_row(visit)) if args.json else printable(describe(visit)))
        elif args.json:
            print(json.dumps(reader.summary()))
        else:
            _print_summary(reader)
    return 0


def _print_summary(reader: CrawlReader) -> None:
    run, whole = reader.run, reader.history.last_whole()
    print(printable(f"Run {run.id} of {_origin_of(reader, run)}, started {_start_of(run)}"))
    print(format_summary(reader.summary()))
    if whole and whole.id < run.id:
        print(f"The last whole run is run {whole.id}.")


def _list_runs(reader: CrawlReader, as_json: bool) -> None:
    summaries = [(run, reader.summary_of(run)) for run in reader.runs()]
    if as_json:
        rows = [
            {"run": run.id, "started_at": run.started_at, "seeds": run.seeds, **summary}
            for run, summary in summaries
        ]
        print(json.dumps(rows))
        return
    line = "{:>4}  {:16}  {:11}  {:8}  {:>9}  {:>7}  {}".format
    print(line("run", "started", "state", "complete", "pages", "failed", "of"))
    for run, summary in summaries:
        counts = f"{summary['pages']:,}", f"{summary['failed']:,}"
        ending = summary["state"], "yes" if summary["complete"] else "no"
        print(printable(line(run.id, _start_of(run), *ending, *counts, _origin_of(reader, run))))


def _origin_of(reader: CrawlReader, run: StoredRun) -> str:
    first, *others = reader.imported_from(run.id) or run.seeds or ["no seed"]
    return f"{first} and {len(others):,} more" if others else first


def _start_of(run: StoredRun) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started_at))


def _explain(reader: CrawlReader, url: str, as_json: bool) -> None:
    path = (
        reader.path_to(printable(url))
        or reader.path_to(page_url(seed_url(url)))
        or reader.path_to(url := canonical(seed_url(url)))
    )
    if not path:
        raise PagecrawlError(f"{url} is not in this crawl: no page that it loaded links there")
    if as_json:
        print(json.dumps({**_as_row(path[-1]), "path": [visit.url for visit in path]}))
        return
    print(printable(describe(path[-1])))
    if _is_rendered(path[-1]):
        print("Rendered in a browser.")
    if path[-1].state == "page" and path[-1].message:
        print(printable(f"Why: {path[-1].message}"))
    print("Reached by:")
    for visit in path:
        print(printable(f"  {visit.depth:3}  {visit.url}"))


def _as_row(visit: Visit) -> dict[str, Any]:
    names = ("url", "state", "reason", "message", "location", "depth", "referrer")
    rendered = {"rendered": True} if _is_rendered(visit) else {}
    return {
        **{name: getattr(visit, name) for name in names},
        "status": status_of(visit),
        **rendered,
    }


def _is_rendered(visit: Visit) -> bool:
    return bool(visit.response and visit.response.rendering)
