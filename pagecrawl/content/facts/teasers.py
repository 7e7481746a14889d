"""Boxes that stand for another page: their dates, authors and prices are not this page's."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS

MAX_TEASER_LENGTH = 700
MAX_ENTRY_LENGTH = 140


def is_teaser(box: HtmlElement, url: str) -> bool:
    """A short box with a linked heading; or with a link and a picture, beside one like it."""
    links = [link for link in _links(box) if not url.endswith(link.get("href", ""))]
    if not links or not _is_short(box):
        return False
    if "author" in box.get("class", "").lower() or any(
        "author" in link.get("href", "") for link in links
    ):
        links = [link for link in links if len(link.text_content().split()) > 4]
    for link in links:
        if any(True for _ in chain(link.iterancestors(*HEADINGS), link.iter(*HEADINGS))):
            return True
    twins = [each for each in _neighbours(box) if _is_same_markup(box, each)]
    if links and any(map(_is_entry, twins)) and _is_entry(box):
        return True
    if not links or (box.tag not in ("li", "article") and box.find(".//img") is None):
        return False
    return any(_are_alike(box, other) for other in twins)


def _links(box: HtmlElement) -> list[HtmlElement]:
    links = islice(box.iter("a"), 12)
    return [link for link in links if not link.get("href", "#").startswith(("#", "javascript:"))]


def _is_short(box: HtmlElement) -> bool:
    length = 0
    for element in box.iter():
        if element.tag not in ("script", "style", "noscript"):
            length += len((element.text or "").strip()) + len((element.tail or "").strip())
            if length > MAX_TEASER_LENGTH:
                return False
    return True


def _neighbours(box: HtmlElement) -> Iterator[HtmlElement]:
    for preceding in (True, False):
        yield from islice(box.itersiblings("*", preceding=preceding), 1)


def _is_entry(box: HtmlElement) -> bool:
    """A link, and then a few words about it."""
    if not (links := _links(box)) or not _is_short(box):
        return False
    link, text = links[0].text_content().strip(), box.text_content().strip()
    return bool(link) and text.startswith(link) and len(link) < len(text) < MAX_ENTRY_LENGTH


def _is_same_markup(box: HtmlElement, other: HtmlElement) -> bool:
    first, second = (each.get("class", "").split()[:1] for each in (box, other))
    return box.tag == other.tag and first == second


def _are_alike(box: HtmlElement, other: HtmlElement) -> bool:
    if not _links(other):
        return False
    return all(
        each.find(".//img") is not None
        or any(len(re.findall(r"[^\W\d]+", link.text_content())) > 2 for link in _links(each))
        for each in (box, other)
    )
