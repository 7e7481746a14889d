"""What `changes` compares of a page: its title, its main text and its links."""

import sqlite3
from collections.abc import Sequence

from pagecrawl.content.lines import TextOptions
from pagecrawl.content.page import Page
from pagecrawl.content.references import find_anchors
from pagecrawl.content.selectors import select
from pagecrawl.derived.documents import packed_lines, unpack_lines
from pagecrawl.derived.edits import Version
from pagecrawl.derived.parsing import references_of
from pagecrawl.derived.readables import LinkRules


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
    links = (url for url, *_, navigates, _, valid, _ in references if navigates and valid)
    return Version(page.title, lines, frozenset(links))
