"""Blocks as Markdown: CommonMark, with GitHub's tables, task lists and strike-through."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS, Block
from pagecrawl.content.editing import FORMULA, all_text
from pagecrawl.content.markdown.containers import Nesting
from pagecrawl.content.markdown.escaping import escape_line_starts, fenced, is_bare_safe
from pagecrawl.content.markdown.inline import write_inline
from pagecrawl.content.markdown.spans import SpanReader
from pagecrawl.content.tables import grid_of
from pagecrawl.content.visible.code import LANGUAGE

MAX_CELL_LENGTH = 2000  # in a table with no header, a longer cell is a page's whole column


def to_markdown(blocks: Sequence[Block], base: str, encoding: str, link_urls: bool) -> str:
    if not blocks:
        return ""
    has_formulas = next(blocks[0].box.element.getroottree().iter(FORMULA), None) is not None
    writer = _Writer(SpanReader(base, encoding, link_urls), has_formulas)
    text = "".join(writer.write(blocks)).lstrip("\n")
    return text + "\n" if text else ""


class _Writer:
    def __init__(self, spans: SpanReader, has_formulas: bool) -> None:
        self._spans = spans
        self._has_formulas = has_formulas
        self._nesting = Nesting()
        self._holds_data: dict[HtmlElement, bool] = {}

    def write(self, blocks: Sequence[Block]) -> Iterator[str]:
        for table, group in groupby(blocks, self._table_of):
            if table is None:
                yield from map(self._block, group)
            elif text := self._table(table, group):
                yield self._nesting.place(table, text, is_paragraph=False)

    def _block(self, block: Block) -> str:
        element, is_paragraph = block.box.element, False
        if element.tag == "pre":
            text = fenced(block.text, element.get(LANGUAGE, ""))
        elif element.tag == "hr":
            text = "" if "li" in block.box.path else "---"
        elif self._has_formulas and _is_display_formula(block) and not is_bare_safe(block.text):
            text = fenced(block.text, "math")
        elif (text := write_inline(self._spans.read(block))) and block.heading:
            # A heading's last #s are taken for decoration.
            text = "#" * block.heading + " " + re.sub(r"#$", r"\\#", text.replace("\n", " "))
        else:
            text, is_paragraph = escape_line_starts(text).replace("\n", "\\\n"), True
        return text and self._nesting.place(element, text, is_paragraph)

    def _table_of(self, block: Block) -> HtmlElement | None:
        """The table that a block is in a cell of, unless it only lays the page out."""
        path = block.box.path
        cell = _cell_of(block) if "table" in path and "tr" in path else None
        row = None if cell is None else cell.getparent()
        table = None if row is None or row.tag != "tr" else next(row.iterancestors("table"), None)
        if table is not None and table not in self._holds_data:
            self._holds_data[table] = _holds_data(table)
        return table if table is not None and self._holds_data[table] else None

    def _table(self, table: HtmlElement, blocks: Iterable[Block]) -> str:
        texts: dict[HtmlElement | None, list[str]] = {}
        for block in blocks:
            if text := write_inline(self._spans.read(block)):
                is_item = "li" in block.box.path[-2:]
                text = "• " * is_item + text.replace("|", "\\|").replace("\n", " ")
                texts.setdefault(_cell_of(block), []).append(text)
        rows = [
            [" ".join(texts.pop(slot.cell, ())) if slot and slot.is_first else "" for slot in row]
            for row in grid_of(table)
        ]
        if not (rows := list(filter(any, rows))):
            return ""
        width = max(map(len, rows))
        rows[0] += [""] * (width - len(rows[0]))
        rows.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell_of(block: Block) -> HtmlElement | None:
    element = block.box.element
    return element if element.tag in ("td", "th") else next(element.iterancestors("td", "th"), None)


def _holds_data(table: HtmlElement) -> bool:
    if table.get("role") in ("presentation", "none") or table.find(".//table") is not None:
        return False
    if table.find(".//th") is not None:
        return True
    cells = list(table.iter("td"))
    if len(cells) < 2 or next(table.iter(*HEADINGS, "pre", "blockquote"), None) is not None:
        return False
    return all(len(all_text(cell)) <= MAX_CELL_LENGTH for cell in cells)


def _is_display_formula(block: Block) -> bool:
    elements = [part for part in block.parts if not isinstance(part, str)]
    formula = next(elements[0].iter(FORMULA), None) if elements else None
    return formula is not None and "display" in formula.attrib and formula.text == block.text
