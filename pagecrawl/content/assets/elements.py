"""Which attributes and texts of which elements hold URLs, and in what syntax."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from pagecrawl.content.assets.css import css_places
from pagecrawl.content.assets.places import (
    Finder,
    Place,
    refresh_places,
    srcset_places,
    whole_value,
)
from pagecrawl.content.assets.scripts import inline_script_places
from pagecrawl.html import markup
from pagecrawl.html.charset import decode
from pagecrawl.html.linkrules import effective_base
from pagecrawl.html.markup import Token
from pagecrawl.html.respelling import unescape_attribute

_asset, _link, _address = (partial(whole_value, role) for role in ("asset", "link", "address"))

# Other kinds of <link>, such as "alternate", name nothing that a browser loads for the page.
LOADED_RELS = re.compile(r"stylesheet|icon|manifest|preload|startup-image", re.I)
_LIVE_RELS = re.compile(r"canonical|shortlink|preconnect|dns-prefetch|pingback", re.I)
_LOOKS_LIKE_A_FILE = re.compile(
    r"\s*(?:(?:https?:|\.{0,2})/\S|[^\s{<#]*\.[a-z]\w{1,4}(?:[?#]|\s*$))"
)


def _lazy(value: str) -> Iterable[Place]:
    """A script gives such an attribute its meaning, which may as well be a flag or a colour."""
    if "url(" in value:
        return css_places(value)
    return _asset(value) if _LOOKS_LIKE_A_FILE.match(value) else ()


def _lazy_link(value: str) -> Iterable[Place]:
    return (place._replace(role="link") for place in _lazy(value))


_LAZY_NAMES = (
    *("src", "lazy-src", "lazy", "original", "orig-src", "poster"),
    *("bg", "background", "bg-image", "background-image"),
)
_SVG_PAINTS = ("fill", "stroke", "filter", "mask", "clip-path")
_OF_ANY_ELEMENT: dict[str, Finder] = {
    **dict.fromkeys(("style", *_SVG_PAINTS), css_places),
    **dict.fromkeys(("data-srcset", "data-lazy-srcset", "data-bgset"), srcset_places),
    **{f"data-{name}": _lazy for name in _LAZY_NAMES},
}
_HREFS = ("href", "xlink:href")
_OF_ELEMENT: dict[str, dict[str, Finder]] = {
    **{name: dict.fromkeys(_HREFS, _link) for name in ("a", "area")},
    **{
        name: {"src": _link, "data-src": _lazy_link, "data-lazy-src": _lazy_link}
        for name in ("frame", "iframe")
    },
    **{name: {"src": _asset, "srcset": srcset_places} for name in ("img", "source", "amp-img")},
    **{name: {"src": _asset} for name in ("audio", "embed", "track")},
    **{
        name: dict.fromkeys(("src", *_HREFS), _asset)
        for name in ("script", "image", "use", "feimage")
    },
    **{name: {"background": _asset} for name in ("body", "table", "tr", "td", "th")},
    "video": {"src": _asset, "poster": _asset},
    "object": {"data": _asset},
    "input": {"src": _asset, "formaction": _address},
    "button": {"formaction": _address},
    "form": {"action": _address},
    "link": {"imagesrcset": srcset_places},
}
_FINDERS = {name: _OF_ANY_ELEMENT | finders for name, finders in _OF_ELEMENT.items()}
LOADING_ELEMENTS = frozenset(_OF_ELEMENT) - {"button", "form"}
TEXT_FINDERS: dict[bytes, Finder] = {b"style": css_places, b"script": inline_script_places}

# What a browser without frames or plug-ins shows is markup after all.
_FALLBACKS = (b"noframes", b"noembed")
_NAMES = "|".join(sorted({"crossorigin"}.union(*_FINDERS.values()))).encode()
_URL_ATTRIBUTE = rb"%b(?i:%b)%b" % (markup.BEFORE_ATTRIBUTE, _NAMES, markup.EQUALS)
_MAY_HOLD_URL = rb"a |(?i:meta|script|style|noframes|noembed)%b|%b(?:(?!%b)%b|)++%b" % (
    *(markup.NAME_END, markup.TAG_NAME),
    *(_URL_ATTRIBUTE, markup.ANY_ATTRIBUTE, _URL_ATTRIBUTE),
)
# Only a shortcut, past the tags of which most pages are made.
_DULL = rb'/[a-z0-9]++>|(?:span|[cdeghoqu][a-z0-9]*+|li|p|t[dr])(?: class="[^"]*+"|)>'
# A plain link has nothing to decode, and no URL but its href.
_NO_URL = rb'(?: (?:class|id|rel|role|target|title)="[^"]*+"|)++'
_PLAIN_LINK = rb'a%b href="[!#-%%\x27-~]++"%b>' % (_NO_URL, _NO_URL)
PLAIN_LINK = re.compile(rb'<(?=%b)a%b href="([^"]*)' % (_PLAIN_LINK, _NO_URL))


class Attribute(NamedTuple):
    value: str  # with its character references decoded
    start: int  # in the tag's source, with the space before the name
    value_start: int  # with the quote
    end: int


def tags_with_urls(html: bytes, plain_links: bool) -> Iterator[Token]:
    """The start tags of HTML or SVG that may name a URL, also in their text."""
    skip = _DULL if plain_links else _DULL + b"|" + _PLAIN_LINK
    for tag in markup.tokens(html, _MAY_HOLD_URL, skip):
        if tag.name in _FALLBACKS:
            start = tag.start + len(tag.source)
            inner = markup.tokens(tag.text, _MAY_HOLD_URL, skip)
            yield from (each._replace(start=start + each.start) for each in inner)
        elif tag.ending.endswith(b">"):  # or the page's end cuts it off
            yield tag


def attributes_of(tag: Token, encoding: str) -> dict[str, Attribute]:
    """By name, in lower case. Of two with one name, the first counts."""
    attributes: dict[str, Attribute] = {}
    for found in markup.attributes_in(tag.source, len(tag.name)):
        written = found[2] or b""
        unquoted = markup.unquoted(written)
        value = unquoted.decode() if unquoted.isascii() else decode(unquoted, encoding)
        if "&" in value:
            value = unescape_attribute(value)
        attribute = Attribute(value, found.start(), found.end() - len(written), found.end())
        attributes.setdefault(found[1].lower().decode("latin-1"), attribute)
    return attributes


def finders_of(name: str) -> Mapping[str, Finder]:
    """By attribute, for an element of this name. The href of a <link> depends on its rel."""
    return _FINDERS.get(name, _OF_ANY_ELEMENT)


def places_in_tag(
    tag: Token, attributes: Mapping[str, Attribute]
) -> Iterator[tuple[Attribute, list[Place]]]:
    """Each attribute that holds URLs, in order, with their places in its value."""
    finders = finders_of(tag.name.decode("latin-1"))
    if tag.name == b"link":
        rel = value_of("rel", attributes)
        href = _asset if LOADED_RELS.search(rel) else _address if _LIVE_RELS.search(rel) else _link
        if "opensearch" in value_of("type", attributes):  # a browser offers the site's search
            href = _asset
        finders = {**finders, "href": href}
    elif tag.name == b"meta" and value_of("http-equiv", attributes) == "refresh":
        finders = {"content": refresh_places}
    for name, attribute in attributes.items():
        if name in finders and (places := list(finders[name](attribute.value))):
            yield attribute, places


def value_of(name: str, attributes: Mapping[str, Attribute]) -> str:
    """Of an attribute that holds keywords: in lower case, and empty if there is none."""
    return attributes[name].value.strip().lower() if name in attributes else ""


def base_of(tags: Iterable[Token], url: str, encoding: str) -> str:
    """What the document's relative URLs are resolved against."""
    hrefs = (attributes_of(tag, encoding).get("href") for tag in tags if tag.name == b"base")
    return effective_base(url, next((href.value for href in hrefs if href), None))
