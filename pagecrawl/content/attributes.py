"""Keeps from libxml2 the tags that it cannot take.

Building an element costs it time by the square of the number of attributes: seconds for 50,000.
"""

import re
from collections.abc import Iterator
from itertools import islice

from pagecrawl.html import markup

MAX_ATTRIBUTES = 1000
_STRETCH = 32 * 1024
_LOOK_BACK = 16 * _STRETCH
_TRIES_A_STRETCH = 20
_TAG_END = re.compile(b">")
_TAG_START = re.compile(b"<[a-zA-Z]")
_CROWDED_TAG = re.compile(
    rb"(<%b(?>%b){%d})" % (markup.TAG_NAME, markup.ANY_ATTRIBUTE, MAX_ATTRIBUTES)
)
# Any start tag but a short one with plainly quoted values, which is quick to step over.
_MAYBE_CROWDED = rb"(?!%b(?:%b){0,24}>)[a-zA-Z]" % (markup.TAG_NAME, markup.USUAL_ATTRIBUTE)


def may_have_a_huge_tag(html: bytes) -> bool:
    return any(_may_be_crowded(html, start) for start in _open_stretches(html))


def without_excess_attributes(html: bytes) -> bytes:
    if not may_have_a_huge_tag(html):
        return html
    return markup.rewrite(html, _with_first_attributes, only=_MAYBE_CROWDED)


def _open_stretches(html: bytes) -> Iterator[int]:
    """The start of each stretch of the page that lacks a ">" which no tag can run past."""
    for start in range(0, len(html) - _STRETCH, _STRETCH):
        ends = islice(_TAG_END.finditer(html, start, start + _STRETCH), _TRIES_A_STRETCH)
        if all(_may_be_quoted(html, end.start()) for end in ends):
            yield start


def _may_be_crowded(html: bytes, position: int) -> bool:
    """False if no crowded tag is open here. Most open stretches are scripts or inline images."""
    end = position
    for _ in range(_TRIES_A_STRETCH):
        end = html.rfind(b">", max(0, position - _LOOK_BACK), end)
        if end < 0:
            return True
        if not _may_be_quoted(html, end):
            starts = list(islice(_TAG_START.finditer(html, end, position + 1), _TRIES_A_STRETCH))
            is_crowded = (_CROWDED_TAG.match(html, start.start()) for start in starts)
            return len(starts) == _TRIES_A_STRETCH or any(is_crowded)
    return True


def _with_first_attributes(tag: markup.Token) -> bytes:
    crowded = _CROWDED_TAG.match(tag.source)
    return (crowded[1] + b" " + tag.ending if crowded else tag.source) + tag.text


def _may_be_quoted(html: bytes, position: int) -> bool:
    """Inside a quoted value, the last quote of its kind is the opening one, which follows "="."""
    quotes = html.rfind(b'"', 0, position), html.rfind(b"'", 0, position)
    return any(html[max(0, at - 16) : at].rstrip()[-1:] in b"=" for at in quotes if at >= 0)
