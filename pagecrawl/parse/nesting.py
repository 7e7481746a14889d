"""Bounds the nesting of HTML. libxml2 stops building a tree at 2,048 levels, and takes time in
proportion to the depth for each stray end tag."""

import re
from collections import Counter

MAX_DEPTH = 512  # as in Chromium

_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+"""
_TOKEN = re.compile(
    rb"<!(?=--).*?(?:--!?>|\Z)"
    rb"|<(?P<raw>script|style|textarea|title|xmp|iframe|noembed|noframes)(?=[\s/>])%b"
    rb"(?:(?<=/)>|.*?(?:</(?P=raw)(?=[\s/>])[^>]*+>?|\Z))"
    rb"|<(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)%b>?" % (_ATTRIBUTES, _ATTRIBUTES),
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
    return _TOKEN.sub(lambda tag: b"" if _DOCUMENT_END.fullmatch(tag[0]) else tag[0], html)


def flatten(html: bytes) -> bytes:
    """The same content, with elements deeper than MAX_DEPTH side by side at that depth."""
    stack: list[bytes] = []
    open_count: Counter[bytes] = Counter()

    def close() -> bytes:
        name = stack.pop()
        open_count[name] -= 1
        return b"</%b>" % name

    def rewrite(token: re.Match[bytes]) -> bytes:
        name = (token["name"] or b"").lower()
        if not name:
            return token[0]
        if token["slash"]:
            # An empty comment keeps the text on both sides from forming a new tag.
            end_tags = b"<!---->"
            still_open = open_count[name] - 1
            while open_count[name] > still_open >= 0:
                end_tags += close()
            return end_tags
        if name in _NEVER_NESTED:
            return token[0]
        make_room = close() if len(stack) == MAX_DEPTH else b""
        stack.append(name)
        open_count[name] += 1
        return make_room + token[0]

    return _TOKEN.sub(rewrite, html)
