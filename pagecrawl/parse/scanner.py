"""One pass of lxml over a page, for the few elements that matter to a crawler.

A parser target reads any page in little memory, but calls Python for every tag. A tree is built
without the GIL, so that another thread can do it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from pagecrawl.parse import linkrules
from pagecrawl.parse.attributes import may_have_a_huge_tag
from pagecrawl.parse.nesting import MAX_DEPTH, flatten

_TAGS = frozenset({*linkrules.LINK_ATTRIBUTES, "base", "meta"})
_SMALL_PAGE = 128 * 1024


@dataclass(slots=True)
class Findings:
    """What a page says to a crawler."""

    max_hrefs: int  # one more is kept, to show that there were more
    hrefs: dict[str, bool] = field(default_factory=dict)  # whether each may be followed
    directives: set[str] = field(default_factory=set)
    base_href: str | None = None
    too_deep: bool = False

    def add_link(self, href: str, rel: str | None = None) -> None:
        if "#" in href:
            # The "#" stays, or a space before it would be stripped as the href's end.
            href = href[: href.index("#") + 1]
        hrefs = self.hrefs
        if len(hrefs) <= self.max_hrefs:
            hrefs[href] = not (rel and linkrules.is_nofollow(rel)) or hrefs.get(href, False)

    def add_element(self, tag: str, attributes: linkrules.Attributes, agent: str) -> None:
        if (href := linkrules.page_link(tag, attributes)) is not None:
            self.add_link(href, attributes.get("rel"))
        if tag == "meta":
            self.directives |= linkrules.meta_directives(attributes, agent)
        elif tag == "base" and self.base_href is None:
            self.base_href = attributes.get("href")

    def add_text(self, text: str) -> None:
        for url in linkrules.urls_in_text(text):
            self.add_link(url)


def scan_tree(html: bytes, agent: str, max_hrefs: int) -> Findings | None:
    """What `Scanner` finds, for any thread. None if the page does not fit in a tree."""
    if may_have_a_huge_tag(html):
        return None
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = etree.fromstring(html, parser)
    if root is None or parser.error_log.filter_from_fatals():
        return None
    found = Findings(max_hrefs)
    for top in (root, *root.itersiblings(etree.Element)):  # what follows </html> is a sibling
        for element in top.iter(*_TAGS):
            if element.tag != "a":
                found.add_element(str(element.tag), element, agent)
            elif (href := element.get("href")) is not None:
                found.add_link(href, element.get("rel"))
    return found


class Scanner:
    """Keeps its parsers, because making one costs as much as reading a small page."""

    def __init__(self, agent: str, text_links: bool, max_hrefs: int) -> None:
        self._text_links = text_links
        self._max_hrefs = max_hrefs
        self._shallow = _Links(agent)
        self._any_depth = _DepthCountingLinks(agent)

    def scan(self, html: bytes) -> Findings:
        """Read valid UTF-8."""
        has_few_tags = len(html) < _SMALL_PAGE and html.count(b"<") < MAX_DEPTH
        target = self._shallow if has_few_tags else self._any_depth
        found = Findings(self._max_hrefs)
        is_whole = target.read(html, found)
        if not is_whole:
            html = flatten(html)
            found = Findings(self._max_hrefs, too_deep=True)
            is_whole = self._any_depth.read(html, found)
        if self._text_links and is_whole:
            etree.fromstring(html, _parser_for(_Prose(found)))
        return found


class _TooDeep(Exception):
    pass


class _Links:
    """An lxml parser target. `start` runs for every tag of every page."""

    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._parser = _parser_for(self)

    def read(self, html: bytes, found: Findings) -> bool:
        """False if the page is nested too deep to be read to its end."""
        self._found = found
        self._room = MAX_DEPTH
        try:
            etree.fromstring(html, self._parser)
        except _TooDeep:
            return False
        return True

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._room -= 1
        if self._room < 0:
            raise _TooDeep
        if tag == "a":
            if "href" in attributes:
                self._found.add_link(attributes["href"], attributes.get("rel"))
        elif tag in _TAGS:
            self._found.add_element(tag, attributes, self._agent)

    def close(self) -> None:
        """lxml asks this of every target."""


class _DepthCountingLinks(_Links):
    """Hearing of end tags costs time, which a page with few tags is spared."""

    def end(self, tag: str) -> None:
        self._room += 1


class _Prose:
    """An lxml parser target that hands on each run of visible text."""

    def __init__(self, found: Findings) -> None:
        self._found = found
        self._pieces: list[str] = []
        self._in_nofollow = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag != "wbr":
            self.close()
        if tag == "a":
            # Such a link often has its own URL as its text.
            self._in_nofollow = linkrules.is_nofollow(attributes.get("rel", ""))

    def data(self, text: str) -> None:
        if not self._in_nofollow:
            self._pieces.append(text)

    def end(self, tag: str) -> None:
        if tag == "a":
            self._in_nofollow = False
        if tag in ("script", "style"):
            self._pieces.clear()
        elif tag != "wbr":
            self.close()

    def close(self) -> None:
        self._found.add_text("".join(self._pieces))
        self._pieces.clear()


def _parser_for(target: Any) -> Any:
    return etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
