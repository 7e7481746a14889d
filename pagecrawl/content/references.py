"""Everything that a page refers to, and the places in it that others can refer to."""

import re
from collections.abc import Container, Iterable, Iterator
from urllib.parse import unquote

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.resources import (
    RESOURCE_TAGS,
    inline_style_urls,
    relation_named,
    resources_of,
)
from pagecrawl.content.tree import base_url
from pagecrawl.html import linkrules
from pagecrawl.model.records import Link, Response
from pagecrawl.model.urls import canonical, redirect_target, resolve

MAX_TEXT_LENGTH = 300

_TAGS = RESOURCE_TAGS.union(linkrules.LINK_ATTRIBUTES)
_WORD_BREAKS = frozenset({"br", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "td"})
_NOT_INLINE = _WORD_BREAKS | {"script", "style"}
_PLAIN_FRAGMENT = re.compile(r"[\w.:~/!=-]*", re.A)  # which resolving leaves as it is
_LINK_TO_ID = re.compile(r"#[\w.:-]+", re.A)


def find_references(
    tree: HtmlElement, url: str, encoding: str, anchors: Container[str] = ()
) -> list[Link]:
    """Every occurrence, in document order. Fragments are as in a URL: percent-encoded.

    A plain link to one of the page's own `anchors` is left out. In a manual, many links are such.
    """
    base = base_url(tree, url)
    anchors = anchors if base == url else ()
    # Most links of a page share their address with another, and differ in the fragment.
    known: dict[str, str | None] = {}

    def link(
        href: str, text: str, tag: str, navigates: bool = False, nofollow: bool = False
    ) -> Link:
        address, mark, fragment = href.partition("#")
        if (address := address + mark) not in known:
            resolved = resolve(base, address, encoding)
            known[address] = resolved and canonical(resolved)
        target = known[address]
        if fragment and not (target and _PLAIN_FRAGMENT.fullmatch(fragment)):
            fragment = (resolve(base, href, encoding) or "").partition("#")[2]
        return Link(href, target, fragment, text, tag, navigates, nofollow)

    links = []
    for element in tree.iter(*_TAGS):
        tag = str(element.tag)
        if (href := linkrules.page_link(tag, element)) is not None:
            if href[1:] in anchors and _LINK_TO_ID.fullmatch(href):
                continue
            rel = element.get("rel")
            nofollow = bool(rel and linkrules.is_nofollow(rel))
            links.append(link(href, _text_of(element, tag), tag, True, nofollow))
        else:
            for href, name in resources_of(tag, element):
                links.append(link(href, _text_of(element, tag), name))
    return links + [link(href, "", "style") for href in inline_style_urls(tree)]


def header_references(url: str, response: Response) -> Iterator[Link]:
    """Where a Refresh header leads, and what Link headers name."""
    for value in response.header_values("link"):
        sequence = linkrules.sequence_links(value)
        for href, rel in linkrules.LINK_IN_HEADER.findall(value):
            if name := "link" if href in sequence else relation_named(rel):
                yield Link(href, redirect_target(url, href), "", "", name, href in sequence, False)
    for value in response.header_values("refresh"):
        if moved := linkrules.refresh_target(value):
            yield Link(moved, redirect_target(url, moved), "", "", "refresh", True, False)


def text_references(texts: Iterable[str]) -> Iterator[Link]:
    """The URLs written out in prose, which `--text-links` follows."""
    for text in texts:
        for href in linkrules.urls_in_text(text):
            if url := resolve(None, href):
                yield Link(href, canonical(url), "", "", "text", True, False)


def find_actions(tree: HtmlElement, url: str, encoding: str) -> Iterator[tuple[str, bool]]:
    """Each link that acts and does not just lead somewhere: its URL, and whether it asks first."""
    base = base_url(tree, url)
    for link in tree.iter("a", "area"):
        if not linkrules.TELLING_ATTRIBUTES.isdisjoint(link.keys()):
            asks = linkrules.asks_to_confirm(link)
            href = link.get("href") if asks or linkrules.sends_other_method(link) else None
            if href is not None and (target := resolve(base, href, encoding)):
                yield canonical(target), asks


def find_anchors(tree: HtmlElement) -> set[str]:
    """The ids, and the names of <a> elements, as written."""
    # Two searches, because libxml2 takes quadratic time over a union.
    ids = tree.xpath("descendant-or-self::*/@id", smart_strings=False)
    names = tree.xpath("descendant::a/@name", smart_strings=False)
    return {*ids, *names} - {""}


def _text_of(element: HtmlElement, tag: str) -> str:
    """A link's words, or else what stands in for them."""
    words: list[str] = []
    if tag == "a":
        words = _inner_text(element).split()
        words = words or " ".join(image.get("alt", "") for image in element.iter("img")).split()
    if not words:
        label = element.get("alt") or element.get("aria-label") or element.get("title") or ""
        words = label.split()
    return " ".join(words)[:MAX_TEXT_LENGTH]


def _inner_text(link: HtmlElement) -> str:
    if not len(link):
        return link.text or ""
    for inner in link.iterdescendants():
        if inner.tag in _NOT_INLINE:
            return "".join(_visible_text(link))
    return etree.tostring(link, method="text", encoding="unicode", with_tail=False)


def _visible_text(link: HtmlElement) -> Iterator[str]:
    for event, node in etree.iterwalk(link, events=("start", "end", "comment")):
        if node.tag in _WORD_BREAKS:
            yield " "
        if event != "start":
            yield "" if node is link else node.tail or ""
        elif node.tag not in ("script", "style"):
            yield node.text or ""


def anchor_of(fragment: str) -> str:
    """The part of a fragment that must name an element; empty if there is none."""
    # What follows ":~:", such as text=..., is for the browser; "#!" and "#/" are for a script.
    anchor = fragment.partition(":~:")[0]
    is_top = len(anchor) < 10 and unquote(anchor).lower() == "top"
    return "" if is_top or anchor.startswith(("!", "/")) else anchor


def spellings(anchor: str) -> tuple[str, str]:
    """The ids that a browser looks for."""
    return anchor, unquote(anchor)
