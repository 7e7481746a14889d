"""lxml reads the tags of trimmed pages. Pages share most of theirs, so each is read only once."""

from collections.abc import Mapping
from itertools import filterfalse
from typing import Any, NamedTuple

from lxml import etree

from pagecrawl.parse import linkrules
from pagecrawl.parse.linkrules import HARMLESS_ATTRIBUTES

MAX_REMEMBERED = 30_000
MAX_REMEMBERED_LENGTH = 300


class SpecialTag(NamedTuple):
    """What a tag says if that is more than a plain link."""

    href: str | None = None
    nofollow: bool = False
    sends_other_method: bool = False
    asks_to_confirm: bool = False
    directives: frozenset[str] = frozenset()  # to robots
    base_href: str | None = None


_NO_HREF = "\0"  # which no tag can hold
_SAYS_NOTHING = SpecialTag()


class TagReader:
    """Serves one thread at a time. `agent` is our product token, as meta robots may name it."""

    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._plain: dict[bytes, str] = {}  # every known tag's href, if it is a plain link
        self._special: dict[bytes, SpecialTag] = {}
        self._hrefs_read: list[str] = []
        self._special_read: dict[int, SpecialTag] = {}
        target: Any = self
        self._parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)

    def read(self, tags: list[bytes]) -> tuple[dict[str, None], list[SpecialTag]]:
        """The hrefs of the plain links, each once, and what the other tags say."""
        new = list(filterfalse(self._plain.__contains__, tags))
        if new:
            self._parse(new)
        hrefs = dict.fromkeys(map(self._plain.__getitem__, tags))
        special = []
        if hrefs.pop(_NO_HREF, False) is None and self._special:
            special = list(filter(None, map(self._special.get, tags)))
        if len(self._plain) > MAX_REMEMBERED:
            self._plain.clear()
            self._special.clear()
        elif sum(map(len, new)) > MAX_REMEMBERED_LENGTH * len(new):
            for tag in new:
                self._plain.pop(tag, None)
                self._special.pop(tag, None)
        return hrefs, special

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """lxml calls this for each start tag."""
        if tag == "a" and "href" in attributes and HARMLESS_ATTRIBUTES.issuperset(attributes):
            href = attributes["href"]
            self._hrefs_read.append(_without_fragment(href) if "#" in href else href)
        elif tag not in ("html", "body"):  # which lxml supplies
            said = self._read_other(tag, attributes)
            if said.href is not None and said == SpecialTag(said.href):
                self._hrefs_read.append(said.href)
                return
            if said != _SAYS_NOTHING:
                self._special_read[len(self._hrefs_read)] = said
            self._hrefs_read.append(_NO_HREF)

    def close(self) -> None:
        """lxml calls this at the end."""

    def _parse(self, tags: list[bytes]) -> None:
        self._hrefs_read, self._special_read = [], {}
        html = b"".join(tags)
        if b"<i" in html or b"<I" in html:  # what follows an <iframe> is its text, until it ends
            html = b"</iframe>".join(tags)
        self._parser.feed(b"<body>" + html)
        self._parser.close()
        self._plain.update(zip(tags, self._hrefs_read, strict=True))
        self._special.update((tags[place], said) for place, said in self._special_read.items())

    def _read_other(self, tag: str, attributes: Mapping[str, str]) -> SpecialTag:
        href = linkrules.page_link(tag, attributes)
        href = href and _without_fragment(href)
        if tag == "meta":
            directives = frozenset(linkrules.meta_directives(attributes, self._agent))
            return SpecialTag(href, directives=directives)
        if href is None:
            return SpecialTag(base_href=attributes.get("href") if tag == "base" else None)
        nofollow = linkrules.is_nofollow(attributes.get("rel", ""))
        acts = linkrules.sends_other_method(attributes), linkrules.asks_to_confirm(attributes)
        return SpecialTag(href, nofollow, *acts)


def _without_fragment(href: str) -> str:
    """A fragment that may be a route stays. So does "#", or a space before it would be stripped."""
    address, mark, fragment = href.partition("#")
    return href if fragment[:1] in ("/", "!") else address + mark
