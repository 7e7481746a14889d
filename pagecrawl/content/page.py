"""A loaded page as programs see it. Nothing is decoded or parsed until it is asked for."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from lxml.html import HtmlElement

from pagecrawl.content.document import Document, Metadata, language_tag
from pagecrawl.content.lines import TextOptions
from pagecrawl.content.readers import format_of, open_document
from pagecrawl.html.charset import decode
from pagecrawl.model.bodies import unpack
from pagecrawl.model.records import HTML_TYPES, Link, Response, Visit
from pagecrawl.model.spool import MAX_HELD_SIZE
from pagecrawl.model.urls import is_web
from pagecrawl.parse.links import LinkFinder

MAX_PDF_SIZE = 128 * 2**20  # most of a large one is pictures, which are not read


def is_too_large_to_read(visit: Visit) -> bool:
    """Such a file is stored and copied piece by piece, but has no text."""
    response = visit.response
    if visit.state != "file" or response is None or response.size <= MAX_HELD_SIZE:
        return False
    return response.size > MAX_PDF_SIZE or format_of(visit.url, response.content_type) != "pdf"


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

    @property
    def rendered(self) -> bool:
        """Whether everything but `body` is read from the page as a browser had it."""
        return self.response.rendering is not None

    @cached_property
    def body(self) -> bytes:
        """As the server sent it, also if the page was rendered."""
        return unpack(self.response.packed) if self.response.packed else b""

    def pieces(self) -> Iterator[bytes]:
        """The body in pieces that fit in memory, however large a file it is."""
        yield self.body

    @cached_property
    def document(self) -> Document:
        """The reader for this page's media type."""
        if is_too_large_to_read(self._visit):
            return Document(self.url, b"", self.encoding)
        if (rendering := self.response.rendering) is None:
            return open_document(self.url, self.content_type, self.body, self.encoding)
        body = unpack(rendering.packed) if rendering.packed else b""
        return open_document(self.url, "text/html", body, "utf-8")

    @cached_property
    def html(self) -> str:
        """The document's source, decoded."""
        return decode(self.document.body, self.document.encoding)

    @property
    def tree(self) -> HtmlElement:
        """The lxml tree; an empty document for a page that is not HTML."""
        return self.document.tree

    @cached_property
    def title(self) -> str:
        """The <title>, or else the first <h1>; empty if there is neither."""
        return self.document.title

    @cached_property
    def lang(self) -> str | None:
        """The language that the page declares, or else its Content-Language header."""
        return self.document.lang or language_tag(self.response.header("content-language") or "")

    @cached_property
    def text(self) -> str:
        """The main text, as far as the page by itself shows it; a line for each block."""
        return self.document.text()

    @cached_property
    def markdown(self) -> str:
        """The main text as CommonMark, with GitHub's tables."""
        return self.document.markdown(TextOptions())

    @cached_property
    def metadata(self) -> Metadata:
        """Its kind, headline, author, dates, product and more: see docs/facts.rst."""
        return self.document.metadata()

    @property
    def json_ld_errors(self) -> list[str]:
        """What is wrong with each JSON-LD block that could not be parsed."""
        return self.document.json_ld_errors()

    @property
    def problem(self) -> str | None:
        """Why a document gave no text, or not all of it: a scanned PDF, for one."""
        if is_too_large_to_read(self._visit):
            return f"at {self.response.size:,} bytes, it is too large to be read for its text"
        return self.document.problem()

    @cached_property
    def references(self) -> list[Link]:
        """Every link and resource that the document names, in order."""
        return self.document.references()

    @cached_property
    def links(self) -> list[str]:
        """The http(s) URLs that the page links to, in scope or not, each once."""
        if not self.is_html and self.references:
            urls = (link.url for link in self.references if link.navigates)
            return [url for url in dict.fromkeys(urls) if url and is_web(url)]
        response = self.response._replace(encoding=self.document.encoding)
        finder = LinkFinder(obey_nofollow=False, routes=self.rendered)
        found = finder.find(self.url, self.document.body, response)
        return [url for url in found.urls if is_web(url)]

    def css(self, selector: str) -> list[HtmlElement]:
        return self.tree.cssselect(selector)

    def xpath(self, expression: str) -> Any:
        return self.tree.xpath(expression)


class LargeFile(Page):
    """Its body stays in the crawl file, which must be open when that is asked for."""

    def __init__(self, visit: Visit, read: Callable[[], Iterator[bytes]]) -> None:
        super().__init__(visit)
        self._read = read

    @cached_property
    def body(self) -> bytes:
        return b"".join(self._read())

    def pieces(self) -> Iterator[bytes]:
        return self._read()
