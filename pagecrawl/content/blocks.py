"""A visible tree as a flat list of blocks: paragraphs, headings, list items, cells and code.

Touching an element from Python costs more than parsing it, so the walk enters only the elements
that hold blocks, and leaves the markup inside a block to libxml2.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lxml import etree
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
_BREAK_HINTS = "\xad\u200b\u2060\ufeff"
_LINKS = etree.XPath("descendant::a[@href]")

Path = tuple[str, ...]
Part = str | HtmlElement


@dataclass(slots=True, eq=False)
class Box:
    """An element around blocks, or one that is a block."""

    element: HtmlElement
    parent: "Box | None"
    path: Path  # the tags down to it, outermost first; a role counts as its tag
    classes: str
    label: str  # its id and itemprop
    number: int  # its place in Layout.boxes
    start: int  # it holds Layout.blocks[start:end]
    end: int = 0


@dataclass(slots=True, eq=False)
class Block:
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
        self._blocks, self._boxes, self._pictures = layout
        self._block_elements = set(root.iterdescendants(*BLOCK_TAGS))
        self._hold_blocks = _ancestors(self._block_elements)
        self._links = _LINKS(root)
        self._links_in = self._links_by_part()
        pictures = set(root.iter("img", "hr"))
        self._hold_pictures = _ancestors(pictures) | pictures

    def read(self) -> None:
        blocks, boxes = self._blocks, self._boxes
        block_elements, hold_blocks = self._block_elements, self._hold_blocks
        # Not recursive: a page may be nested deeper than Python's stack.
        stack = [(iter(self._root), self._open(self._root, None))]
        parts: list[Part] = [self._root.text or ""]
        while stack:
            children, box = stack[-1]
            for child in children:
                if child not in hold_blocks and child not in block_elements:
                    parts += child, child.tail or ""
                    continue
                if parts:
                    self._add_run(parts, box)
                inner = self._open(child, box)
                if child in hold_blocks:
                    stack.append((iter(child), inner))
                    parts = [text] if (text := child.text) and not text.isspace() else []
                    break
                self._add_block(all_text(child), [child], self._links_in.get(child, ()), inner)
                inner.end = len(blocks)
                if inner.end == inner.start:
                    boxes.pop()
                parts = [text] if (text := child.tail) and not text.isspace() else []
            else:
                if parts:
                    self._add_run(parts, box)
                box.end = len(blocks)
                if box.end == box.start:
                    boxes.pop()
                parts = [text] if (text := box.element.tail) and not text.isspace() else []
                stack.pop()

    def _links_by_part(self) -> dict[Part, list[HtmlElement]]:
        """The links in each element that is a block, or a part of one."""
        found: dict[Part, list[HtmlElement]] = {}
        for link in self._links:
            part, parent = link, link.getparent()
            while (
                parent not in self._hold_blocks and parent is not self._root and parent is not None
            ):
                part, parent = parent, parent.getparent()
            found.setdefault(part, []).append(link)
        return found

    def _open(self, element: HtmlElement, parent: Box | None) -> Box:
        name, classes, label = str(element.tag), "", ""
        for attribute, value in element.items():
            if attribute == "class":
                classes = value
            elif attribute == "id" or attribute == "itemprop":
                label = f"{label} {value}"
            elif attribute == "role":
                name = _TAG_OF_ROLE.get(value, name)
        if name == "a" and element.get("href") is None:
            name = "span"
        path = _path(parent.path if parent else (), name)
        box = Box(element, parent, path, classes, label, len(self._boxes), len(self._blocks))
        self._boxes.append(box)
        return box

    def _add_run(self, parts: list[Part], box: Box) -> None:
        """The text and inline elements between two blocks."""
        text = "".join([part if isinstance(part, str) else all_text(part) for part in parts])
        links = [link for part in parts for link in self._links_in.get(part, ())]
        self._add_block(text, parts, links, box)

    def _add_block(
        self, text: str, parts: list[Part], links: Sequence[HtmlElement], box: Box
    ) -> None:
        path = box.path
        if text := _as_code(text) if path[-1] == "pre" else collapse(text):
            linked = len(" ".join(" ".join(map(all_text, links)).split())) if links else 0
            if linked > len(text) or "a" in path:
                linked = len(text)
            self._blocks.append(Block(text, box, parts, links, linked, _heading_level(path[-3:])))
        elif not self._hold_pictures.isdisjoint(parts):
            self._pictures.append((len(self._blocks), Block("", box, parts, (), 0, 0)))


@lru_cache(maxsize=4096)
def _path(outer: Path, name: str) -> Path:
    """Cached, so that the cells of a long table share one."""
    return (*outer[: MAX_PATH - 1], name)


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
    for hint in _BREAK_HINTS:
        if hint in text:
            text = text.replace(hint, "")
    return text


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
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\n").rstrip()
