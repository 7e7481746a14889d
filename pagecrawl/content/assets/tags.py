"""The start tags of HTML or SVG that may name a URL, each with its position in the source.

With `markup.tokens` in place of this pattern of its grammar, a mirror takes a third more CPU time.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pagecrawl.html import markup
from pagecrawl.html.charset import decode
from pagecrawl.html.respelling import unescape_attribute

_ALWAYS_NOTABLE = b"|".join([*markup.RAW_NAMES, b"meta"])
# Only shortcuts, for the tags of which most pages are made.
_USUAL_DULL_TAG = (
    rb'/[a-z0-9]++>|span class="[^"]*+">|(?:[cdeghoqu][a-z0-9]*+|li|p|t[dr])(?: class="[^"]*+"|)>'
)
# A plain link has nothing to decode, and no URL but its href.
_NO_URL = rb'(?: (?:class|id|rel|role|target|title)="[^"]*+"|)++'
_PLAIN_HREF = rb"[!#-%'-~]++"
_PLAIN_LINK = rb'a%b href="%%b"%b>' % (_NO_URL, _NO_URL)
# What a browser without frames shows is markup after all.
_RAW_NAMES = frozenset(markup.RAW_NAMES) - {b"noframes", b"noembed"}


class Tag(NamedTuple):
    name: str  # in lower case
    source: bytes
    start: int
    text: bytes = b""  # of a <style>, a <script> or the like; it follows the tag at once


class Attribute(NamedTuple):
    value: str  # with its character references decoded
    start: int  # in the tag's source, with the space before the name
    value_start: int  # with the quote
    end: int


def start_tags(
    html: bytes, attribute_names: str, plain_links: list[tuple[int, int]] | None = None
) -> Iterator[Tag]:
    """Each <meta>, raw-text element, and tag with an attribute whose name matches the pattern.

    For speed, plain links are left out. The spans of their hrefs are added to `plain_links`.
    """
    position, size = 0, len(html)
    next_tag = _up_to_a_notable_tag(attribute_names, plain_links is not None).match
    while position < size:
        found = next_tag(html, position)
        assert found is not None
        position = found.end()
        if found.lastindex == 1 and plain_links is not None:
            plain_links.append(found.span(1))
            continue
        _, source, name, end = found.groups()
        if not (end and end.endswith(b">")):  # no tag yet, or one that the page's end cuts off
            continue
        start, text = position - len(source), b""
        if (name := name.lower()) in _RAW_NAMES and not end.endswith(b"/>"):
            text = html[position : markup.end_of_raw_text(html, position, name)]
            position += len(text)
        yield Tag(name.decode("latin-1"), source, start, text)


def attributes_of(tag: Tag, encoding: str) -> dict[str, Attribute]:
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


@cache
def _up_to_a_notable_tag(attribute_names: str, stops_at_links: bool) -> re.Pattern[bytes]:
    dull_attribute = rb"(?!%b(?i:%b)[\t\n\f\r ]*+=)%b" % (
        markup.BEFORE_ATTRIBUTE,
        attribute_names.encode(),
        markup.ANY_ATTRIBUTE,
    )
    dull_tag = rb'(?!(?i:%b)%b)%b(?: class="[^"]*+"|%b|)++[\t\n\f\r /]*+>' % (
        _ALWAYS_NOTABLE,
        markup.NAME_END,
        markup.TAG_NAME,
        dull_attribute,
    )
    others = rb"%b|%b|(?=/)%b|(?![a-zA-Z])" % (dull_tag, markup.COMMENT, markup.TAG)
    link = _PLAIN_LINK % _PLAIN_HREF
    link_or_others = (rb"(?!%b)(?:%b)" if stops_at_links else rb"%b|%b") % (link, others)
    tag = rb"<(%b)%b(%b)" % (markup.TAG_NAME, markup.ATTRIBUTES, markup.TAG_END)
    return re.compile(
        rb"[^<]*+(?:<(?:%b|%b)[^<]*+|){1,%d}+(?:<%b|(%b)|)"
        % (
            _USUAL_DULL_TAG,
            link_or_others,
            markup.TOKENS_A_MATCH,
            _PLAIN_LINK % (rb"(%b)" % _PLAIN_HREF),
            tag,
        ),
        re.DOTALL,
    )
