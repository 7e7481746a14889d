"""Sitemaps in all their forms: XML, index, plain text, RSS and Atom, each also as gzip."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from lxml import etree

from pagecrawl.parse.charset import detect_encoding, to_utf8
from pagecrawl.parse.links import MAX_LINKS, MAX_SHOWN_HREF
from pagecrawl.urls import canonical, path_of, resolve

MAX_SITEMAP_SIZE = 50 * 2**20  # uncompressed, as sitemaps.org sets it

_SITEMAP_PATH = re.compile(
    r"(?:\.(?:xml|rss|atom)|/sitemap[^/]*\.txt)(?:\.gz)?$|sitemap\.gz$", re.I
)
_ROOT = re.compile(rb"<(?:[\w.-]+:)?(urlset|sitemapindex|rss|RDF|feed|html)[\s>]")
_URL_LINE = re.compile(rb"(?:^|[\r\n])[ \t]*+(https?://[^\r\n]*)", re.I)
_FULL_URL = re.compile(r"\s*https?://", re.I)
# Sites forget to escape the "&" in their URLs. This also makes every declared entity plain text.
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S
)
_PAGE_TEXTS = {("url", "loc"), ("item", "link"), ("channel", "link")}


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]
    invalid: list[str]  # as written, shortened
    bound: str | None  # "too-large", "truncated" or "too-many-links": there was more


def looks_like_sitemap(url: str) -> bool:
    return _SITEMAP_PATH.search(path_of(canonical(url))) is not None


def parse_sitemap(body: bytes, url: str) -> Sitemap:
    """As much as can be read of the sitemap at `url`."""
    body, bound = _unpacked(body)
    body = to_utf8(body, detect_encoding(body, None)).lstrip()
    if bound:
        body = body[: max(body.rfind(b"\n"), body.rfind(b">")) + 1]  # leave no half URL
    pages: dict[str, None] = {}
    sitemaps: dict[str, None] = {}
    invalid: dict[str, None] = {}
    for count, (href, is_sitemap) in enumerate(_entries(body)):
        if count == MAX_LINKS:
            bound = "too-many-links"
            break
        if target := resolve(url, href):
            (sitemaps if is_sitemap else pages)[canonical(target)] = None
        else:
            invalid[href[:MAX_SHOWN_HREF]] = None
    return Sitemap(list(pages), list(sitemaps), list(invalid), bound)


def _unpacked(body: bytes) -> tuple[bytes, str | None]:
    bound = None
    if body.startswith(b"\x1f\x8b"):
        unpacked = bytearray()
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
                while len(unpacked) <= MAX_SITEMAP_SIZE and (piece := file.read1(2**16)):
                    unpacked += piece
        except (EOFError, OSError, zlib.error):
            bound = "truncated"
        body = bytes(unpacked)
    if len(body) > MAX_SITEMAP_SIZE:
        return body[:MAX_SITEMAP_SIZE], "too-large"
    return body, bound


def _entries(body: bytes) -> Iterator[tuple[str, bool]]:
    """Each href, and whether it names another sitemap."""
    root = _ROOT.search(body)
    if root and root[1] != b"html":
        # Starting at the root leaves out the DOCTYPE, and any warning that a script printed.
        yield from _xml_entries(body[root.start() :])
    elif not root and not body.startswith(b"<"):
        for line in _URL_LINE.finditer(body):
            yield line[1].decode().strip(), False


def _xml_entries(xml: bytes) -> list[tuple[str, bool]]:
    entries = _Entries()
    target: Any = entries
    parser = etree.XMLParser(
        target=target, encoding="utf-8", recover=True, resolve_entities="internal", no_network=True
    )
    with suppress(etree.XMLSyntaxError):
        etree.fromstring(_BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", xml), parser)
    return entries.found


class _Entries:
    """An lxml parser target. It goes by local names, because sites get namespaces wrong."""

    def __init__(self) -> None:
        self.found: list[tuple[str, bool]] = []
        self._path = ["", ""]
        self._text: list[str] = []
        self._item_has_link = False
        self._guid = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2].rpartition(":")[2]
        if name == "link" and attributes.get("rel", "alternate") == "alternate":
            self._add(attributes.get("href", ""))
        elif name == "item":
            self._item_has_link, self._guid = False, ""
        self._path.append(name)
        self._text.clear()

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        name = self._path.pop()
        place = (self._path[-1], name)
        text = "".join(self._text)
        if place in _PAGE_TEXTS:
            self._add(text)
            self._item_has_link |= bool(text.strip())
        elif place == ("sitemap", "loc") or (name == "sitemap" and _FULL_URL.match(text)):
            self._add(text, is_sitemap=True)
        elif place == ("item", "guid") and _FULL_URL.match(text):
            self._guid = text
        elif name == "item" and not self._item_has_link:
            self._add(self._guid)
        self._text.clear()

    def close(self) -> None:
        """lxml asks this of every target."""

    def _add(self, href: str, is_sitemap: bool = False) -> None:
        if href.strip() and len(self.found) <= MAX_LINKS:
            self.found.append((href.strip(), is_sitemap))
