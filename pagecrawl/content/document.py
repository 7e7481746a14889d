"""What every kind of document can be asked."""

import re
from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import Any, TypedDict

from lxml.html import HtmlElement

from pagecrawl.content.lines import Line, TextOptions, text_of
from pagecrawl.content.tree import parse_html
from pagecrawl.model.records import Link

# Says of each line whether it stays.
LineFilter = Callable[[Sequence[Line]], list[bool]]

KINDS = ("article", "product", "listing", "other")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-\d{3})?((?:-[a-z\d]{1,8}){0,8})")


class Product(TypedDict):
    name: str | None
    price: float | None
    currency: str | None  # ISO 4217
    in_stock: bool | None
    sku: str | None
    brand: str | None


class Metadata(TypedDict):
    kind: str  # one of KINDS
    headline: str | None
    site_name: str | None
    description: str | None
    author: str | None
    published: str | None
    modified: str | None
    canonical: str | None
    image: str | None
    product: Product | None
    json_ld: list[Any]


class Document:
    """By itself, a document with nothing to read, such as an image."""

    def __init__(self, url: str, body: bytes, encoding: str) -> None:
        self.url = url
        self.body = body
        self.encoding = encoding

    @cached_property
    def tree(self) -> HtmlElement:
        return parse_html(b"", "utf-8")

    @cached_property
    def title(self) -> str:
        return ""

    @cached_property
    def lang(self) -> str | None:
        written = filter(None, map(self.tree.get, ("lang", "xml:lang")))
        return next(filter(None, map(language_tag, written)), None)

    def lines(self, options: TextOptions) -> list[Line]:
        return []

    def release_tree(self) -> None:
        """Nothing more will be read from the tree, so `lines` may change it and spare a copy."""

    def text(self) -> str:
        return text_of(self.lines(TextOptions()))

    def markdown(self, options: TextOptions, stays: LineFilter | None = None) -> str:
        return ""

    def references(self, anchors: Container[str] = ()) -> list[Link]:
        """It may leave out its links to its own `anchors`."""
        return []

    def metadata(self) -> Metadata:
        """What the document declares, completed by the facts that a reader sees in it."""
        return self.declared() | {"headline": self.title or None}

    def declared(self) -> Metadata:
        """Only what its markup states, which costs much less than `metadata`."""
        return Metadata(
            kind="other",
            headline=None,
            site_name=None,
            description=None,
            author=None,
            published=None,
            modified=None,
            canonical=None,
            image=None,
            product=None,
            json_ld=[],
        )

    def json_ld_errors(self) -> list[str]:
        return []

    def problem(self) -> str | None:
        """Why the text is missing, or is not whole."""
        return None


def language_tag(written: str) -> str | None:
    """The first of a list, in the spelling of BCP 47; None if it is no tag."""
    first = re.split(r"[,;.@]", written)[0].strip().lower().replace("_", "-")
    if not (match := _LANGUAGE_TAG.fullmatch(first)):
        return None
    language, script, region, rest = match.groups("")
    return language + script.title() + region.upper() + rest
