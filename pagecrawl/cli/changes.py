"""List the pages that were added, changed and gone between two runs of a crawl file."""

import argparse
import json
from collections.abc import Iterable

from pagecrawl.cli.crawlfile import add_crawl_file
from pagecrawl.cli.messages import say
from pagecrawl.cli.options import option, switch
from pagecrawl.content.selectors import css_to_xpath
from pagecrawl.derived.changes import Changes, Comparison, compare
from pagecrawl.derived.edits import describe
from pagecrawl.derived.presence import count_unanswered
from pagecrawl.model.terminal import printable
from pagecrawl.reports.diffs import diff_page
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser, default="the last")
    switch(parser, "--text", "count a page as changed only if its title, text or links differ")
    option(parser, "--drop", "CSS", "--text, less these elements; may repeat", action="append")
    switch(parser, "--diff", "show how the text of each changed page differs")
    switch(parser, "--json", "print JSON")


def run(args: argparse.Namespace) -> int:
    drop = args.drop or []
    for selector in drop:
        css_to_xpath(selector)  # refuses a bad one, also if no page has changed
    with CrawlReader(args.db, "last" if args.run is None else args.run) as reader:
        for notice in notices(reader, chosen=True):
            say(notice)
        comparison = compare(reader, drop, progress=True)
        old, changes = comparison.baseline, comparison.changes
        if args.text or drop:
            changes = changes._replace(changed=changes.edited)
        to_diff = changes.changed if args.diff else []
        diffs = ((url, diff_page(reader, url, old, drop)) for url in to_diff if old)
        if args.json:
            more: dict[str, object] = {}
            if sites := comparison.site_changes:
                more["site"] = [{"origin": key, **each._asdict()} for key, each in sites.items()]
            if args.diff:
                more["diffs"] = {url: "\n".join(lines) for url, lines in diffs}
            print(json.dumps({**changes._asdict(), **more}))
        else:
            _print_lists(changes, (lines for _, lines in diffs))
        _sum_up(reader, comparison._replace(changes=changes))
    return 0


def _print_lists(changes: Changes, diffs: Iterable[Iterable[str]]) -> None:
    for name in ("added", "changed", "gone"):
        for url in getattr(changes, name):
            print(printable(f"{name:8} {url}"))
    for lines in diffs:
        print("", *(printable(line, keep="\t") for line in lines), sep="\n")


def _sum_up(reader: CrawlReader, comparison: Comparison) -> None:
    old, (added, changed, gone, edited), site_changes = comparison
    if old is None:
        which = "only one run" if len(reader.runs()) == 1 else "no earlier run that loaded a page"
        say(f"{reader.path} has {which}: crawl again, with --refresh, to have two to compare.")
        return
    counts = f"{len(added):,} added, {len(changed):,} changed, {len(gone):,} gone"
    say(f"From run {old.id} to run {reader.run.id}: {counts}; {len(edited):,} edited.")
    for origin, change in site_changes.items():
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
