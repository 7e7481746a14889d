"""Search the pages of a crawl file. The index is built, or brought up to date, as needed."""

import argparse
import json
import os
import re
import sys

from pagecrawl.cli.crawlfile import crawl_file, open_crawl_file
from pagecrawl.cli.options import JSON, positional
from pagecrawl.derived.inventory import unread_documents
from pagecrawl.model.options import Option
from pagecrawl.model.terminal import counted, printable, say
from pagecrawl.model.values import SWITCH, choice, count, texts
from pagecrawl.search.engine import SORTS, Hit, search
from pagecrawl.search.index import count_entries
from pagecrawl.search.query import parse_query
from pagecrawl.store.reader import CrawlReader

_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"
_EXCLUSION = re.compile(r"-(?!-|h$)")


ARGUMENTS = {
    **crawl_file(),
    "query": positional(texts("QUERY"), 'a question, words, "a phrase", -exclusion, prefix*'),
    "sort": Option(choice(*SORTS), "the order of the hits", "relevance"),
    "limit": Option(count(1), "hits to show", 10),
    "all_words": Option(SWITCH, "find only pages that hold every term"),
    "explain": Option(SWITCH, "show the parts of each score"),
    "json": JSON,
}


def prepared(argv: list[str]) -> list[str]:
    """After a space, argparse does not take -exclusion for an option."""
    return [f" {each}" if _EXCLUSION.match(each) else each for each in argv]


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
