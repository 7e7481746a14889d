"""A page's content as Markdown: CommonMark, with GitHub's tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS, Block
from pagecrawl.content.markdown_inline import InlineWriter, fence_for

MAX_NESTING = 12
MAX_COLUMN_SPAN = 50

_NOT_IN_A_CELL = HEADINGS | {"pre", "table", "ul", "ol", "blockquote"}
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-([\w+#]+)", re.A)
# What would start a heading, a list, a quotation or a rule.
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|[-=][-= ]*$))", re.M)


def to_markdown(blocks: Sequence[Block], base: str, encoding: str, unread: set[HtmlElement]) -> str:
    inline = InlineWriter(base, encoding, unread)
    return "".join(_Document(inline).write(blocks)).lstrip("\n") + "\n"


class _Document:
    def __init__(self, inline: InlineWriter) -> None:
        self._inline = inline
        self._indents: dict[HtmlElement, str] = {}  # of the list items that have been opened
        self._numbers: dict[HtmlElement, int] = {}  # the next one of each ordered list
        self._is_grid: dict[HtmlElement, bool] = {}
        self._around: list[HtmlElement] = []  # the list items and quotations of the last block

    def write(self, blocks: Sequence[Block]) -> Iterator[str]:
        for table, group in groupby(blocks, self._table_of):
            if table is None:
                yield from (self._nested(block.element, self._block(block)) for block in group)
            else:
                yield self._nested(table, self._table(group))

    def _block(self, block: Block) -> str:
        if "pre" in block.path:
            return fenced(block.text, _language(block.element))
        text = self._inline.write(block)
        if level := next((name[1] for name in block.path[-3:] if name in HEADINGS), None):
            return f"{'#' * int(level)} {text}".replace("\n", " ")
        return _BLOCK_START.sub(r"\g<0>\\", text).replace("\n", "\\\n")

    def _nested(self, element: HtmlElement, text: str) -> str:
        """`text` behind the markers of the lists and quotations around it, after its gap."""
        around = _enclosing(element, "li", "blockquote")[::-1][:MAX_NESTING]
        is_next_item = any(each.tag == "li" and each not in self._indents for each in around)
        first = "".join(map(self._marker, around))
        rest = "".join(map(self._marker, around))
        if is_next_item and self._around and self._around[0].getparent() is around[0].getparent():
            gap = "\n"
        else:
            shared = "".join(self._marker(each) for each in around if each in self._around)
            gap = f"\n{shared.rstrip()}\n"
        self._around = around
        return gap + first + text.replace("\n", "\n" + rest)

    def _marker(self, element: HtmlElement) -> str:
        """An item has its bullet or number the first time, and then as many spaces."""
        if element.tag == "blockquote":
            return "> "
        if element in self._indents:
            return self._indents[element]
        marker, parent = "- ", element.getparent()
        if parent is not None and parent.tag == "ol":
            number = self._numbers.get(parent, _number(parent, "start"))
            marker, self._numbers[parent] = f"{number}. ", number + 1
        self._indents[element] = " " * len(marker)
        return marker

    def _table_of(self, block: Block) -> HtmlElement | None:
        """The table that a block is a cell of, unless it only lays the page out."""
        if "table" not in block.path or "tr" not in block.path or not _enclosing_cell(block):
            return None
        table = _enclosing(block.element, "table")[0]
        if table not in self._is_grid:
            self._is_grid[table] = next(table.iterdescendants(*_NOT_IN_A_CELL), None) is None
        return table if self._is_grid[table] else None

    def _table(self, blocks: Iterable[Block]) -> str:
        texts: dict[HtmlElement, list[str]] = {}
        for block in blocks:
            text = self._inline.write(block).replace("|", "\\|").replace("\n", " ")
            texts.setdefault(_enclosing_cell(block)[0], []).append(text)
        parents = dict.fromkeys(cell.getparent() for cell in texts)
        rows = [list(_cells(row, texts)) for row in parents if row is not None]
        width = max(map(len, rows))
        rows[0] += [""] * (width - len(rows[0]))
        rows.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cells(row: HtmlElement, texts: dict[HtmlElement, list[str]]) -> Iterator[str]:
    for cell in row.iterchildren("td", "th"):
        yield " ".join(texts.get(cell, ()))
        yield from [""] * (min(_number(cell, "colspan"), MAX_COLUMN_SPAN) - 1)


def _enclosing(element: HtmlElement, *tags: str) -> list[HtmlElement]:
    """Innermost first, from the element itself."""
    return [element] * (element.tag in tags) + list(element.iterancestors(*tags))


def _enclosing_cell(block: Block) -> list[HtmlElement]:
    return _enclosing(block.element, "td", "th")[:1]


def _number(element: HtmlElement, attribute: str) -> int:
    value = element.get(attribute, "")
    return int(value) if value.isdecimal() and len(value) < 9 else 1


def _language(pre: HtmlElement) -> str:
    near = [*pre.iterchildren("code"), pre, *list(pre.iterancestors())[:2]]
    named = _LANGUAGE.search(" ".join(element.get("class", "") for element in near))
    return named[1] if named else ""


def fenced(code: str, language: str = "") -> str:
    fence = fence_for(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"
