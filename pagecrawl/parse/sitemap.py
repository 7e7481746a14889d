"""Sitemaps in all their forms: XML, index, plain text, RSS and Atom, each also as gzip."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from lxml import etree

from pagecrawl.html.charset import detect_encoding, to_utf8
from pagecrawl.html.markup import attributes_of, tokens
from pagecrawl.model.kinds import MAX_SITEMAP_SIZE
from pagecrawl.model.urls import canonical, resolve, site_of

# The protocol allows 50,000 entries, but each may name its translations, and sites exceed it.
MAX_SITEMAP_URLS = 1_000_000
MAX_SHOWN_ENTRY = 200
MAX_GZIP_LAYERS = 2  # some servers compress a .gz file again, and do not say so

_SITEMAP_NAME = re.compile(r"sitemap[^/]*\.xml(?:\.gz)?(?:\?|$)", re.I)
_SITEMAP_ROOT = re.compile(rb"<(?:[\w.-]+:)?(?:urlset|sitemapindex)[\s>]", re.I)
_FEED_ROOT = re.compile(rb"<(?:[\w.-]+:)?(?:rss|RDF|feed|(html))[\s>]", re.I)
# A declaration after the start, or a control character, would spoil the rest of the document.
_NOT_XML = re.compile(rb"<\?xml\s[^<>]*>|[\x00-\x08\x0b\x0c\x0e-\x1f]")
_URL_LINE = re.compile(rb"(?:^|[\r\n])[ \t]*+(https?://[^\r\n]*)", re.I)
_FULL_URL = re.compile(r"\s*https?://", re.I)
_CDATA_OR_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#\d+;|#x[\da-fA-F]+;)(?:(amp|lt|gt|quot|apos);)?", re.S
)
_NUMERIC = {b"lt": b"&#60;", b"gt": b"&#62;", b"quot": b"&#34;", b"apos": b"&#39;"}
_FEED_TYPES = (b"application/rss+xml", b"application/atom+xml")
_DATES = ("lastmod", "updated", "modified", "pubdate", "date")
_PAGE_TEXTS = {("url", "loc"), ("urlset", "loc"), ("item", "link"), ("channel", "link")}


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]
    invalid: list[str]  # as written, shortened
    bound: str | None  # "too-large", "truncated" or "too-many-links": there was more
    dates: dict[str, str]  # as written, of the pages that have one


def announced_feeds(link_tags: bytes, url: str) -> list[str]:
    """Those that a page names in <link rel=alternate>."""
    from html import unescape

    tags = map(attributes_of, tokens(link_tags, rb"(?i:link\s)"))
    hrefs = (tag.get(b"href", b"") for tag in tags if tag.get(b"type", b"").lower() in _FEED_TYPES)
    urls = (resolve(url, unescape(href.decode())) for href in hrefs if href)
    return [canonical(each) for each in urls if each]


def parse_sitemap(body: bytes, url: str) -> Sitemap:
    """As much as can be read of the sitemap at `url`."""
    body, bound = _unpacked(body)
    body = to_utf8(body, detect_encoding(body, None)).lstrip()
    if bound:
        body = body[: max(body.rfind(b"\n"), body.rfind(b">")) + 1]  # leave no half URL
    pages: dict[str, str] = {}
    sitemaps: dict[str, str] = {}
    invalid: dict[str, None] = {}
    site = site_of(url) + "/"
    for count, ((href, is_sitemap), date) in enumerate(_entries(body)):
        if count == MAX_SITEMAP_URLS:
            bound = "too-many-links"
            break
        lacks_scheme = href.removeprefix("www.").startswith(site)
        if target := resolve(url, f"//{href}" if lacks_scheme else href):
            is_sitemap = is_sitemap or _SITEMAP_NAME.search(target) is not None
            (sitemaps if is_sitemap else pages)[canonical(target)] = date
        else:
            invalid[href[:MAX_SHOWN_ENTRY]] = None
    dates = {page: date for page, date in pages.items() if date}
    return Sitemap(list(pages), list(sitemaps), list(invalid), bound, dates)


def _unpacked(body: bytes) -> tuple[bytes, str | None]:
    bound = None
    for _ in range(MAX_GZIP_LAYERS):
        if not body.startswith(b"\x1f\x8b"):
            break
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


def _entries(body: bytes) -> Iterator[tuple[tuple[str, bool], str]]:
    """Each href and whether it names another sitemap, with its date."""
    root = _SITEMAP_ROOT.search(body) or _FEED_ROOT.search(body)
    if root and not root.lastindex:  # an HTML page may mention a feed's tags, but is none
        # Starting at the root leaves out the DOCTYPE, and any warning that a script printed.
        yield from _xml_entries(body[root.start() :])
    elif not root and not body.startswith(b"<"):
        for line in _URL_LINE.finditer(body):
            yield (line[1].decode().partition("\t")[0].strip(), False), ""


def _xml_entries(xml: bytes) -> Iterable[tuple[tuple[str, bool], str]]:
    xml = xml[: xml.rfind(b">") + 1]  # a cut end would leave half a URL
    # Sites forget to escape the "&" in their URLs, and after any fault libxml2 drops named
    # entities. Numeric ones mend both, and leave every declared entity as plain text.
    xml = _CDATA_OR_AMPERSAND.sub(
        lambda match: match[1] or _NUMERIC.get(match[2], b"&#38;"), _NOT_XML.sub(b"", xml)
    )
    entries = _Entries()
    target: Any = entries
    parser = etree.XMLParser(
        target=target, encoding="utf-8", recover=True, resolve_entities="internal", no_network=True
    )
    with suppress(etree.XMLSyntaxError):
        etree.fromstring(b"<all>%b</all>" % xml, parser)  # there may be several roots in a row
    return entries.found.items()


class _Entries:
    """An lxml parser target. It goes by local names, because sites get namespaces wrong."""

    def __init__(self) -> None:
        self.found: dict[tuple[str, bool], str] = {}
        self._latest: tuple[str, bool] | None = None  # of the entry that is being read
        self._date = ""
        self._path = ["", ""]
        self._in_index = False
        self._text: list[str] = []
        self._item_has_link = False
        self._guid = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2].rpartition(":")[2].lower()
        if name in ("urlset", "sitemapindex"):
            self._in_index = name == "sitemapindex"
        if name == "link" and attributes.get("rel", "alternate") == "alternate":
            self._add(attributes.get("href", ""))
        elif name == "item":
            self._item_has_link, self._guid = False, ""
        if name in ("url", "item", "entry"):
            self._latest, self._date = None, ""
        self._path.append(name)
        self._text.clear()

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        name = self._path.pop()
        place = (self._path[-1], name)
        text = "".join(self._text)
        if name == "loc" and self._in_index:
            self._add(text, is_sitemap=True)
        elif place in _PAGE_TEXTS or (
            name == "url" and place[0] == "urlset" and _FULL_URL.match(text)
        ):
            self._add(text)
            self._item_has_link |= bool(text.strip())
        elif place == ("sitemap", "loc") or (name == "sitemap" and _FULL_URL.match(text)):
            self._add(text, is_sitemap=True)
        elif place == ("item", "guid") and _FULL_URL.match(text):
            self._guid = text
        elif name == "item" and not self._item_has_link:
            self._add(self._guid)
        if name in _DATES:
            self._date += text.strip()
        elif name in ("url", "item", "entry") and self._latest:
            self.found[self._latest] = self._date
        self._text.clear()

    def close(self) -> None:
        """lxml asks this of every target."""

    def _add(self, href: str, is_sitemap: bool = False) -> None:
        if href.strip() and len(self.found) <= MAX_SITEMAP_URLS:
            self._latest = href.strip(), is_sitemap
            self.found.setdefault(self._latest, "")
