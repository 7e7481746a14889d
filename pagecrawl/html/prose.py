"""A page's visible text, roughly and quickly, for a crawl to judge it by.

The text that people read comes from content/, which parses the page properly.
"""

import re
from collections.abc import Iterator

from pagecrawl.html.linkrules import urls_in_text
from pagecrawl.html.markup import Token, tokens

SHELL_CHARACTERS = 200

_NO_TOKEN = Token(0, b"")
_SHOWN_AS_WRITTEN = (b"title", b"textarea", b"xmp", b"plaintext")
# One that could fill a page: it is loaded from a file, or is of some length.
SCRIPT = re.compile(
    rb"<script\b(?![^<>]{0,200}json)(?:[^<>]{0,2000}\bsrc\s*=|[^<>]*+>[^<]{20})", re.I
)
# Such a link often has its own URL as its text.
_NOFOLLOW_LINK = re.compile(
    rb"<a\s[^<>]{0,2000}?\bnofollow\b[^<>]*+>(?:[^<]++|<(?!/?a\b)|)++", re.I
)


def texts_and_tags(page: bytes) -> Iterator[tuple[bytes, Token]]:
    """Each run of visible text, with the token that ends it."""
    position = templates = 0
    for token in tokens(page):
        if not templates:
            yield page[position : token.start], token
            if token.name in _SHOWN_AS_WRITTEN:
                yield token.text, _NO_TOKEN
        if token.name in (b"template", b"/template") and b"shadowroot" not in token.source:
            templates = max(0, templates + (1 if token.name == b"template" else -1))
        position = token.end
    yield b"" if templates else page[position:], Token(len(page), b"", b"/html")


def runs_of_text(page: bytes) -> Iterator[bytes]:
    return (text for text, _ in texts_and_tags(page))


def is_shell(page: bytes) -> bool:
    """Whether the page has a script and next to no text, as if the script were to fill it."""
    if not SCRIPT.search(page):
        return False
    characters = 0
    for text in runs_of_text(page):
        characters += len(b" ".join(text.split()))
        if characters >= SHELL_CHARACTERS:
            return False
    return True


def tags_for_written_urls(page: bytes, is_html: bool) -> Iterator[bytes]:
    """An <a> tag for each different http(s) URL in the text."""
    import html

    if is_html:
        page = _NOFOLLOW_LINK.sub(b"<a>", re.sub(rb"(?i)<wbr ?/?>", b"", page))
        text = html.unescape(b"\n".join(runs_of_text(page)).decode())
    else:
        text = page.decode()
    for url in dict.fromkeys(urls_in_text(text)):
        yield f'<a href="{html.escape(url)}">'.encode()
