"""A visible tree as a flat list of blocks: paragraphs, headings, list items, cells and code.

Touching an element from Python costs more than parsing it, so the walk enters only the elements
that hold blocks, and leaves the markup inside a block to libxml2.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.editing import LINE_BREAK, all_text

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCK_TAGS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd"),
    *("details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer"),
    *("form", "header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "noscript", "ol"),
    *("p", "pre", "search", "section", "summary", "table", "tbody", "td", "textarea", "tfoot"),
    *("th", "thead", "tr", "ul"),
}
MAX_PATH = 64

_TAG_OF_ROLE = {
    "alertdialog": "dialog",
    "article": "article",
    "banner": "header",
    "complementary": "aside",
    "contentinfo": "footer",
    "dialog": "dialog",
    "main": "main",
    "menubar": "nav",
    "navigation": "nav",
    "search": "search",
}
# Hints on where a word may be broken. They do not show, and would split it for a search.
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")

Path = tuple[str, ...]
Part = str | HtmlElement


@dataclass(slots=True, eq=False)
class Box:
    """An element around blocks, or one that is a block."""

    element: HtmlElement
    parent: "Box | None"
    path: Path  # the tags down to it, outermost first; a role counts as its tag
    number: int  # its place in Layout.boxes
    start: int  # it holds Layout.blocks[start:end]
    end: int = 0


class Block(NamedTuple):
    text: str  # empty if it is only images, or a rule
    box: Box  # the innermost
    parts: Sequence[Part]  # the text and the inline elements that it is made of
    links: Sequence[HtmlElement]
    linked_length: int  # of the text that can be clicked
    heading: int  # the level, or 0

    @property
    def is_link(self) -> bool:
        return 2 * self.linked_length >= len(self.text) > 0


class Layout(NamedTuple):
    blocks: list[Block]
    boxes: list[Box]  # each before those inside it; only those that hold a block
    pictures: list[tuple[int, Block]]  # the blocks with no text, each with the next one's index


def read_layout(roots: Iterable[HtmlElement]) -> Layout:
    layout = Layout([], [], [])
    for root in roots:
        _Reader(root, layout).read()
    return layout


class _Reader:
    def __init__(self, root: HtmlElement, layout: Layout) -> None:
        self._root = root
        self._layout = layout
        self._hold_blocks = _ancestors(root.iterdescendants(*BLOCK_TAGS))
        self._links = {link for link in root.iter("a") if link.get("href") is not None}
        self._hold_links = _ancestors(self._links) | self._links
        pictures = set(root.iter("img", "hr"))
        self._hold_pictures = _ancestors(pictures) | pictures

    def read(self) -> None:
        parts: list[Part] = []
        # Not recursive: a page may be nested deeper than Python's stack.
        stack = [(iter(contents(self._root)), self._open(self._root, None))]
        while stack:
            children, box = stack[-1]
            for child in children:
                if isinstance(child, str):
                    if parts or not child.isspace():
                        parts.append(child)
                elif (is_wrapper := child in self._hold_blocks) or child.tag in BLOCK_TAGS:
                    if parts:
                        self._add_block(parts, box)
                        parts = []
                    inner = self._open(child, box)
                    if is_wrapper:
                        stack.append((iter(contents(child)), inner))
                        break
                    self._add_block([child], inner)
                    self._close(inner)
                else:
                    parts.append(child)
            else:
                if parts:
                    self._add_block(parts, box)
                    parts = []
                self._close(box)
                stack.pop()

    def _open(self, element: HtmlElement, parent: Box | None) -> Box:
        name = _TAG_OF_ROLE.get(element.get("role", "")) or str(element.tag)
        if name == "a" and element not in self._links:
            name = "span"
        path = (*parent.path[: MAX_PATH - 1], name) if parent else (name,)
        box = Box(element, parent, path, len(self._layout.boxes), len(self._layout.blocks))
        self._layout.boxes.append(box)
        return box

    def _close(self, box: Box) -> None:
        box.end = len(self._layout.blocks)
        if box.end == box.start:
            self._layout.boxes.pop()

    def _add_block(self, parts: list[Part], box: Box) -> None:
        blocks, path = self._layout.blocks, box.path
        text = "".join([part if isinstance(part, str) else all_text(part) for part in parts])
        text = _as_code(text) if path[-1] == "pre" else collapse(text)
        if not text:
            if not self._hold_pictures.isdisjoint(parts):
                self._layout.pictures.append((len(blocks), Block("", box, parts, (), 0, 0)))
            return
        links, linked = [], 0
        if not self._hold_links.isdisjoint(parts):
            elements = [part for part in parts if not isinstance(part, str)]
            links = [a for each in elements for a in each.iter("a") if a in self._links]
            linked = len(" ".join(" ".join(map(all_text, links)).split()))
        linked = len(text) if "a" in path else min(linked, len(text))
        blocks.append(Block(text, box, parts, links, linked, _heading_level(path[-3:])))


@lru_cache(maxsize=4096)
def _heading_level(path: Path) -> int:
    return next((int(tag[1]) for tag in path if tag in HEADINGS), 0)


def collapse(text: str) -> str:
    """White space as a browser shows it."""
    if not text.isascii():
        text = without_break_hints(text)
        if LINE_BREAK in text:
            lines = (" ".join(line.split()) for line in text.split(LINE_BREAK))
            return "\n".join(filter(None, lines))
    return " ".join(text.split())


def without_break_hints(text: str) -> str:
    return _INVISIBLE.sub("", text)


def whole_text(element: HtmlElement) -> str:
    """All of an element's text on one line, with a space between its blocks."""
    pieces = []
    waiting: list[Part] = [element]
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            pieces.append(part)
        elif part is element or part.tag not in ("script", "style", "template"):
            gap = " " if part.tag in BLOCK_TAGS or part.tag in ("br", "option") else ""
            waiting.extend(reversed([gap, *contents(part), gap]))
    return " ".join("".join(pieces).split())


def contents(element: HtmlElement) -> list[Part]:
    """An element's text and children, in order."""
    parts: list[Part] = [text] if (text := element.text) else []
    for child in element:
        if isinstance(child.tag, str):  # not a comment
            parts.append(child)
        if text := child.tail:
            parts.append(text)
    return parts


def _ancestors(elements: Iterable[HtmlElement]) -> set[HtmlElement]:
    found = set()
    for element in elements:
        parent = element.getparent()
        while parent is not None and parent not in found:
            found.add(parent)
            parent = parent.getparent()
    return found


def _as_code(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).lstrip("\n").rstrip()
