"""Pages made from their source, and Markdown read back by another implementation."""

import lxml.html
from markdown_it import MarkdownIt

from pagecrawl.content.page import Page
from pagecrawl.model.bodies import pack
from pagecrawl.model.records import Response, Visit

ORIGIN = "http://site.test"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def page_of(source, content_type="text/html", headers=(), path="/a/b"):
    body = source.encode() if isinstance(source, str) else source
    response = Response(200, headers, content_type, "utf-8", pack(body))
    return Page(Visit(ORIGIN + path, "page", response=response))


def rendered(markdown):
    return lxml.html.fragment_fromstring(MARKDOWN.render(markdown), create_parent=True)


def squeezed(text):
    return "".join(text.split())


def cells_of(tree):
    return [[" ".join(cell.text_content().split()) for cell in row] for row in tree.iter("tr")]
