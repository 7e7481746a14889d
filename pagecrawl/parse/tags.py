"""lxml reads the tags of trimmed pages. Pages share most of theirs, so each is read only once."""

import re
from collections.abc import Collection, Mapping
from itertools import filterfalse
from typing import Any, NamedTuple

from lxml import etree

from pagecrawl.html import linkrules
from pagecrawl.html.linkrules import TELLING_ATTRIBUTES
from pagecrawl.html.respelling import for_lxml
from pagecrawl.model.records import TAG_SEPARATOR

MAX_REMEMBERED = 30_000
MAX_REMEMBERED_LENGTH = 300
MANY_FRAGMENTS = 0.2  # of a page's tags


class SpecialTag(NamedTuple):
    """What a tag says if that is more than a plain link."""

    href: str | None = None
    nofollow: bool = False
    sends_other_method: bool = False
    asks_to_confirm: bool = False
    directives: frozenset[str] = frozenset()  # to robots
    base_href: str | None = None


class PageTags(NamedTuple):
    hrefs: dict[str, None]  # in order, each once
    plain: Collection[str]  # those of the plain links
    special: list[SpecialTag]


_NO_HREF = "\0"  # which no tag can hold
# A fragment that may be a route stays. So does "#", or a space before it would be stripped.
_FRAGMENT = re.compile(r"#(?![/!])[^\0]++")
# The usual link to a section up to its "#", or any other tag whole. "&#38;" is no fragment.
_TAG_UP_TO_FRAGMENT = re.compile(
    rb'(<a(?: class="[^"]*+"|) href="[^"#&]*+#|[^\0]++)'
    rb'(?:\w[^"]*+"(?:>| title="[^"]*+">)|)(?:\0|\Z)'
)


class TagReader:
    """Serves one thread at a time. `agent` is our product token, as meta robots may name it."""

    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._hrefs: dict[bytes, str] = {}  # of every known tag
        self._special: dict[bytes, SpecialTag] = {}
        self._hrefs_read: list[str] = []
        self._others_read: dict[int, SpecialTag] = {}  # by their place among the hrefs
        target: Any = self
        self._parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)

    def read(self, link_tags: bytes) -> PageTags:
        tags = _split(link_tags)
        new = list(filterfalse(self._hrefs.__contains__, tags))
        if new:
            self._parse(new)
        hrefs = dict.fromkeys(map(self._hrefs.__getitem__, tags))
        hrefs.pop(_NO_HREF, None)
        special = list(filter(None, map(self._special.get, tags))) if self._special else []
        plain: Collection[str] = hrefs
        if special and any(tag.href is not None for tag in special):
            plain = [self._hrefs[tag] for tag in tags if tag not in self._special]
        if len(self._hrefs) > MAX_REMEMBERED:
            self._hrefs.clear()
            self._special.clear()
        elif new and sum(map(len, new)) > MAX_REMEMBERED_LENGTH * len(new):
            for tag in new:
                self._hrefs.pop(tag, None)
                self._special.pop(tag, None)
        return PageTags(hrefs, plain, special)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """lxml calls this for each start tag."""
        if tag == "a" and "href" in attributes and TELLING_ATTRIBUTES.isdisjoint(attributes):
            self._hrefs_read.append(attributes["href"])
        elif tag not in ("html", "body"):  # which lxml supplies
            self._others_read[len(self._hrefs_read)] = self._read_other(tag, attributes)
            self._hrefs_read.append("")

    def close(self) -> None:
        """lxml calls this at the end."""

    def _parse(self, tags: list[bytes]) -> None:
        self._hrefs_read, self._others_read = [], {}
        html = b"".join(tags)
        if b"<i" in html or b"<I" in html:  # what follows an <iframe> is its text, until it ends
            html = b"</iframe>".join(tags)
        self._parser.feed(b"<body>" + for_lxml(html))
        self._parser.close()
        hrefs = _FRAGMENT.sub("#", "\0".join(self._hrefs_read)).split("\0")
        for place, said in self._others_read.items():
            hrefs[place] = _NO_HREF if said.href is None else said.href
            if said != SpecialTag(said.href):
                self._special[tags[place]] = said
        self._hrefs.update(zip(tags, hrefs, strict=True))

    def _read_other(self, tag: str, attributes: Mapping[str, str]) -> SpecialTag:
        href = linkrules.page_link(tag, attributes)
        if href and "#" in href:
            href = _FRAGMENT.sub("#", href)
        if tag == "meta":
            directives = frozenset(linkrules.meta_directives(attributes, self._agent))
            return SpecialTag(href, directives=directives)
        if href is None:
            return SpecialTag(base_href=attributes.get("href") if tag == "base" else None)
        nofollow = linkrules.is_nofollow(attributes.get("rel", ""))
        if linkrules.ACTING_ATTRIBUTES.isdisjoint(attributes):
            return SpecialTag(href, nofollow)
        acts = linkrules.sends_other_method(attributes), linkrules.asks_to_confirm(attributes)
        return SpecialTag(href, nofollow, *acts)


def _split(link_tags: bytes) -> list[bytes]:
    """Links to the sections of one page become one tag, which other pages then share too."""
    tags = link_tags.split(TAG_SEPARATOR) if link_tags else []
    if b"#" not in link_tags or link_tags.count(b"#") < MANY_FRAGMENTS * len(tags):
        return tags
    starts = dict.fromkeys(_TAG_UP_TO_FRAGMENT.findall(link_tags))
    return [start + b'">' if start.endswith(b"#") else start for start in starts]
