"""A page's visible text, roughly and quickly, for a worker to judge it by.

The text that people read comes from content/, which parses the page properly.
"""

import re
from collections.abc import Iterator

from pagecrawl.parse.charset import TAG_ATTRIBUTES
from pagecrawl.parse.linkrules import urls_in_text
from pagecrawl.patterns import late_pattern

SHELL_CHARACTERS = 200

UNSEEN = (
    rb"<!(?=--).*?(?:-->|\Z)"
    rb"|<(?P<raw>script|style|template)(?=[\s/>])%b(?:(?<=/)>|.*?(?:</(?P=raw)[^>]*+>?|\Z))"
) % TAG_ATTRIBUTES
TAG = rb"<[!?/]?[a-z]%b>?" % TAG_ATTRIBUTES
_MARKUP = late_pattern(rb"%b|%b" % (UNSEEN, TAG), re.I | re.S)
# One that could fill a page: it is loaded from a file, or is of some length.
_SCRIPT = re.compile(
    rb"<script\b(?![^<>]{0,200}json)(?:[^<>]{0,2000}\bsrc\s*=|[^<>]*+>[^<]{20})", re.I
)
# Such a link often has its own URL as its text.
_NOFOLLOW_LINK = late_pattern(
    rb"<a\s[^<>]{0,2000}?\bnofollow\b[^<>]*+>(?:[^<]++|<(?!/?a\b)|)++", re.I
)


def runs_of_text(page: bytes) -> Iterator[bytes]:
    """What stands between the tags, outside comments, scripts and styles."""
    position = 0
    for markup in _MARKUP.finditer(page):
        if markup.start() > position:
            yield page[position : markup.start()]
        position = markup.end()
    yield page[position:]


def is_shell(page: bytes) -> bool:
    """Whether the page has a script and next to no text, as if the script were to fill it."""
    if not _SCRIPT.search(page):
        return False
    characters = 0
    for run in runs_of_text(page):
        characters += len(b" ".join(run.split()))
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
