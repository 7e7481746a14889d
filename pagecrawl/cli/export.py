"""Write a crawl's pages as JSONL, CSV, a list of URLs, Markdown, WARC or a sitemap."""

import argparse

from pagecrawl.cli.messages import counted, say
from pagecrawl.cli.options import option, switch
from pagecrawl.cli.selecting import ROW_EXTENSIONS, add_pass_options, format_of
from pagecrawl.export import FORMATS, Export, ExportOptions
from pagecrawl.export.selection import Selection
from pagecrawl.store.reader import CrawlReader

_EXTENSIONS = {
    **ROW_EXTENSIONS,
    ".txt": "urls",
    ".warc": "warc",
    ".warc.gz": "warc",
    ".xml": "sitemap",
    ".xml.gz": "sitemap",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="a crawl file")
    parser.add_argument("--format", choices=FORMATS, help="default: by PATH's extension, or jsonl")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file, or for markdown a folder (default: stdout)"
    )
    add_pass_options(parser)
    option(parser, "--status", "CODES", "only these answers: 200, 404,410 or 3xx", action="append")
    switch(parser, "--dedupe", "leave out a page whose text is that of an earlier one")
    option(parser, "--base-url", "URL", "where the parts of a split sitemap will be served")

    text = parser.add_argument_group("text")
    content = text.add_mutually_exclusive_group()
    option(content, "--keep", "CSS", "only these elements are content; may repeat", action="append")
    switch(content, "--full-text", "all visible text, with menus, headers and footers")
    option(text, "--drop", "CSS", "leave these elements out; may repeat", action="append")
    parser.set_defaults(status=[], keep=[], drop=[])


def run(args: argparse.Namespace) -> int:
    options = ExportOptions(
        format=args.format or format_of(args.output, _EXTENSIONS, "jsonl"),
        path=None if args.output == "-" else args.output,
        keep=args.keep,
        drop=args.drop,
        full_text=args.full_text,
        dedupe=args.dedupe,
        base_url=args.base_url,
    )
    with CrawlReader(args.db) as reader:
        selection = Selection(reader, args.include, args.exclude, args.status, args.processes)
        export = Export(selection, options)
        count = export.write()
        if count and export.keeps_nothing():
            say(f"pagecrawl: warning: --keep {', '.join(args.keep)} matched nothing on any page")
    if count == 0:
        say("pagecrawl: warning: there was no page to export")
    elif options.path:
        say(f"Wrote {counted(count, 'page')} to {options.path}")
    return 0
