"""Write a crawl as JSONL, CSV, Parquet, chunks, URLs, Markdown, a mirror, WARC or a sitemap."""

import argparse

from pagecrawl.cli.crawlfile import add_crawl_file, open_crawl_file, options_of
from pagecrawl.cli.messages import counted, say
from pagecrawl.cli.options import option, switch
from pagecrawl.cli.selecting import (
    add_fact_options,
    add_pass_options,
    add_text_options,
    saying_warnings,
)
from pagecrawl.export import FORMATS, Export
from pagecrawl.selection.fields import EXTRA_FIELDS
from pagecrawl.selection.options import DEFAULT_CHUNK_SIZE, FOLDER_FORMATS, ROW_FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser)
    parser.add_argument("--format", choices=FORMATS, help="default: by PATH's extension, or jsonl")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file or a folder (default: stdout)"
    )
    add_pass_options(parser)
    add_fact_options(parser)
    option(parser, "--status", "CODES", "only these answers: 200, 404,410 or 3xx", action="append")
    switch(parser, "--dedupe", "leave out a page whose text is, or nearly is, an earlier one's")
    option(parser, "--base-url", "URL", "where the parts of a split sitemap will be served")
    more = f"more fields in each row: {', '.join(EXTRA_FIELDS)}"
    option(parser, "--fields", "NAMES", more, action="append")
    option(parser, "--chunk-size", "N", f"characters in a chunk (default: {DEFAULT_CHUNK_SIZE})")
    switch(parser, "--no-link-urls", "in Markdown and chunks, write links as their text")
    switch(parser, "--changed", "only what differs from the last export")
    option(parser, "--since", "RUN", "with --changed: what differs from this run", type=int)
    switch(parser, "--prune", "remove the files of what is gone; among rows, list it as deleted")
    add_text_options(parser)


def run(args: argparse.Namespace) -> int:
    with open_crawl_file(args) as reader, saying_warnings():
        export = Export(reader, **options_of(args))
        export.write()
        _sum_up(export)
    return 0


def _sum_up(export: Export) -> None:
    pages, options = export.pages, export.pages.options
    if options.changed and options.format in ROW_FORMATS:
        say(_what_differed(export))
        return
    if options.changed and options.format not in FOLDER_FORMATS and pages.since is None:
        say("There is no earlier run, so every page is new.")
    written = counted(pages.count, "page")
    if pages.files:
        written += f" and {counted(pages.files, 'file')}"
    if pages.unchanged:
        changed = pages.count + pages.files - pages.unchanged
        say(f"{options.path} holds {written}; {changed:,} had to be written")
    elif (pages.count or pages.files) and options.path:
        say(f"Wrote {written} to {options.path}")
    elif not (pages.count or pages.files):
        nothing = "pagecrawl: warning: there was no page to export"
        say("No page was added or edited." if options.changed else nothing)
    if options.prune:
        say(f"Removed the files of {counted(pages.pruned, 'gone page')}")


def _what_differed(export: Export) -> str:
    pages, options = export.pages, export.pages.options
    written = counted(pages.count - pages.unchanged, "page")
    if options.prune:
        written += f" and {counted(pages.pruned, 'deletion')}"
    if pages.since is not None:
        return f"Since run {pages.since}: {written}; {pages.unchanged:,} unchanged"
    if options.since is None:
        return f"All is exported, as no earlier run was with these options: {written}"
    return f"All is exported, as the file no longer knows run {options.since}: {written}"
