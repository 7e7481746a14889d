"""A table's cells in the rows and columns in which a browser draws them."""

from typing import NamedTuple

from lxml.html import HtmlElement

MAX_SPANNED_COLUMN = 100  # no span reaches further, so a small page cannot make a vast grid


class Slot(NamedTuple):
    cell: HtmlElement
    is_first: bool  # false where the cell only reaches in, from above or from the left


def grid_of(table: HtmlElement) -> list[list[Slot | None]]:
    """Rows may differ in length. None is a gap before a cell that reaches in from above."""
    rows: list[list[Slot | None]] = []
    reaching: dict[int, tuple[HtmlElement, int]] = {}  # by column: a cell, and its last row
    group = None
    for number, row in enumerate(_rows_of(table)):
        if row.getparent() is not group:  # no cell spans out of its <thead> or <tbody>
            group, reaching = row.getparent(), {}
        reaching = {column: each for column, each in reaching.items() if each[1] >= number}
        slots = {column: Slot(cell, False) for column, (cell, _) in reaching.items()}
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in slots:
                column += 1
            height = whole_number(cell, "rowspan", 1) or 65534  # 0 is "to the end"
            width = max(1, min(whole_number(cell, "colspan", 1), MAX_SPANNED_COLUMN - column))
            for spanned in range(column, column + width):
                slots.setdefault(spanned, Slot(cell, spanned == column))
                if height > 1 and spanned < MAX_SPANNED_COLUMN:
                    reaching[spanned] = cell, number + height - 1
        rows.append([slots.get(each) for each in range(max(slots, default=-1) + 1)])
    return rows


def whole_number(element: HtmlElement, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _rows_of(table: HtmlElement) -> list[HtmlElement]:
    rows = [row for row in table.iter("tr") if next(row.iterancestors("table"), None) is table]
    return sorted(rows, key=lambda row: getattr(row.getparent(), "tag", "") == "tfoot")
