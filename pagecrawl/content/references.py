"""Everything that a page refers to, and the places in it that others can refer to."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.tree import base_url
from pagecrawl.parse import linkrules
from pagecrawl.records import Link
from pagecrawl.urls import canonical, resolve

MAX_TEXT_LENGTH = 300

_RESOURCE_ATTRIBUTES = {
    **dict.fromkeys(("audio", "embed", "img", "input", "script", "source", "track"), ("src",)),
    "link": ("href",),
    "object": ("data",),
    "video": ("src", "poster"),
}
# Other kinds of <link>, such as preconnect and pingback, name nothing that a browser loads.
_LOADED_RELS = re.compile(r"stylesheet|icon|manifest|preload", re.I)
_TAGS = frozenset({*linkrules.LINK_ATTRIBUTES, "meta", *_RESOURCE_ATTRIBUTES})
_WORD_BREAKS = frozenset({"br", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "td"})
# A candidate's URL may hold commas, but does not end in one; its descriptors run to the next.
_SRCSET_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|(?:[^,(]+|\([^)]*\)?)*+)", re.A)


def find_references(tree: HtmlElement, url: str, encoding: str) -> list[Link]:
    """Every occurrence, in document order. Fragments are as in a URL: percent-encoded."""
    base = base_url(tree, url)
    links = []
    for element in tree.iter(*_TAGS):
        tag = str(element.tag)
        page_href = linkrules.page_link(tag, element)
        navigates = page_href is not None
        for href in _resources(tag, element) if page_href is None else [page_href]:
            target = resolve(base, href, encoding)
            link = Link(
                href=href,
                url=target and canonical(target),
                fragment=(target or "").partition("#")[2],
                text=_text_of(element),
                tag=tag,
                navigates=navigates,
                nofollow=navigates and linkrules.is_nofollow(element.get("rel", "")),
            )
            links.append(link)
    return links


def find_anchors(tree: HtmlElement) -> set[str]:
    """The ids, and the names of <a> elements, as written."""
    # Two searches, because libxml2 takes quadratic time over a union.
    ids = tree.xpath("descendant-or-self::*/@id", smart_strings=False)
    names = tree.xpath("descendant::a/@name", smart_strings=False)
    return {*ids, *names} - {""}


def _resources(tag: str, element: HtmlElement) -> Iterator[str]:
    if tag == "link" and not _LOADED_RELS.search(element.get("rel", "")):
        return
    for name in _RESOURCE_ATTRIBUTES.get(tag, ()):
        if (href := element.get(name, "")).strip():
            yield href
    if tag in ("img", "source"):
        yield from _SRCSET_CANDIDATE.findall(element.get("srcset", ""))


def _text_of(element: HtmlElement) -> str:
    """A link's words, or else what stands in for them."""
    text = ""
    if element.tag == "a":
        text = "".join(_visible_text(element)).strip()
        text = text or " ".join(image.get("alt", "") for image in element.iter("img")).strip()
    text = text or element.get("alt") or element.get("aria-label") or element.get("title") or ""
    return " ".join(text.split())[:MAX_TEXT_LENGTH]


def _visible_text(link: HtmlElement) -> Iterator[str]:
    for event, node in etree.iterwalk(link, events=("start", "end", "comment")):
        if node.tag in _WORD_BREAKS:
            yield " "
        if event != "start":
            yield "" if node is link else node.tail or ""
        elif node.tag not in ("script", "style"):
            yield node.text or ""
