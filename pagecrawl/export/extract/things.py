"""Products and articles as rows: one for each, however many URLs show it."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import urlsplit

from pagecrawl.content.document import Product
from pagecrawl.content.page import Page
from pagecrawl.export.rows import Row

THING_COLUMNS = {
    "product": tuple(Product.__annotations__),
    "article": ("headline", "author", "published", "modified", "site_name", "lang", "text"),
}


class Identity(NamedTuple):
    digest: bytes  # the same on each page of a site that shows the thing
    url: str
    merit: float  # of the URL: a canonical one is best, and then the shortest


class Reading(NamedTuple):
    rows: list[Row]
    thing: Identity | None = None  # of the product or article that the one row is about
    problem: str | None = None


def thing_of(page: Page) -> tuple[Identity, Row]:
    """Of a page whose kind is product or article."""
    facts = page.metadata
    row: Row
    if product := facts["product"]:
        row = dict(product)
        marks: list[object] = [product]
        if not product["sku"]:  # two products may share a name and a price
            marks += facts["image"], _longest_line(page.text)
    else:
        known = {**facts, "lang": page.lang, "text": page.text}
        row = {name: known[name] for name in THING_COLUMNS["article"]}
        marks = [facts["headline"], (facts["published"] or "")[:10], _longest_line(page.text)]
    site = urlsplit(page.url).netloc.removeprefix("www.")
    digest = sha256(ascii([site, marks]).encode()).digest()
    return Identity(digest, page.url, (facts["canonical"] == page.url) + 1 / len(page.url)), row


def one_of_each(things: Iterable[tuple[Identity, Row]]) -> Iterator[Row]:
    """In URL order, the row from each thing's best URL."""
    # A database with no name is a temporary file, so memory does not grow with the crawl.
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE things (digest BLOB PRIMARY KEY, url, merit, row)")
        for thing, row in things:
            db.execute(
                "INSERT INTO things VALUES (?,?,?,?) ON CONFLICT (digest) DO UPDATE"
                " SET (url, merit, row) = (excluded.url, excluded.merit, excluded.row)"
                " WHERE excluded.merit > merit",
                (*thing, pickle.dumps(row)),
            )
        for (packed,) in db.execute("SELECT row FROM things ORDER BY url"):
            yield pickle.loads(packed)


def _longest_line(text: str) -> str:
    """Unlike breadcrumbs and suggestions, it does not depend on the way to the page."""
    return max(text.split("\n"), key=len)
