"""Changes for a person: as a page of diffs, and as an Atom feed."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby, islice
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from lxml import etree
from lxml.builder import ElementMaker
from rapidfuzz.distance import LCSseq

from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import host_of
from pagecrawl.reports.html.markup import Html, document, join, link, note, tag, whole
from pagecrawl.reports.html.style import STYLE
from pagecrawl.store.runs import StoredRun

MOST_LINES = 200  # of one page's diff
MOST_MARKED_WORDS = 5000  # in a stretch of changed lines, since aligning takes time by the square
MOST_EARLIER_ENTRIES = 200

_ATOM = "http://www.w3.org/2005/Atom"
_STYLE = """
.diff p { margin: .2rem 0; white-space: pre-wrap; }
.removed, .added { padding: .1rem .5rem; border-left: 3px solid; }
.removed { border-color: #d33; background: #d331; }
.added { border-color: #2a5; background: #2a51; }
del { background: #d334; }
ins { background: #2a54; text-decoration: none; }
hr { border: 0; border-top: 1px dashed var(--rule); }
"""


class Entry(NamedTuple):
    change: str  # added, edited, changed or gone
    url: str
    title: str
    diff: Iterable[str] = ()  # unified


def render_page(run: StoredRun, summary: Iterable[str], entries: Iterable[Entry]) -> bytes:
    sections = (
        tag(
            "section",
            tag("h2", link(each.url, each.title), tag("span", each.change)),
            _content(each),
        )
        for each in entries
    )
    header = tag("header", tag("h1", _title(run)), *(tag("p", line) for line in summary))
    return document(_title(run), STYLE + _STYLE, header, *sections).encode()


def render_feed(run: StoredRun, entries: Iterable[Entry], path: str | None) -> bytes:
    """It goes on from the feed at `path`, whose readers may not have come since the last run."""
    atom = ElementMaker(namespace=_ATOM, nsmap={None: _ATOM})
    updated = datetime.fromtimestamp(run.started_at, UTC).isoformat(timespec="seconds")
    feed_id = uuid5(NAMESPACE_URL, " ".join(sorted(run.seeds))).urn
    feed = atom.feed(
        atom.id(feed_id),
        atom.title(printable(_title(run))),
        atom.link(href=printable(run.seeds[0])),
        atom.updated(updated),
        atom.author(atom.name("pagecrawl")),
    )
    ids = set()
    for each in entries:
        ids.add(entry_id := uuid5(NAMESPACE_URL, f"{each.url} {run.started_at}").urn)
        entry = atom.entry(
            atom.id(entry_id),
            atom.title(printable(f"{each.change.capitalize()}: {each.title or each.url}")),
            atom.link(href=printable(each.url)),
            atom.updated(updated),
            atom.category(term=each.change),
            atom.content(_content(each), type="html"),
        )
        feed.append(entry)
    earlier = (each for each in _entries_in(path, feed_id) if _id_of(each) not in ids)
    feed.extend(list(islice(earlier, MOST_EARLIER_ENTRIES)))
    etree.indent(feed)
    return etree.tostring(feed, encoding="utf-8", xml_declaration=True) + b"\n"


def _entries_in(path: str | None, feed_id: str) -> list[etree.Element]:
    if path and os.path.isfile(path):
        with suppress(etree.XMLSyntaxError), open(path, "rb") as file:
            feed = etree.parse(file, etree.XMLParser(resolve_entities=False)).getroot()
            if _id_of(feed) == feed_id:
                return feed.findall(f"{{{_ATOM}}}entry")
    return []


def _id_of(element: etree.Element) -> str | None:
    return element.findtext(f"{{{_ATOM}}}id")


def _title(run: StoredRun) -> str:
    return f"Changes of {host_of(run.seeds[0]) or run.seeds[0]}"


def _content(entry: Entry) -> Html:
    lines = list(entry.diff)
    if len(lines) < 2:  # no diff, or a sentence in its place
        return note(lines[0] if lines else entry.url)
    lines = lines[3:]  # the two names, and the first hunk's place
    parts = [note(entry.url), tag("div", *_paragraphs(lines[:MOST_LINES]), class_="diff")]
    if len(lines) > MOST_LINES:
        parts.append(note(f"{len(lines) - MOST_LINES:,} more lines are left out."))
    return join(*parts)


def _paragraphs(lines: list[str]) -> Iterator[Html]:
    for differs, group in groupby(lines, lambda line: line[0] in "-+"):
        stretch = list(group)
        if not differs:
            yield from (Html("<hr>") if each[0] == "@" else tag("p", each[1:]) for each in stretch)
            continue
        old, new = (
            re.findall(r"\s+|\S+", "\n".join(each[1:] for each in stretch if each[0] == sign))
            for sign in "-+"
        )
        if old:
            yield tag("p", *_marked(old, new, "del"), class_="removed")
        if new:
            yield tag("p", *_marked(new, old, "ins"), class_="added")


def _marked(words: list[str], others: list[str], mark: str) -> Iterator[Html]:
    """The words, with those that the other version lacks in an element named `mark`."""
    is_short = max(len(words), len(others)) <= MOST_MARKED_WORDS
    blocks = LCSseq.editops(words, others if is_short else []).as_matching_blocks()
    shared = {place for block in blocks for place in range(block.a, block.a + block.size)}
    for is_shared, places in groupby(range(len(words)), shared.__contains__):
        text = whole("".join(words[place] for place in places))
        yield text if is_shared else tag(mark, text)
