"""Repairs the nesting that libxml2 cannot take.

It stops building a tree at 2,048 levels, and each stray end tag costs it time in proportion to
the depth.
"""

import re
from collections import Counter

from pagecrawl.html import markup

MAX_DEPTH = 2048
_FLATTENED_DEPTH = 256

_NEVER_NESTED = frozenset(
    b"area base basefont body br col frame head hr html img input link meta param".split()
)
_END_NAME = rb"/(?i:body|html)" + markup.NAME_END
_DOCUMENT_END = re.compile(b"<" + _END_NAME)
_NOTHING_TO_SHOW = re.compile(
    rb"(?:\s++|<(?:%b|(?=%b)%b)|)++" % (markup.COMMENT, _END_NAME, markup.TAG), re.DOTALL
)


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
