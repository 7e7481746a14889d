"""List the pages that were added, changed and gone between a crawl file's last two runs."""

import argparse
import json

from pagecrawl.cli.messages import say
from pagecrawl.cli.options import switch
from pagecrawl.reports.changes import (
    Changes,
    count_unanswered,
    diff_page,
    find_changes,
    previous_run,
)
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun
from pagecrawl.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    switch(parser, "--diff", "show how the text of each changed page differs")
    switch(parser, "--json", "print JSON")


def run(args: argparse.Namespace) -> int:
    with CrawlReader(args.db, "last") as reader:
        old, changes = previous_run(reader), find_changes(reader)
        to_diff = changes.changed if args.diff else []
        diffs = ((url, diff_page(reader, url, old)) for url in to_diff if old)
        if args.json:
            more = {"diffs": {url: "\n".join(lines) for url, lines in diffs}} if args.diff else {}
            print(json.dumps({**changes._asdict(), **more}))
        else:
            for name, urls in changes._asdict().items():
                for url in urls:
                    print(printable(f"{name:8} {url}"))
            for _, lines in diffs:
                print("", *(printable(line, keep="\t") for line in lines), sep="\n")
        _sum_up(reader, old, changes)
    return 0


def _sum_up(reader: CrawlReader, old: StoredRun | None, changes: Changes) -> None:
    if old is None:
        which = "only one run" if len(reader.runs()) == 1 else "no earlier run that loaded a page"
        say(f"{reader.path} has {which}: crawl again, with --refresh, to have two to compare.")
        return
    counts = ", ".join(f"{len(urls):,} {name}" for name, urls in changes._asdict().items())
    say(f"From run {old.id} to run {reader.run.id}: {counts}.")
    for each, verdict in ((old, "added"), (reader.run, "gone")):
        if unanswered := count_unanswered(reader, each):
            say(
                f"Run {each.id} got no usable answer for {unanswered:,} of its URLs;"
                f" a page that it did not reach is not counted as {verdict}."
            )
