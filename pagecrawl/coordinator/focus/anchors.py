"""A page's links with their words. The usual parse of links keeps no text, so this is another."""

from collections.abc import Callable
from typing import NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.blocks import BLOCK_TAGS
from pagecrawl.content.page import Page
from pagecrawl.content.tree import base_url
from pagecrawl.model.records import Visit
from pagecrawl.parse.resolver import Resolver

MAX_AROUND = 400  # characters; a longer block says little of any one link in it


class Anchor(NamedTuple):
    url: str
    text: str
    around: str  # the text of its paragraph, item or cell


class Referrer(NamedTuple):
    url: str
    lang: str | None
    text: str
    anchors: list[Anchor]


def read_referrer(
    visit: Visit, resolver: Resolver, wanted: Callable[[str], str | None]
) -> Referrer:
    """`wanted` gives a URL as the crawl knows it, or None if its link is of no interest."""
    page = Page(visit)
    tree = page.tree
    for unseen in list(tree.iter("script", "style")):
        unseen.text = None
    links = [each for each in tree.iter("a", "area") if each.get("href") is not None]
    hrefs = [each.get("href", "") for each in links]
    urls = resolver.resolve_all(base_url(tree, page.url), hrefs, page.document.encoding)
    known_as = {url: wanted(url) for url in set(urls) if url}
    blocks: dict[HtmlElement | None, str] = {None: ""}
    anchors = []
    for link, url in zip(links, urls, strict=True):
        if url and (known := known_as[url]):
            block = next(link.iterancestors(*BLOCK_TAGS), None)
            if block is not None and block not in blocks:
                blocks[block] = text if len(text := _text_of(block)) <= MAX_AROUND else ""
            anchors.append(Anchor(known, _text_of(link) or _label_of(link), blocks[block]))
    return Referrer(page.url, page.lang, " ".join(tree.itertext()), anchors)


def _text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def _label_of(link: HtmlElement) -> str:
    """Of one that is a picture or an icon."""
    labels = (each.get(name) for each in link.iter("*") for name in ("aria-label", "alt", "title"))
    return next(filter(None, labels), "")
