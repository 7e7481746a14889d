"""Everything that a page refers to, and the places in it that others can refer to."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from lxml.html import HtmlElement

from pagecrawl.content.assets.css import css_places
from pagecrawl.content.assets.elements import LOADED_RELS, LOADING_ELEMENTS, finders_of
from pagecrawl.content.blocks import BLOCK_TAGS, whole_text
from pagecrawl.content.editing import all_text
from pagecrawl.content.tree import base_url, resolver
from pagecrawl.html import linkrules
from pagecrawl.model.records import Link, Response
from pagecrawl.model.urls import canonical, redirect_target, resolve

MAX_TEXT_LENGTH = 300

_QUOTING_ELEMENTS = ("blockquote", "q", "ins", "del")
_TAGS = {*linkrules.LINK_ATTRIBUTES, *LOADING_ELEMENTS, *_QUOTING_ELEMENTS, "meta", "style"}
_NOT_INLINE = BLOCK_TAGS | {"br", "script", "style"}
# These name a host, an endpoint for programs or a vocabulary, and not a document.
_NO_DOCUMENT = re.compile(r"preconnect|dns-prefetch|pingback|webmention|edituri|profile|[.:]", re.I)
_URL_PROPERTY = re.compile(
    r"og:(?:url|(?:image|video|audio)(?::url|:secure_url)?)|twitter:(?:image(?::src)?|player)"
    r"|msapplication-tileimage"
)
_LINK_TO_ID = re.compile(r"#[\w.:-]+", re.A)


def find_references(
    tree: HtmlElement, url: str, encoding: str, anchors: Container[str] = ()
) -> list[Link]:
    """Every occurrence, in document order. Fragments are as in a URL: percent-encoded.

    A plain link to one of the page's own `anchors` is left out. In a manual, many links are such.
    """
    base = base_url(tree, url)
    anchors = anchors if base == url else ()
    resolved = resolver(base, encoding, canonical)
    links = []
    for element in tree.iter(*_TAGS):
        tag = str(element.tag)
        if (href := linkrules.page_link(tag, element)) is not None:
            if href[1:] in anchors and _LINK_TO_ID.fullmatch(href):
                continue
            is_plain = linkrules.TELLING_ATTRIBUTES.isdisjoint(element.keys())
            flags = () if is_plain else _flags(element)
            links.append(Link(href, *resolved(href), _text_of(element, tag), tag, True, *flags))
        else:
            for href, name in _resources_of(tag, element):
                links.append(Link(href, *resolved(href), _text_of(element, tag), name))
    styles = dict.fromkeys(tree.xpath("descendant-or-self::*/@style", smart_strings=False))
    hrefs = (place.href for style in styles for place in css_places(style))
    return links + [Link(href, *resolved(href), "", "style") for href in hrefs]


def header_references(url: str, response: Response) -> Iterator[Link]:
    """Where a Refresh header leads, and what Link headers name."""
    for value in response.header_values("link"):
        sequence = linkrules.sequence_links(value)
        for href, rel in linkrules.LINK_IN_HEADER.findall(value):
            if name := "link" if href in sequence else _relation_named(rel):
                yield Link(href, redirect_target(url, href), "", "", name, href in sequence)
    for value in response.header_values("refresh"):
        if moved := linkrules.refresh_target(value):
            yield Link(moved, redirect_target(url, moved), "", "", "refresh", True)


def text_references(texts: Iterable[str]) -> Iterator[Link]:
    """The URLs written out in prose, which `--text-links` follows."""
    for text in texts:
        for href in linkrules.urls_in_text(text):
            if url := resolve(None, href):
                yield Link(href, canonical(url), "", "", "text", True)


def find_anchors(tree: HtmlElement) -> set[str]:
    """The ids, and the names of <a> elements, as written."""
    # Two searches, because libxml2 takes quadratic time over a union.
    ids = tree.xpath("descendant-or-self::*/@id", smart_strings=False)
    names = tree.xpath("descendant::a/@name", smart_strings=False)
    return {*ids, *names} - {""}


def _flags(link: HtmlElement) -> tuple[bool, int]:
    """Its `nofollow` and its `action`."""
    action = 2 if linkrules.asks_to_confirm(link) else int(linkrules.sends_other_method(link))
    return linkrules.is_nofollow(link.get("rel", "")), action


def _text_of(element: HtmlElement, tag: str) -> str:
    """A link's words, or else what stands in for them."""
    words: list[str] = []
    if tag == "a":
        inner = [each.tag for each in element.iterdescendants()] if len(element) else ()
        is_inline = _NOT_INLINE.isdisjoint(inner)
        words = (all_text(element) if is_inline else whole_text(element)).split()
        words = words or " ".join(image.get("alt", "") for image in element.iter("img")).split()
    if not words:
        label = element.get("alt") or element.get("aria-label") or element.get("title") or ""
        words = label.split()
    return " ".join(words)[:MAX_TEXT_LENGTH]


def _resources_of(tag: str, element: HtmlElement) -> Iterator[tuple[str, str]]:
    """Each href, with the element's tag; or with the relation, if a browser does not load it."""
    if tag == "meta":
        name = (element.get("property") or element.get("name") or "").strip().lower()
        if _URL_PROPERTY.fullmatch(name) and (href := element.get("content", "").strip()):
            yield href, name
    elif tag == "style":
        yield from ((href, tag) for href in _urls_in_style(element.text or ""))
    elif tag in _QUOTING_ELEMENTS:
        if re.match(r"\s*(?:https?:|\.*/)", href := element.get("cite", "")):
            yield href, "cite"
    elif attributes := element.items():
        href = element.get("href", "") if tag == "link" else ""
        if href.strip() and (relation := _relation_named(element.get("rel", ""))):
            yield href, relation
        finders = finders_of(tag)
        for name, value in attributes:
            if value and name != "style" and (finder := finders.get(name)):
                yield from ((each.href, tag) for each in finder(value) if each.role != "address")


@lru_cache(maxsize=32)
def _urls_in_style(css: str) -> list[str]:
    """A site has the same <style> in every page, and it can take longer to read than the page."""
    return [place.href for place in css_places(css)]


def _relation_named(rel: str) -> str | None:
    """What to call the target of a <link> or a Link header; None if it is no document."""
    if LOADED_RELS.search(rel):
        return "link"
    words = rel.lower().split()
    return words[0] if words and not _NO_DOCUMENT.search(rel) else None


def anchor_of(fragment: str) -> str:
    """The part of a fragment that must name an element; empty if there is none."""
    # What follows ":~:", such as text=..., is for the browser; "#!" and "#/" are for a script.
    anchor = fragment.partition(":~:")[0]
    is_top = len(anchor) < 10 and unquote(anchor).lower() == "top"
    return "" if is_top or anchor.startswith(("!", "/")) else anchor


def spellings(anchor: str) -> tuple[str, str]:
    """The ids that a browser looks for."""
    return anchor, unquote(anchor)
