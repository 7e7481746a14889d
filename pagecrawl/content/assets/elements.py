"""Which attributes and texts of which elements hold URLs, and in what syntax."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from pagecrawl.content.assets.css import css_places
from pagecrawl.content.assets.places import (
    Finder,
    Place,
    refresh_places,
    srcset_places,
    whole_value,
)
from pagecrawl.content.assets.scripts import inline_script_places
from pagecrawl.content.assets.tags import Attribute, Tag, attributes_of
from pagecrawl.html.linkrules import effective_base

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
TEXT_FINDERS: dict[str, Finder] = {"style": css_places, "script": inline_script_places}

# A pattern for the name of every attribute above.
URL_ATTRIBUTES = "|".join(sorted({name for finders in _FINDERS.values() for name in finders}))


def finders_of(name: str) -> Mapping[str, Finder]:
    """By attribute, for an element of this name. The href of a <link> depends on its rel."""
    return _FINDERS.get(name, _OF_ANY_ELEMENT)


def places_in_tag(
    tag: Tag, attributes: Mapping[str, Attribute]
) -> Iterator[tuple[Attribute, list[Place]]]:
    """Each attribute that holds URLs, in order, with their places in its value."""
    finders = finders_of(tag.name)
    if tag.name == "link":
        rel = value_of("rel", attributes)
        href = _asset if LOADED_RELS.search(rel) else _address if _LIVE_RELS.search(rel) else _link
        if "opensearch" in value_of("type", attributes):  # a browser offers the site's search
            href = _asset
        finders = {**finders, "href": href}
    elif tag.name == "meta" and value_of("http-equiv", attributes) == "refresh":
        finders = {"content": refresh_places}
    for name, attribute in attributes.items():
        if name in finders and (places := list(finders[name](attribute.value))):
            yield attribute, places


def value_of(name: str, attributes: Mapping[str, Attribute]) -> str:
    """Of an attribute that holds keywords: in lower case, and empty if there is none."""
    return attributes[name].value.strip().lower() if name in attributes else ""


def base_of(tags: Iterable[Tag], url: str, encoding: str) -> str:
    """What the document's relative URLs are resolved against."""
    hrefs = (attributes_of(tag, encoding).get("href") for tag in tags if tag.name == "base")
    return effective_base(url, next((href.value for href in hrefs if href), None))
