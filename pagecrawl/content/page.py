"""A loaded page as programs see it. Nothing is decoded or parsed until it is asked for."""

from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pagecrawl.bodies import unpack
from pagecrawl.parse.charset import decode
from pagecrawl.records import HTML_TYPES, Response, Visit
from pagecrawl.urls import is_web

if TYPE_CHECKING:
    from lxml.html import HtmlElement


class Page:
    def __init__(self, visit: Visit) -> None:
        assert visit.response is not None
        self._visit = visit
        self.response: Response = visit.response
        self.url = visit.url
        self.depth = visit.depth
        self.referrer = visit.referrer
        self.noindex = visit.noindex
        self.status = self.response.status
        self.headers = self.response.headers
        self.content_type = self.response.content_type
        self.encoding = self.response.encoding or "utf-8"

    def __repr__(self) -> str:
        return f"<Page {self.status} {self.url}>"

    def __reduce__(self) -> tuple[type["Page"], tuple[Visit]]:
        """Travel to a worker compressed, and without the tree."""
        return Page, (self._visit,)

    @property
    def is_html(self) -> bool:
        return self.content_type in HTML_TYPES

    @property
    def fetched_at(self) -> datetime:
        return datetime.fromtimestamp(self.response.fetched_at, UTC)

    @cached_property
    def body(self) -> bytes:
        return unpack(self.response.packed) if self.response.packed else b""

    @cached_property
    def html(self) -> str:
        """The document's source, decoded."""
        return decode(self.body, self.encoding)

    @cached_property
    def tree(self) -> "HtmlElement":
        """The lxml tree; an empty document for a page that is not HTML."""
        from pagecrawl.content.tree import parse_html

        return parse_html(self.body if self.is_html else b"", self.encoding)

    @cached_property
    def title(self) -> str:
        """The <title>, or else the first <h1>; empty if there is neither."""
        for tag in ("title", "h1"):
            for element in self.tree.iter(tag):
                if next(element.iterancestors("svg", "template"), None) is None:
                    if title := " ".join(element.text_content().split()):
                        return title
                    break
        return ""

    @cached_property
    def lang(self) -> str | None:
        """The language that the page declares, or else its Content-Language header."""
        lang = self.tree.get("lang") or self.tree.get("xml:lang")
        lang = lang or self.response.header("content-language") or ""
        return lang.partition(",")[0].strip() or None

    @cached_property
    def text(self) -> str:
        """The main text, as far as the page by itself shows it; a line for each block."""
        from pagecrawl.content.text import Cleaner

        return Cleaner().read(self).text

    @cached_property
    def links(self) -> list[str]:
        """The http(s) URLs that the page links to, in scope or not, each once."""
        from pagecrawl.parse.links import LinkFinder

        found = LinkFinder(obey_nofollow=False).find(self.url, self.body, self.response)
        return [url for url in found.urls if is_web(url)]

    def css(self, selector: str) -> list["HtmlElement"]:
        return self.tree.cssselect(selector)

    def xpath(self, expression: str) -> Any:
        return self.tree.xpath(expression)
