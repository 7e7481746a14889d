"""Repairs the nesting that libxml2 cannot take.

It stops building a tree at 2,048 levels, and each stray end tag costs it time in proportion to
the depth.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache

from pagecrawl.parse.charset import TAG_ATTRIBUTES

MAX_DEPTH = 2048
_FLATTENED_DEPTH = 256

_RAW_TAGS = b"script style textarea title xmp iframe noembed noframes".split()
_RAW_ELEMENT = b"|".join(
    rb"<%b(?=[\s/>])%b(?:(?<=/)>|(?:[^<]++|<(?!/%b[\s/>]))*+[^>]*+>?)" % (tag, TAG_ATTRIBUTES, tag)
    for tag in _RAW_TAGS
)
_NOT_A_TAG = rb"<!(?=--).*?(?:--!?>|\Z)|" + _RAW_ELEMENT
_TOKEN = re.compile(
    rb"%b|<(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)%b>?" % (_NOT_A_TAG, TAG_ATTRIBUTES), re.I | re.S
)
_NEVER_NESTED = frozenset(
    b"area base basefont body br col frame head hr html img input link meta param".split()
)
_DOCUMENT_END = re.compile(rb"</(?:body|html)(?:\s[^<>]*+)?>", re.I)
_NOTHING_TO_SHOW = re.compile(rb"(?:\s++|<!--[^>]*+(?<=--)>|%b)*+" % _DOCUMENT_END.pattern, re.I)


def without_document_end(html: bytes) -> bytes:
    """A browser reads on into the body after </body> and </html>; libxml2 leaves the tree."""
    first = _DOCUMENT_END.search(html)
    if not first or _NOTHING_TO_SHOW.fullmatch(html, first.start()):
        return html
    return rewrite_tags(html, lambda tag: b"<!---->", only=_DOCUMENT_END.pattern)


def flatten(html: bytes) -> bytes:
    """The same content, with the elements that are nested too deep side by side."""
    return rewrite_tags(html, _OpenElements().rewrite)


class _OpenElements:
    def __init__(self) -> None:
        self._stack: list[bytes] = []
        self._count: Counter[bytes] = Counter()

    def rewrite(self, token: re.Match[bytes]) -> bytes:
        name = (token["name"] or b"").lower()
        if token["slash"]:
            # For a stray end tag, a comment: the text on both sides must not join into a tag.
            return self._close_up_to(name) or b"<!---->"
        if not name or name in _NEVER_NESTED:
            return token[0]
        end_tags = self._close() if len(self._stack) == _FLATTENED_DEPTH else b""
        self._stack.append(name)
        self._count[name] += 1
        return end_tags + token[0]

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


def rewrite_tags(
    html: bytes, replace: Callable[[re.Match[bytes]], bytes], only: bytes = b""
) -> bytes:
    """Replace each tag, comment and raw-text element, or only those whose start matches `only`."""
    result = bytearray()
    done = 0
    skip = _all_before(only)
    while (skipped := skip.match(html, done)) and (token := _TOKEN.search(html, skipped.end())):
        result += html[done : token.start()] + replace(token)
        done = token.end()
    return bytes(result + html[done:])


@cache
def _all_before(wanted: bytes) -> re.Pattern[bytes]:
    """One match steps over all other tags, where a loop in Python would take ten times as long."""
    other = rb"%b|</?[a-z][^\s/>]*+%b>?|<" % (_NOT_A_TAG, TAG_ATTRIBUTES)
    return re.compile(rb"(?:[^<]++|(?!%b)(?:%b))*+" % (wanted, other), re.I | re.S)
