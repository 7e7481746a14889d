"""Repairs the nesting that libxml2 cannot take.

It stops building a tree at 2,048 levels, and each stray end tag costs it time in proportion to
the depth.
"""

import re
from collections import Counter
from collections.abc import Callable

from pagecrawl.parse.charset import TAG_ATTRIBUTES

MAX_DEPTH = 2048
_FLATTENED_DEPTH = 256

_TOKEN = re.compile(
    rb"<!(?=--).*?(?:--!?>|\Z)"
    rb"|<(?P<raw>script|style|textarea|title|xmp|iframe|noembed|noframes)(?=[\s/>])%b"
    rb"(?:(?<=/)>|.*?(?:</(?P=raw)(?=[\s/>])[^>]*+>?|\Z))"
    rb"|<(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)%b>?" % (TAG_ATTRIBUTES, TAG_ATTRIBUTES),
    re.I | re.S,
)
_NEVER_NESTED = frozenset(
    b"area base basefont body br col frame head hr html img input link meta param".split()
)
_DOCUMENT_END = re.compile(rb"</(?:body|html)(?:\s[^<>]*+)?>", re.I)


def without_document_end(html: bytes) -> bytes:
    """A browser reads on into the body after </body> and </html>; libxml2 leaves the tree."""
    first = _DOCUMENT_END.search(html)
    if not first or not _DOCUMENT_END.sub(b"", html[first.start() :]).strip():
        return html
    return rewrite_tags(html, lambda tag: b"<!---->" if _DOCUMENT_END.fullmatch(tag[0]) else tag[0])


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


def rewrite_tags(html: bytes, replace: Callable[[re.Match[bytes]], bytes]) -> bytes:
    """Like re.sub, which would hold an object for each of millions of tags."""
    result = bytearray()
    done = 0
    for token in _TOKEN.finditer(html):
        result += html[done : token.start()] + replace(token)
        done = token.end()
    return bytes(result + html[done:])
