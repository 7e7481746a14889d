"""HTML spelled so plainly that an old libxml2 reads it as a browser does.

Only since 2.14 does libxml2 follow the standard's tokenizer, and lxml's wheels for Windows have
2.11. That one stumbles over attributes such as @click, finds tags in a <textarea>, and knows only
the entities of HTML 4.
"""

import re
from html import escape, unescape
from html.entities import html5
from itertools import chain

from lxml import etree

from pagecrawl.html import markup

NEEDS_RESPELLING = etree.LIBXML_VERSION < (2, 14)

_ENTITY = re.compile(r"&(?:#[0-9]++;?|#[xX][0-9a-fA-F]++;?|([a-zA-Z0-9]++[;=]?))")
_PLAIN_NAME = re.compile(rb"[a-z_:.][a-z0-9_:.-]{0,98}")
_NOT_IN_A_NAME = re.compile(rb"[^a-z0-9_:./-]")
_PLAIN_TAG = re.compile(rb'</[a-z0-9]{1,99}>|<[a-z0-9]{1,99}(?: [a-z][a-z-]{0,98}="[^"&]*+"|)++>')
_IN_HEAD = (b"", b"html", b"head", b"base", b"link", b"meta", b"title", b"script", b"style")
_MISTAKEN_FOR_AN_END = re.compile(rb"</(?=(?i:script|style))")


def for_lxml(html: bytes) -> bytes:
    """Of a page in UTF-8."""
    return respell(html) if NEEDS_RESPELLING else html


def respell(html: bytes) -> bytes:
    """All keeps its meaning, but attributes with odd names go, and comments lose odd characters."""
    html = html.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\0", "\ufffd".encode())
    result, done = bytearray(), 0
    is_in_head = True
    for token in chain(markup.tokens(html), [markup.Token(len(html), b"")]):
        text = html[done : token.start]
        if is_in_head and text.strip():  # which would get a <p> around it
            result += b"<body>"
            text, is_in_head = text.lstrip(), False
        is_in_head = is_in_head and (token.name in _IN_HEAD or token.name.startswith(b"/"))
        is_plain = not token.text and _PLAIN_TAG.fullmatch(token.source)
        result += _text(text) + (token.source if is_plain else _token(token))
        done = token.end
    return bytes(result)


def unescape_attribute(value: str) -> str:
    """Unlike in text, the "&copy" of "?a&copy=1" or "?a&copyright" is no character."""
    return _ENTITY.sub(
        lambda found: html5.get(found[1], found[0]) if found[1] else _unescape(found), value
    )


def _unescape(entity: re.Match[str]) -> str:
    try:
        return unescape(entity[0])
    except ValueError:  # a number with thousands of digits
        return "\ufffd"


def _text(text: bytes) -> bytes:
    if b"&" in text:
        text = _ENTITY.sub(_unescape, text.decode(errors="replace")).encode()
        text = text.replace(b"&", b"&amp;")
    return text.replace(b"<", b"&lt;").replace(b"\f", b" ").replace(b"\v", b" ")


def _token(token: markup.Token) -> bytes:
    if not token.name:
        return _comment(token.source)
    if not token.ending.endswith(b">"):
        return b""
    name = _NOT_IN_A_NAME.sub(b"_", token.name[:99])
    if name.startswith(b"/"):
        return b"<%b>" % name
    attributes = b"".join(
        b" " + found[1] + _value(found[2])
        for found in markup.attributes_in(token.source, len(token.name))
        if _PLAIN_NAME.fullmatch(found[1].lower())
    )
    slash = b"/" if token.ending.endswith(b"/>") else b""
    return b"<%b%b%b>%b" % (name, attributes, slash, _raw_text(token))


def _value(written: bytes | None) -> bytes:
    if written is None:
        return b""
    value = unescape_attribute(markup.unquoted(written).decode(errors="replace"))
    return b'="%b"' % escape(value).encode()


def _comment(source: bytes) -> bytes:
    if source in (b"", b"</>") or source[:9].lower() == b"<!doctype":
        return b""
    if source == b"</":
        return b"&lt;/"
    return b"<!--%b-->" % source[2:].strip(b"!->").replace(b"--", b"- ")


def _raw_text(token: markup.Token) -> bytes:
    if token.name in (b"script", b"style"):
        text = _MISTAKEN_FOR_AN_END.sub(rb"<\\/", token.text)
        return b" " + text if text.startswith(b"<") else text  # as would a tag at its start
    has_entities = token.name in (b"title", b"textarea")
    return _text(token.text if has_entities else token.text.replace(b"&", b"&amp;"))
