"""The links of a page. This is where the coordinator spends most of its time."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from lxml import etree

from pagecrawl.parse import linkrules
from pagecrawl.parse.charset import decode, to_utf8
from pagecrawl.parse.resolver import Resolver
from pagecrawl.parse.robots import product_token
from pagecrawl.records import HTML_TYPES, Response

MAX_LINKS = 100_000
MAX_SHOWN_HREF = 200

_TAGS = frozenset({*linkrules.LINK_ATTRIBUTES, "base", "meta"})


class PageLinks(NamedTuple):
    urls: Sequence[str] = ()  # distinct, canonical, of any scheme, in document order
    nofollow: Sequence[str] = ()  # named only by nofollow links, and not in `urls`
    invalid: Sequence[str] = ()  # as written, shortened
    noindex: bool = False
    bound: str | None = None  # "too-many-links" or "too-deep"


class LinkFinder:
    def __init__(
        self, text_links: bool = False, obey_nofollow: bool = True, agent: str = "pagecrawl"
    ) -> None:
        self._resolver = Resolver()

    def find(self, url: str, body: bytes, response: Response) -> PageLinks:
        from pagecrawl.parse.tree import base_url, parse_html

        tree = parse_html(body, response.encoding)
        hrefs = [
            h for e in tree.iter(*_TAGS) if (h := linkrules.page_link(e.tag, e.attrib)) is not None
        ]
        urls = self._resolver.resolve_all(base_url(tree, url), hrefs, response.encoding)
        return PageLinks([u for u in dict.fromkeys(urls) if u])
