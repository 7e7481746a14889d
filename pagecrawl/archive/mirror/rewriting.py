"""A document as a mirror holds it: with other URLs, and otherwise as it was."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping

from pagecrawl.archive.mirror.links import Links, SiteMap
from pagecrawl.content.assets import (
    ENCODINGS_UNLIKE_ASCII,
    FILE_FINDERS,
    encoding_of_file,
    syntax_of,
)
from pagecrawl.content.assets.elements import (
    PLAIN_LINK,
    TEXT_FINDERS,
    Attribute,
    attributes_of,
    base_of,
    places_in_tag,
    tags_with_urls,
    value_of,
)
from pagecrawl.content.assets.places import Finder, Place, spliced
from pagecrawl.content.page import Page
from pagecrawl.html.charset import bom_encoding, decode, detect_encoding, encode, to_utf8
from pagecrawl.html.markup import Token
from pagecrawl.model.urls import is_web

Edit = tuple[int, int, bytes]

_DECLARATION_BYTES = 1024  # how far a browser looks for a page's charset
_BEFORE_CHARSET = re.compile(
    rb"(?:\s*+(?:<!--.*?-->|<[!?][^>]*+>))*(?:\s*+<html\b[^>]*+>)?(?:\s*+<head\b[^>]*+>)?",
    re.I | re.S,
)
# A file that is opened from a folder passes neither check.
_CHECKS = ("integrity", "crossorigin")


def rewritten(site: SiteMap, page: Page) -> tuple[bytes, set[str]]:
    """The file's content, and the assets that it names in vain."""
    syntax = "markup" if page.rendered else syntax_of(page.url, page.content_type)
    if syntax in FILE_FINDERS:
        return _rewritten_file(site, page, FILE_FINDERS[syntax])
    source, encoding = page.document.body, page.document.encoding
    is_html = page.rendered or page.content_type == "text/html"
    is_undeclared_xml = not (is_html or encoding == "utf-8" or _says_encoding(source, encoding))
    if encoding in ENCODINGS_UNLIKE_ASCII or is_undeclared_xml:
        source, written_as = codecs.BOM_UTF8 + to_utf8(source, encoding), "utf-8"
    else:
        written_as = encoding
    tags = list(tags_with_urls(source, plain_links=True))
    links = Links(site, page.url, base_of(tags, page.url, written_as), encoding)
    content = spliced(source, _edits(source, tags, links, written_as, page.rendered))
    if is_html and not _says_encoding(content, written_as):
        content = _with_charset(content, written_as)
    return content, links.missing


def _rewritten_file(site: SiteMap, page: Page, find: Finder) -> tuple[bytes, set[str]]:
    encoding = encoding_of_file(page.body, page.encoding)
    links = Links(site, page.url, page.url, encoding)
    old = decode(page.body, encoding)
    new = _with_new_hrefs(old, find(old), links)
    # Without its header, a style sheet would be read in the encoding of the page.
    relies_on_header = "charset" in (page.response.header("content-type") or "").lower()
    needs_bom = relies_on_header and page.content_type == "text/css" and not new.isascii()
    if needs_bom or (new != old and bom_encoding(page.body)):
        return codecs.BOM_UTF8 + new.encode(), links.missing
    return page.body if new == old else encode(new, encoding), links.missing


def _edits(
    source: bytes, tags: list[Token], links: Links, encoding: str, is_rendered: bool
) -> Iterator[Edit]:
    known: dict[bytes, bytes | None] = {}
    for tag in tags:
        if plain := PLAIN_LINK.match(tag.source):
            if (href := links.new_link(old := plain[1].decode())) != old:
                start, end = plain.span(1)
                yield tag.start + start - 1, tag.start + end + 1, _quoted(href, '"').encode()
            continue
        if tag.source not in known:
            attributes = attributes_of(tag, encoding)
            if _is_policy(tag, attributes) or (is_rendered and _is_for_scripts(tag, attributes)):
                known[tag.source] = None
            else:
                edits = _tag_edits(tag, attributes, links, encoding)
                known[tag.source] = spliced(tag.source, edits)
        new, tag_end = known[tag.source], tag.start + len(tag.source)
        text_end = tag_end + len(tag.text)
        if new is None:
            has_end_tag = tag.name == b"script" and source.startswith(b"</", text_end)
            yield tag.start, source.find(b">", text_end) + 1 if has_end_tag else text_end, b""
            continue
        if new != tag.source:
            yield tag.start, tag_end, new
        if tag.text and tag.name in TEXT_FINDERS:
            text = decode(tag.text, encoding)
            if (new_text := _with_new_hrefs(text, TEXT_FINDERS[tag.name](text), links)) != text:
                yield tag_end, text_end, encode(new_text, encoding)


def _tag_edits(
    tag: Token, attributes: Mapping[str, Attribute], links: Links, encoding: str
) -> list[Edit]:
    edits, is_remote = [], False
    for attribute, places in places_in_tag(tag, attributes):
        value = _with_new_hrefs(attribute.value, places, links)
        is_remote = is_remote or is_web(value.lstrip())
        if value != attribute.value:
            quote = "'" if tag.source.startswith(b"'", attribute.value_start) else '"'
            written = encode(_quoted(value, quote), encoding)
            edits.append((attribute.value_start, attribute.end, written))
    unwanted = ("href",) if tag.name == b"base" else _CHECKS
    for name in unwanted:
        if name in attributes and not is_remote:
            edits.append((attributes[name].start, attributes[name].end, b" "))
    return sorted(edits)


def _with_new_hrefs(text: str, places: Iterable[Place], links: Links) -> str:
    edits = [
        (place.start, place.end, place.spell(href))
        for place in places
        if (href := links.new_href(place)) != place.href
    ]
    return spliced(text, edits) if edits else text


def _quoted(value: str, quote: str) -> str:
    escaped = value.replace("&", "&amp;").replace("<", "&lt;")
    return quote + escaped.replace(quote, "&quot;" if quote == '"' else "&#39;") + quote


def _is_policy(tag: Token, attributes: Mapping[str, Attribute]) -> bool:
    """A Content-Security-Policy names the hosts that may serve a page's assets."""
    return tag.name == b"meta" and value_of("http-equiv", attributes) == "content-security-policy"


def _is_for_scripts(tag: Token, attributes: Mapping[str, Attribute]) -> bool:
    """Run again on the rendered page, and without their server, scripts would wipe it."""
    if tag.name == b"script":
        return not value_of("type", attributes).endswith("json")
    return tag.name == b"link" and (
        value_of("rel", attributes) == "modulepreload"
        or value_of("as", attributes) in ("script", "fetch")
    )


def _says_encoding(source: bytes, encoding: str) -> bool:
    """Whether the document is read rightly with no header to go by."""
    if bom_encoding(source) or (source.isascii() and encoding not in ENCODINGS_UNLIKE_ASCII):
        return True
    head = source[:_DECLARATION_BYTES].decode("ascii", "ignore").encode()
    is_declared = re.search(rb"(?i)charset|encoding=", head) is not None
    return is_declared and detect_encoding(head, None) == encoding


def _with_charset(html: bytes, encoding: str) -> bytes:
    """Of two declarations, the first counts."""
    meta = f'<meta charset="{encoding}">'.encode()
    found = _BEFORE_CHARSET.match(html, 0, _DECLARATION_BYTES - len(meta))
    start = found.end() if found else 0
    if b"<!doctype" in html[start : start + 8 * _DECLARATION_BYTES].lower():
        return codecs.BOM_UTF8 + to_utf8(html, encoding)  # no tag may stand before the doctype
    return html[:start] + meta + html[start:]
