"""What a page's source gives away about its scripts, so that pages of a kind can be told apart."""

import re
from zlib import crc32

from pagecrawl.html import markup
from pagecrawl.model.records import Outline

MAX_TRAITS = 100

_IS_DATA = re.compile(rb"json|template|html", re.I)
_LOADS_DATA = re.compile(rb"\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get|getJSON|post)\(|\baxios\b")
# The start of a container with nothing in it but, perhaps, a word to say that it is waiting.
_BOX_NAME = rb"div|section|main|article|aside|nav|ul|ol|tbody|p|[a-z]++-[a-z-]++"
_WAITING = rb"(?i:loading|please wait)[^<]{0,40}+|"
_EMPTY_BOX = rb"(?=(?:%b)%b)%b\s*+(?:%b)</" % (_BOX_NAME, markup.NAME_END, markup.TAG, _WAITING)
_SCRIPT_OR_EMPTY_BOX = rb"(?i:script)%b|%b" % (markup.NAME_END, _EMPTY_BOX)
_IN_EMPTY_BOX = re.compile(rb"\s*+(%b)</([a-z-]*+)" % _WAITING)
_NAMES_A_SOURCE = re.compile(
    rb"\s(?:src|hx-get|data-[\w-]{0,30}(?:src|url|api|endpoint|ajax|include|load|source))="
    rb"""(?!["']?[^"'\s]*\.(?:avif|gif|jpe?g|png|svg|webp))"""
)
# Build tools and page ids put these into names that are otherwise the same.
_VARYING = re.compile(rb"[A-Za-z]*+\d\w*+")


def outline_of(page: bytes) -> Outline | None:
    """None if the page has no script."""
    scripts, boxes, hints = set[bytes](), set[bytes](), set[bytes]()
    for tag in markup.tokens(page, only=_SCRIPT_OR_EMPTY_BOX):
        attributes = markup.attributes_of(tag)
        if tag.name != b"script":
            inside = _IN_EMPTY_BOX.match(page, tag.end)
            if inside and inside[2] == tag.name and (attributes or inside[1] or b"-" in tag.name):
                is_hint = inside[1] or _NAMES_A_SOURCE.search(tag.source)
                (hints if is_hint else boxes).add(tag.name + b" " + _identity(attributes))
        elif b"src" in attributes:
            scripts.add(b"script " + attributes[b"src"].partition(b"?")[0].rpartition(b"/")[2])
        elif not _IS_DATA.search(attributes.get(b"type", b"")):
            scripts.add(b"inline script")
            hints.update(_LOADS_DATA.findall(tag.text))
    return Outline(_digests(scripts | boxes | hints), _digests(hints)) if scripts else None


def matches(page: bytes, selector: str) -> bool:
    """Whether the source has such an element. True where only a browser can tell."""
    from cssselect import SelectorError
    from lxml import etree, html

    from pagecrawl.html.respelling import for_lxml

    try:
        parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
        return bool(html.document_fromstring(for_lxml(page), parser).cssselect(selector))
    except (SelectorError, etree.LxmlError):
        return True


def _identity(attributes: dict[bytes, bytes]) -> bytes:
    return b" ".join(
        name + b"=" + value if name in (b"id", b"class") else name
        for name, value in attributes.items()
    )


def _digests(traits: set[bytes]) -> tuple[int, ...]:
    return tuple(sorted({crc32(_VARYING.sub(b"", trait)) for trait in traits})[:MAX_TRAITS])
