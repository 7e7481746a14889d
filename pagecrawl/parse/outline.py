"""What a page's source gives away about its scripts, so that pages of a kind can be told apart."""

import re
from zlib import crc32

from pagecrawl.parse.charset import TAG_ATTRIBUTES
from pagecrawl.records import Outline

MAX_TRAITS = 100

_SCRIPT = re.compile(rb"<script(?=[\s>])(%b)>?(.*?)(?:</script|\Z)" % TAG_ATTRIBUTES, re.I | re.S)
_SOURCE = re.compile(rb"""\ssrc\s*+=\s*+["']?([^"'\s?>]*+)""", re.I)
_IS_DATA = re.compile(rb"""\stype\s*+=\s*+["']?[^"'\s>]*(?:json|template|html)""", re.I)
_LOADS_DATA = re.compile(rb"\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get|getJSON|post)\(|\baxios\b")
# A container with nothing in it but, perhaps, a word to say that it is waiting.
_EMPTY_BOX = re.compile(
    rb"<(div|section|main|article|aside|nav|ul|ol|tbody|p|[a-z]++-[a-z-]++)(\s[^<>]{1,500}+|)>"
    rb"\s*+((?i:loading|please wait)[^<]{0,40}+|)</\1>"
)
_ATTRIBUTE = re.compile(rb"""([\w:-]++)(?:=("[^"]*+"|'[^']*+'|\S++)|)""")
_NAMES_A_SOURCE = re.compile(
    rb"\s(?:src|hx-get|data-[\w-]{0,30}(?:src|url|api|endpoint|ajax|include|load|source))="
    rb"""(?!["']?[^"'\s]*\.(?:avif|gif|jpe?g|png|svg|webp))"""
)
# Build tools and page ids put these into names that are otherwise the same.
_VARYING = re.compile(rb"[A-Za-z]*+\d\w*+")


def outline_of(page: bytes) -> Outline | None:
    """None if the page has no script."""
    traits, hints = set[bytes](), set[bytes]()
    for script in _SCRIPT.finditer(page):
        if source := _SOURCE.search(script[1]):
            traits.add(b"script " + source[1].rpartition(b"/")[2])
        elif not _IS_DATA.search(script[1]):
            traits.add(b"inline script")
            hints.update(_LOADS_DATA.findall(script[2]))
    if not traits:
        return None
    for name, attributes, waiting in set(_EMPTY_BOX.findall(page)):
        if attributes or waiting or b"-" in name:
            is_hint = waiting or _NAMES_A_SOURCE.search(attributes)
            (hints if is_hint else traits).add(name + b" " + _identity(attributes))
    return Outline(_digests(traits | hints), _digests(hints))


def matches(page: bytes, selector: str) -> bool:
    """Whether the source has such an element. True where only a browser can tell."""
    from cssselect import SelectorError
    from lxml import etree, html

    try:
        parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
        return bool(html.document_fromstring(page, parser).cssselect(selector))
    except (SelectorError, etree.LxmlError):
        return True


def _identity(attributes: bytes) -> bytes:
    return b" ".join(
        name + value if name in (b"id", b"class") else name
        for name, value in _ATTRIBUTE.findall(attributes)
    )


def _digests(traits: set[bytes]) -> tuple[int, ...]:
    return tuple(sorted({crc32(_VARYING.sub(b"", trait)) for trait in traits})[:MAX_TRAITS])
