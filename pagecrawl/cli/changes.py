"""List the pages that were added, changed and gone between two runs of a crawl file."""

import argparse
import json

from pagecrawl.cli.crawlfile import add_crawl_file, open_crawl_file, options_of
from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.derived.edits import describe
from pagecrawl.derived.presence import count_unanswered
from pagecrawl.model.terminal import printable
from pagecrawl.reports.changes import ChangeReport


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser, default="the last")
    switch(parser, "--text", "count a page as changed only if its title, text or links differ")
    option(parser, "--drop", "CSS", "--text, less these elements; may repeat", action="append")
    switch(parser, "--diff", "show how the text of each changed page differs")
    switch(parser, "--json", "print JSON")


def run(args: argparse.Namespace) -> int:
    with open_crawl_file(args, default="last") as reader:
        report = ChangeReport(reader, progress=True, **options_of(args, "json"))
        if args.json:
            print(json.dumps(report.as_dict()))
        else:
            _print_lists(report)
        _sum_up(report)
    return 0


def _print_lists(report: ChangeReport) -> None:
    for name in ("added", "changed", "gone"):
        for url in getattr(report.changes, name):
            print(printable(f"{name:8} {url}"))
    for _, lines in report.diffs():
        print("", *(printable(line, keep="\t") for line in lines), sep="\n")


def _sum_up(report: ChangeReport) -> None:
    reader, old, (added, changed, gone, edited) = report.reader, report.baseline, report.changes
    if old is None:
        which = "only one run" if len(reader.runs()) == 1 else "no earlier run that loaded a page"
        say(f"{reader.path} has {which}: crawl again, with --refresh, to have two to compare.")
        return
    counts = f"{len(added):,} added, {len(changed):,} changed, {len(gone):,} gone"
    say(f"From run {old.id} to run {reader.run.id}: {counts}; {len(edited):,} edited.")
    for origin, change in report.site_changes.items():
        say(f"One change of the site, counted as no page's edit: {describe(origin, change)}.")
    if 2 * len(edited) < len(changed):
        say(
            f"Of the changed pages, {len(changed) - len(edited):,} differ only in their markup or"
            " in what the whole site shares; --text leaves them out."
        )
    for each, verdict in ((old, "added"), (reader.run, "gone")):
        if unanswered := count_unanswered(reader, each):
            say(
                f"Run {each.id} got no usable answer for {unanswered:,} of its URLs;"
                f" a page that it did not reach is not counted as {verdict}."
            )
