"""Keeps from libxml2 the tags that it cannot take.

Building an element costs it time by the square of the number of attributes: seconds for 50,000.
"""

import re
from itertools import islice

from pagecrawl.content.nesting import rewrite_tags
from pagecrawl.parse.charset import TAG_ATTRIBUTES

MAX_ATTRIBUTES = 1000
_STRETCH = 32 * 1024
_TRIES_A_STRETCH = 20
_TAG_END = re.compile(b">")
_ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_CROWDED_TAG = re.compile(
    rb"(<[a-zA-Z][^\s/>]*+(?:%b){%d})%b" % (_ATTRIBUTE, MAX_ATTRIBUTES, TAG_ATTRIBUTES)
)
# Any start tag but a short one with plainly quoted values, which is quick to step over.
_MAYBE_CROWDED = rb"""<[a-zA-Z](?!(?:[^>="']{1,40}+|="[^"]*+"){0,24}+>)"""


def may_have_a_huge_tag(html: bytes) -> bool:
    """False if every stretch of the page has a ">" that no tag can run past."""
    for start in range(0, len(html) - _STRETCH, _STRETCH):
        ends = islice(_TAG_END.finditer(html, start, start + _STRETCH), _TRIES_A_STRETCH)
        if all(_may_be_quoted(html, end.start()) for end in ends):
            return True
    return False


def without_excess_attributes(html: bytes) -> bytes:
    if not may_have_a_huge_tag(html):
        return html
    return rewrite_tags(html, _with_first_attributes, only=_MAYBE_CROWDED)


def _with_first_attributes(token: re.Match[bytes]) -> bytes:
    crowded = _CROWDED_TAG.match(token[0])
    return crowded[1] + token[0][crowded.end() :] if crowded else token[0]


def _may_be_quoted(html: bytes, position: int) -> bool:
    """Inside a quoted value, the last quote of its kind is the opening one, which follows "="."""
    quotes = html.rfind(b'"', 0, position), html.rfind(b"'", 0, position)
    return any(html[max(0, at - 16) : at].rstrip()[-1:] in b"=" for at in quotes if at >= 0)
