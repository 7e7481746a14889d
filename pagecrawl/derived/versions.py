"""What `changes` compares of a page: its title, its main text and its links, less the noise."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from html import unescape

from pagecrawl.content.lines import TextOptions, unpack_lines
from pagecrawl.content.page import Page
from pagecrawl.content.references import find_anchors
from pagecrawl.content.selectors import select
from pagecrawl.derived.documents import packed_lines
from pagecrawl.derived.edits import IsNoise, Version
from pagecrawl.derived.parsing import references_of
from pagecrawl.derived.readables import LinkRules
from pagecrawl.html.fingerprint import lines_of, source_of, without_noise
from pagecrawl.model.recorder import NOISE_NOTE
from pagecrawl.model.records import Visit
from pagecrawl.store.reader import CrawlReader


def version_of(db: sqlite3.Connection, document: int) -> Version:
    [(title,)] = db.execute("SELECT title FROM derived_texts WHERE document = ?", (document,))
    lines = [line for line in unpack_lines(packed_lines(db, document)) if line.is_content]
    return Version(title, lines, link_targets(db, document))


def link_targets(db: sqlite3.Connection, document: int) -> frozenset[str]:
    rows = db.execute(
        "SELECT url FROM derived_references JOIN derived_urls ON id = target"
        " WHERE document = ? AND navigates AND valid",
        (document,),
    )
    return frozenset(url for (url,) in rows)


def version_without(page: Page, drop: Sequence[str], rules: LinkRules) -> Version:
    """Parsed anew, since the tables know nothing of selectors. It alters the page's tree."""
    for element in select(page.tree, drop):
        element.clear(keep_tail=True)
    lines = [line for line in page.document.lines(TextOptions()) if line.is_content]
    references = references_of(page, find_anchors(page.tree), rules)
    links = (url for _, url, *_, navigates, _, valid, _ in references if navigates and valid)
    return Version(page.title, lines, frozenset(links))


def noise_by_host(reader: CrawlReader) -> defaultdict[str, set[int]]:
    noise = defaultdict[str, set[int]](set)
    for key, note in reader.rows("SELECT key, value FROM notes WHERE key GLOB ?", NOISE_NOTE + "*"):
        noise[key.removeprefix(NOISE_NOTE)].update(json.loads(note))
    return noise


def noise_test(noise: set[int], versions: Callable[[], Sequence[Visit]]) -> IsNoise:
    """`versions` gives the two with their bodies, and is called only if there is need."""

    @cache
    def rests() -> list[dict[str, bytes]]:
        return [_rests_of_noisy_lines(visit, noise) for visit in versions()]

    def is_noise(was: str, now: str) -> bool:
        before, after = rests() if noise else ({}, {})
        rest = before.get(_squeezed(was))
        return rest is not None and rest == after.get(_squeezed(now))

    return is_noise


def _rests_of_noisy_lines(visit: Visit, noise: set[int]) -> dict[str, bytes]:
    response = visit.response
    lines = lines_of(source_of(response), response.content_type) if response else []
    pairs = ((line.text, without_noise(line, noise)) for line in lines)
    return {_squeezed(unescape(text.decode())): rest for text, rest in pairs if rest != text}


def _squeezed(text: str) -> str:
    return "".join(text.split())
