"""The URLs that a page names without linking to them: what it loads, and what it says of itself."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml.html import HtmlElement

from pagecrawl.content.assets.css import css_places
from pagecrawl.content.assets.elements import LOADED_RELS, LOADING_ELEMENTS, finders_of

_QUOTING_ELEMENTS = ("blockquote", "q", "ins", "del")
RESOURCE_TAGS = frozenset({*LOADING_ELEMENTS, *_QUOTING_ELEMENTS, "meta", "style"})

# These name a host, an endpoint for programs or a vocabulary, and not a document.
_NO_DOCUMENT = re.compile(r"preconnect|dns-prefetch|pingback|webmention|edituri|profile|[.:]", re.I)
_URL_PROPERTY = re.compile(
    r"og:(?:url|(?:image|video|audio)(?::url|:secure_url)?)|twitter:(?:image(?::src)?|player)"
    r"|msapplication-tileimage"
)


def resources_of(tag: str, element: HtmlElement) -> Iterator[tuple[str, str]]:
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
        if href.strip() and (relation := relation_named(element.get("rel", ""))):
            yield href, relation
        finders = finders_of(tag)
        for name, value in attributes:
            if value and name != "style" and (finder := finders.get(name)):
                yield from ((each.href, tag) for each in finder(value) if each.role != "address")


@lru_cache(maxsize=32)
def _urls_in_style(css: str) -> list[str]:
    """A site has the same <style> in every page, and it can take longer to read than the page."""
    return [place.href for place in css_places(css)]


def relation_named(rel: str) -> str | None:
    """What to call the target of a <link> or a Link header; None if it is no document."""
    if LOADED_RELS.search(rel):
        return "link"
    words = rel.lower().split()
    return words[0] if words and not _NO_DOCUMENT.search(rel) else None


def inline_style_urls(tree: HtmlElement) -> Iterator[str]:
    for style in dict.fromkeys(tree.xpath("descendant-or-self::*/@style", smart_strings=False)):
        yield from (place.href for place in css_places(style))
