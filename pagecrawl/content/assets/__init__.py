"""What a document needs in order to be shown.

The modules here find each URL with its place in the source. The crawl fetches what they find and
a mirror rewrites it, so the two cannot disagree.
"""

import re
from typing import Literal

from pagecrawl.content.assets import elements
from pagecrawl.content.assets.css import css_places
from pagecrawl.content.assets.elements import TEXT_FINDERS
from pagecrawl.content.assets.places import Finder, Place, manifest_places
from pagecrawl.content.assets.scripts import import_places, theme_places
from pagecrawl.html.charset import bom_encoding, decode, to_utf8
from pagecrawl.model.records import HTML_TYPES
from pagecrawl.model.urls import canonical, host_of, is_web, path_of, resolve

Syntax = Literal["markup", "css", "manifest", "script"]

FILE_FINDERS: dict[Syntax, Finder] = {
    "css": css_places,
    "manifest": manifest_places,
    "script": import_places,
}
# In these, a byte such as that of "<" may be part of another character.
ENCODINGS_UNLIKE_ASCII = frozenset({"utf-16le", "utf-16be", "iso-2022-jp"})

_CHARSET_RULE = re.compile(rb'@charset "([\w-]+)";')


def syntax_of(url: str, content_type: str) -> Syntax | None:
    """None for a document that names no assets."""
    if content_type in HTML_TYPES or content_type == "image/svg+xml":
        return "markup"
    is_manifest = content_type == "application/json" and "manifest" in path_of(url)
    if is_manifest or content_type == "application/manifest+json":
        return "manifest"
    if content_type.endswith("javascript"):
        return "script"
    return "css" if content_type == "text/css" else None


def assets_of(url: str, body: bytes, content_type: str, encoding: str) -> tuple[str, ...]:
    """Canonical http(s) URLs, each once."""
    if (syntax := syntax_of(url, content_type)) is None:
        return ()
    encoding = encoding or "utf-8"
    if syntax == "markup":
        scanned_as = "utf-8" if encoding in ENCODINGS_UNLIKE_ASCII else encoding
        source = body if scanned_as == encoding else to_utf8(body, encoding)
        tags = list(elements.tags_with_urls(source, plain_links=False))
        base, places = elements.base_of(tags, url, scanned_as), []
        for tag in tags:
            for _, some in elements.places_in_tag(tag, elements.attributes_of(tag, scanned_as)):
                places += some
            if tag.text and tag.name in TEXT_FINDERS:
                places += TEXT_FINDERS[tag.name](decode(tag.text, scanned_as))
        places += theme_places(source)
    else:
        encoding = encoding_of_file(body, encoding)
        base, places = url, list(FILE_FINDERS[syntax](decode(body, encoding)))
    found = (asset_at(place, base, encoding) for place in places)
    return tuple(dict.fromkeys(canonical(each) for each in found if each))


def asset_at(place: Place, base: str, encoding: str) -> str | None:
    """The resolved URL, if it is that of an asset which can be fetched."""
    if place.role not in ("asset", "mention") or place.href.startswith(("#", "data:")):
        return None
    url = resolve(base, place.href, encoding)
    if not (url and is_web(url)) or "{{" in place.href:  # which marks a script's template
        return None
    is_own = is_web(base) and host_of(url) == host_of(base)
    return url if place.role == "asset" or is_own else None


def encoding_of_file(body: bytes, detected: str) -> str:
    """A page of plain ASCII counts as windows-1252, but CSS, JSON and scripts count as UTF-8."""
    if body.isascii() and detected not in ENCODINGS_UNLIKE_ASCII:
        return "utf-8"
    rule = _CHARSET_RULE.match(body)
    return bom_encoding(body) or (rule[1].decode().lower() if rule else detected)
