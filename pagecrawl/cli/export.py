"""Write a crawl as JSONL, CSV, Parquet, chunks, URLs, Markdown, a mirror, WARC or a sitemap."""

import argparse

from pagecrawl.cli.crawlfile import crawl_file, open_crawl_file, output_in, saying_warnings
from pagecrawl.export.formats import FOLDER_FORMATS, FORMATS, ROW_FORMATS, Export
from pagecrawl.model.terminal import counted, say
from pagecrawl.selection.options import ExportOptions

ARGUMENTS = {**crawl_file(), **output_in(FORMATS), **ExportOptions.declared()}


def run(args: argparse.Namespace) -> int:
    options = ExportOptions.among(args.given)
    with open_crawl_file(args) as reader, saying_warnings():
        export = Export(reader, options, args.output, args.format)
        export.write()
        _sum_up(export)
    return 0


def _sum_up(export: Export) -> None:
    pages, options = export.pages, export.pages.options
    if options.changed and pages.format in ROW_FORMATS:
        say(_what_differed(export))
        return
    if options.changed and pages.format not in FOLDER_FORMATS and pages.since is None:
        say("There is no earlier run, so every page is new.")
    written = counted(pages.count, "page")
    if pages.files:
        written += f" and {counted(pages.files, 'file')}"
    if pages.unchanged:
        changed = pages.count + pages.files - pages.unchanged
        say(f"{pages.path} holds {written}; {changed:,} had to be written")
    elif (pages.count or pages.files) and pages.path:
        say(f"Wrote {written} to {pages.path}")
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
