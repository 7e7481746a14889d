"""What a page's own markup says is content: <main>, <article>, and not <nav> or <footer>."""

from collections.abc import Sequence
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS, UNREAD_TAGS, Block, Path, is_hidden

_MAIN_BY_ROLE = etree.XPath("descendant::*/@role[. = 'main']")
_NEVER_CONTENT = frozenset({"button", "dialog", "nav", "noscript", "search"})
_SECTIONS = frozenset({"article", "main", "section", "blockquote", "figure"})


def main_elements(tree: HtmlElement) -> list[HtmlElement]:
    found = list(tree.iter("main")) or [role.getparent() for role in _MAIN_BY_ROLE(tree)]
    return [main for main in found if not any(map(_is_unread, (main, *main.iterancestors())))]


def without_furniture(blocks: Sequence[Block]) -> list[Block]:
    """Less the navigation, and the header, footer and side bars of the page as a whole."""
    content = [block for block in blocks if not _is_furniture(block.path)]
    # An unclosed <nav> swallows the page; a site made of scripts may have it all in <noscript>.
    return content or [block for block in blocks if not block.is_link()]


def articles_of(blocks: list[Block]) -> list[Block]:
    """The articles, if they are the greater part of the page and not teasers beside it."""
    inside = [block for block in blocks if "article" in block.path]
    if not inside or 2 * _prose(inside) <= _prose(blocks):
        return blocks
    if any("h1" in block.path for block in inside):
        return inside
    return [block for block in blocks if "article" in block.path or "h1" in block.path]


def _is_unread(element: HtmlElement) -> bool:
    return element.tag in UNREAD_TAGS or is_hidden(element)


@lru_cache(maxsize=4096)
def _is_furniture(path: Path) -> bool:
    if path[-1] == "button" and not HEADINGS.isdisjoint(path):  # the heading of a folded section
        path = path[:-1]
    if not _NEVER_CONTENT.isdisjoint(path):
        return True
    for name in path:
        if name in _SECTIONS:  # a header, footer or aside in here belongs to the text
            return False
        if name in ("aside", "footer") or (name == "header" and "h1" not in path):
            return True
    return False


def _prose(blocks: Sequence[Block]) -> int:
    return sum(len(block.text) for block in blocks if not block.is_link())
