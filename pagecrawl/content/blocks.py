"""An HTML tree as a flat list of blocks: paragraphs, headings, list items, cells and code.

Touching an element from Python costs more than parsing it, so the walk enters only the elements
that hold blocks, and leaves the markup inside a block to libxml2. The tree is never changed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCK_TAGS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd"),
    *("details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer"),
    *("form", "header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "noscript", "ol"),
    *("p", "pre", "search", "section", "summary", "table", "tbody", "td", "textarea", "tfoot"),
    *("th", "thead", "tr", "ul"),
}
UNREAD_TAGS = {
    *("annotation", "audio", "canvas", "datalist", "iframe", "noembed", "noframes", "rp"),
    *("script", "select", "style", "svg", "template", "title", "video"),
}
LINE_BREAK = "\0"  # stands for <br> until white space is collapsed; no parsed text holds it
MAX_PATH = 64

_TAG_OF_ROLE = {
    "article": "article",
    "banner": "header",
    "complementary": "aside",
    "contentinfo": "footer",
    "main": "main",
    "menubar": "nav",
    "navigation": "nav",
    "search": "search",
}
# Two searches, because libxml2 takes quadratic time over a union.
_HIDING_ATTRIBUTES = etree.XPath("descendant::*/@hidden"), etree.XPath("descendant::*/@style")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.I)
_PERMALINKS = etree.XPath("descendant::a[string-length() = 1][contains('¶#§🔗', .)]")

Path = tuple[str, ...]
Part = str | HtmlElement


class Block(NamedTuple):
    text: str
    path: Path  # the blocks and links around it, outermost first; a role counts as its tag
    element: HtmlElement  # the innermost of them
    parts: Sequence[Part]  # the text and the inline elements that it is made of

    @property
    def is_heading(self) -> bool:
        return not HEADINGS.isdisjoint(self.path[-3:])

    def links(self) -> list[HtmlElement]:
        elements = (part for part in self.parts if not isinstance(part, str))
        return [link for each in elements for link in each.iter("a") if "href" in link.attrib]

    def is_link(self) -> bool:
        """Whether at least half of it can be clicked."""
        if "a" in self.path:
            return True
        linked = sum(len("".join(_all_text(link).split())) for link in self.links())
        return 2 * linked >= len("".join(self.text.split()))


class BlockReader:
    """Reads what is visible below `root`, less the elements in `dropped`."""

    def __init__(self, root: HtmlElement, dropped: Iterable[HtmlElement] = ()) -> None:
        self._root = root
        self.unread = {*root.iterdescendants(*UNREAD_TAGS), *_unseen(root), *dropped}
        self._hold_blocks = _ancestors(root.iterdescendants(*BLOCK_TAGS))
        self._need_care = _ancestors([*self.unread, *root.iterdescendants("br")])

    def blocks(self) -> list[Block]:
        found: list[Block] = []
        parts: list[Part] = []
        # Not recursive: a page may be nested deeper than Python's stack.
        stack: list[tuple[Iterator[Part], Path, HtmlElement]]
        stack = [(iter([self._root]), (), self._root)]
        while stack:
            children, path, owner = stack[-1]
            for child in children:
                if isinstance(child, str):
                    if parts or not child.isspace() or "pre" in path:
                        parts.append(child)
                elif child in self.unread:
                    continue
                elif child.tag in BLOCK_TAGS or child in self._hold_blocks:
                    parts = self._end_block(found, parts, path, owner)
                    inner = (*path[: MAX_PATH - 1], _name(child))
                    if child in self._hold_blocks:
                        stack.append((contents(child), inner, child))
                        break
                    self._end_block(found, [child], inner, child)
                else:
                    parts.append(child)
            else:
                parts = self._end_block(found, parts, path, owner)
                stack.pop()
        return found

    def inline_text(self, element: HtmlElement) -> str:
        """The text of an element that holds no blocks, with its white space as written."""
        pieces = []
        waiting: list[Part] = [element]
        while waiting:
            part = waiting.pop()
            if isinstance(part, str):
                pieces.append(part)
            elif part in self.unread:
                continue
            elif part in self._need_care:
                waiting.extend(reversed(list(contents(part))))
            else:
                pieces.append(LINE_BREAK if part.tag == "br" else _all_text(part))
        return "".join(pieces)

    def _end_block(
        self, found: list[Block], parts: list[Part], path: Path, owner: HtmlElement
    ) -> list[Part]:
        """Add the block that `parts` make, if they hold any text. Returns the next one's parts."""
        if parts:
            text = "".join([p if isinstance(p, str) else self.inline_text(p) for p in parts])
            if text := _as_code(text) if "pre" in path else collapse(text):
                found.append(Block(text, path, owner, parts))
        return []


def collapse(text: str) -> str:
    """White space as a browser shows it."""
    if LINE_BREAK not in text:
        return " ".join(text.split())
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split(LINE_BREAK))))


def is_hidden(element: HtmlElement) -> bool:
    if element.tag in ("html", "body"):  # only until a script has run
        return False
    hidden = element.get("hidden") not in (None, "until-found")
    return hidden or bool(_NOT_DISPLAYED.search(element.get("style", "")))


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


def _unseen(root: HtmlElement) -> Iterator[HtmlElement]:
    for search in _HIDING_ATTRIBUTES:
        yield from filter(is_hidden, (value.getparent() for value in search(root)))
    # The sign beside a heading that appears when the mouse is over it.
    yield from (a for a in _PERMALINKS(root) if "#" in a.get("href", ""))


def _ancestors(elements: Iterable[HtmlElement]) -> set[HtmlElement]:
    found = set()
    for element in elements:
        parent = element.getparent()
        while parent is not None and parent not in found:
            found.add(parent)
            parent = parent.getparent()
    return found


def contents(element: HtmlElement) -> Iterator[Part]:
    """An element's text and children, in order."""
    if text := element.text:
        yield text
    for child in element:
        if isinstance(child.tag, str):  # not a comment
            yield child
        if text := child.tail:
            yield text


def _name(element: HtmlElement) -> str:
    return _TAG_OF_ROLE.get(element.get("role", "")) or str(element.tag)


def _all_text(element: HtmlElement) -> str:
    if len(element) == 0:
        return element.text or ""
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def _as_code(text: str) -> str:
    return text.replace(LINE_BREAK, "\n").replace("\r\n", "\n").lstrip("\n").rstrip()
