"""Keeps from libxml2 the markup that it cannot take.

An element costs it time by the square of the number of attributes: seconds for 50,000. It stops
building a tree at 2,048 levels, and each stray end tag costs it time in proportion to the depth.
"""

import re
from collections import Counter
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
_FLATTENED_DEPTH = 256

_NEVER_NESTED = frozenset(
    b"area base basefont body br col frame head hr html img input link meta param".split()
)
_END_NAME = rb"/(?i:body|html)" + markup.NAME_END
_DOCUMENT_END = re.compile(b"<" + _END_NAME)
_NOTHING_TO_SHOW = re.compile(
    rb"(?:\s++|<(?:%b|(?=%b)%b)|)++" % (markup.COMMENT, _END_NAME, markup.TAG), re.DOTALL
)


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


def without_document_end(html: bytes) -> bytes:
    """A browser reads on into the body after </body> and </html>; libxml2 leaves the tree."""
    # What looks like the end may stand in a script or a comment, but then more follows it.
    first = _DOCUMENT_END.search(html)
    if not first or _NOTHING_TO_SHOW.fullmatch(html, first.start()):
        return html
    return markup.rewrite(html, lambda tag: b"<!---->", only=_END_NAME)


def flatten(html: bytes) -> bytes:
    """The same content, with the elements that are nested too deep side by side."""
    return markup.rewrite(html, _OpenElements().rewrite)


class _OpenElements:
    def __init__(self) -> None:
        self._stack: list[bytes] = []
        self._count: Counter[bytes] = Counter()

    def rewrite(self, token: markup.Token) -> bytes:
        name = token.name
        if name.startswith(b"/"):
            # For a stray end tag, a comment: the text on both sides must not join into a tag.
            return self._close_up_to(name[1:]) or b"<!---->"
        if not name or name in _NEVER_NESTED:
            return token.source
        end_tags = self._close() if len(self._stack) == _FLATTENED_DEPTH else b""
        self._stack.append(name)
        self._count[name] += 1
        return end_tags + token.source + token.text

    def _close_up_to(self, name: bytes) -> bytes:
        end_tags = b""
        was_open = self._count[name]
        while was_open and self._count[name] == was_open:
            end_tags += self._close()
        return end_tags

    def _close(self) -> bytes:
        name = self._stack.pop()
        self._count[name] -= 1
        return b"</%b>" % name
