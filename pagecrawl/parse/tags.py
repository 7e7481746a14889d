"""lxml reads the tags of trimmed pages. Pages share most of theirs, so each is read only once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pagecrawl.parse import linkrules

MAX_REMEMBERED = 30_000
MAX_REMEMBERED_LENGTH = 300


class SpecialTag(NamedTuple):
    """What a tag says if it is more than a plain link, or none."""

    href: str | None = None
    nofollow: bool = False
    sends_other_method: bool = False
    asks_to_confirm: bool = False
    directives: frozenset[str] = frozenset()  # to robots
    base_href: str | None = None


Meaning = str | SpecialTag  # a plain link is its href


class TagReader:
    """Serves one thread at a time. `agent` is our product token, as meta robots may name it."""

    def __init__(self, agent: str) -> None:
        from lxml import etree  # late, so that the first requests need not wait for it

        self._agent = agent
        self._known: dict[bytes, Meaning] = {}
        self._read: list[Meaning] = []
        target: Any = self
        self._parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)

    def read(self, tags: list[bytes]) -> list[Meaning]:
        known = self._known
        new = [tag for tag in tags if tag not in known]
        if new:
            known.update(zip(new, self._parse(new), strict=True))
        meanings = list(map(known.__getitem__, tags))
        if len(known) > MAX_REMEMBERED or sum(map(len, new)) > MAX_REMEMBERED_LENGTH * len(new):
            self._forget(new)
        return meanings

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """lxml calls this for each start tag."""
        if tag == "a" and len(attributes) == 1 and "href" in attributes:
            self._read.append(_without_fragment(attributes["href"]))
        elif tag not in ("html", "body"):  # which lxml supplies
            self._read.append(self._meaning_of(tag, attributes))

    def close(self) -> None:
        """lxml calls this at the end."""

    def _parse(self, tags: list[bytes]) -> list[Meaning]:
        self._read = []
        # What follows an <iframe> is its text, until it is closed.
        closed = [tag + b"</iframe>" if tag[1] in b"iI" else tag for tag in tags]
        self._parser.feed(b"<body>" + b"".join(closed))
        self._parser.close()
        return self._read

    def _meaning_of(self, tag: str, attributes: Mapping[str, str]) -> Meaning:
        href = linkrules.page_link(tag, attributes)
        href = href and _without_fragment(href)
        if tag == "meta":
            directives = frozenset(linkrules.meta_directives(attributes, self._agent))
            return SpecialTag(href, directives=directives)
        if href is None:
            return SpecialTag(base_href=attributes.get("href") if tag == "base" else None)
        if linkrules.HARMLESS_ATTRIBUTES.issuperset(attributes):
            return href
        nofollow = linkrules.is_nofollow(attributes.get("rel", ""))
        acts = linkrules.sends_other_method(attributes), linkrules.asks_to_confirm(attributes)
        return SpecialTag(href, nofollow, *acts) if nofollow or any(acts) else href

    def _forget(self, new: list[bytes]) -> None:
        if len(self._known) > MAX_REMEMBERED:
            self._known.clear()
        for tag in new:
            self._known.pop(tag, None)


def _without_fragment(href: str) -> str:
    """A fragment that may be a route stays. So does "#", or a space before it would be stripped."""
    if "#" not in href:
        return href
    end = href.index("#") + 1
    return href if href.startswith(("/", "!"), end) else href[:end]
