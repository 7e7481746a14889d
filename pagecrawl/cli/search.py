"""Search the pages of a crawl file. The index is built, or brought up to date, as needed."""

import argparse
import json
import os
import re
import sys

from pagecrawl.cli.crawlfile import add_crawl_file, open_crawl_file
from pagecrawl.cli.messages import counted, say
from pagecrawl.cli.options import option, switch
from pagecrawl.derived.inventory import unread_documents
from pagecrawl.model.terminal import printable
from pagecrawl.search.engine import SORTS, Hit, search
from pagecrawl.search.index import count_entries
from pagecrawl.search.query import parse_query
from pagecrawl.store.reader import CrawlReader

_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"
_EXCLUSION = re.compile(r"-(?!-|h$)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_crawl_file(parser)
    parser.add_argument(
        "query",
        nargs="+",
        metavar="QUERY",
        help='a question, words, "a phrase", -exclusion, prefix*',
    )
    parser.add_argument("--sort", choices=SORTS, default="relevance", help="default: relevance")
    option(parser, "--limit", "N", "hits to show (default: 10)", default=10)
    switch(parser, "--all-words", "find only pages that hold every term")
    switch(parser, "--explain", "show the parts of each score")
    switch(parser, "--json", "print JSON")


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """After a space, argparse does not take -exclusion for an option."""
    return parser.parse_intermixed_args(
        [f" {each}" if _EXCLUSION.match(each) else each for each in argv]
    )


def run(args: argparse.Namespace) -> int:
    query = " ".join(each.strip() for each in args.query)
    with open_crawl_file(args) as reader:
        results = search(reader, query, args.sort, args.limit, args.all_words, progress=True)
        for note in results.notes:
            say(note)
        hits = results.hits
        if not hits:
            say(_why_no_hits(reader, query))
            if unread := unread_documents(reader):
                url, problem = unread[0]
                say(f"{counted(len(unread), 'document')} gave no text, such as {url}: {problem}")
        elif not reader.run.ended:
            say("The run is unfinished, so pages may be missing or old.")
    if args.json:
        print(json.dumps([_as_row(hit, args.explain) for hit in hits]))
    else:
        for number, hit in enumerate(hits, 1):
            _print_hit(number, hit, args.explain)
    return 0


def _why_no_hits(reader: CrawlReader, query: str) -> str:
    if not parse_query(query).wanted:
        return f"No hits: the query '{query}' has no word to look for."
    if not count_entries(reader):
        return f"No hits: {reader.path} holds no pages to search."
    return f"No hits for '{query}'."


def _as_row(hit: Hit, explain: bool) -> dict[str, object]:
    return {name: value for name, value in hit._asdict().items() if explain or name != "parts"}


def _print_hit(number: int, hit: Hit, explain: bool) -> None:
    facts = f"score {hit.score:.2f}, count {hit.count}"
    if hit.position:
        facts += f", first at word {hit.position}"
    lines = [printable(hit.link), _highlighted(hit), facts]
    if explain:
        lines.append(" + ".join(f"{name} {part:.2f}" for name, part in hit.parts.items()))
    print(f"{number:2}. {printable(hit.label or '(no title)')}")
    print("".join(f"    {line}\n" for line in lines if line))


def _highlighted(hit: Hit) -> str:
    styled = sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
    before, after = (_BOLD, _PLAIN) if styled else ("**", "**")
    shown, done = "", 0
    for start, end in hit.highlights:
        match = printable(hit.snippet[start:end])
        shown += printable(hit.snippet[done:start]) + before + match + after
        done = end
    return shown + printable(hit.snippet[done:])
