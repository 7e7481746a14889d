"""A table that gives Tk only the rows in sight, so that its length costs nothing."""

import tkinter as tk
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from tkinter import ttk
from typing import Generic, NamedTuple, TypeVar

from pagecrawl.gui import theme
from pagecrawl.gui.crawlers import Row
from pagecrawl.model.records import Visit
from pagecrawl.model.terminal import printable
from pagecrawl.search.engine import Hit

CELL_CHARACTERS = 300
WHEEL_ROWS = 3

Item = TypeVar("Item", Row, Visit, Hit)


class Column(NamedTuple):
    heading: str
    width: int  # in line heights
    numeric: bool = False


class Table(ttk.Frame, Generic[Item]):
    """It follows the newest row while scrolled to the end with nothing selected."""

    def __init__(
        self,
        parent: tk.Misc,
        columns: Sequence[Column],
        cells: Callable[[Item], Sequence[str]],
        on_select: Callable[[Item], None],
    ) -> None:
        super().__init__(parent)
        self.items: list[Item] = []
        self._cells: Callable[[Item], Sequence[str]] = cells
        self._on_select: Callable[[Item], None] = on_select
        self._places: dict[str, int] = {}
        self._top, self._height = 0, 1
        self._selected: int | None = None
        self._bar = ttk.Scrollbar(self, command=self._on_scrollbar)
        self._bar.pack(side="right", fill="y")
        self.tree = _tree(self, columns)
        self._bind_mouse_and_keys()

    def add(self, items: Iterable[Item]) -> None:
        """An item replaces an earlier one of the same URL."""
        following = self._selected is None and self._top + self._height >= len(self.items)
        for item in items:
            place = self._places.setdefault(item.url, len(self.items))
            self.items[place : place + 1] = [item]
        self.scroll_to(len(self.items) if following else self._top)

    def show(self, items: Iterable[Item]) -> None:
        """These alone, from the top."""
        self.items, self._places, self._selected = [], {}, None
        self.add(items)
        self.scroll_to(0)

    def select(self, place: int) -> None:
        if self.items:
            self._selected = place = max(0, min(place, len(self.items) - 1))
            self.scroll_to(max(place - self._height + 1, min(self._top, place)))
            self._on_select(self.items[place])

    def scroll_to(self, top: int) -> None:
        self._top = top = max(0, min(top, len(self.items) - self._height))
        self.tree.delete(*self.tree.get_children())
        for place, item in enumerate(self.items[top : top + self._height], top):
            cells = [printable(cell[:CELL_CHARACTERS]) for cell in self._cells(item)]
            tag = "bad" if isinstance(item, Row) and item.error else ""
            self.tree.insert("", "end", str(place), values=cells, tags=tag)
            if place == self._selected:
                self.tree.selection_set(str(place))
        total = max(len(self.items), self._height)
        self._bar.set(top / total, (top + self._height) / total)

    def _bind_mouse_and_keys(self) -> None:
        bind = self.tree.bind
        bind("<Configure>", lambda event: self._resize(event.height))
        bind("<Button-1>", lambda event: self._click(event.y))
        bind("<Button-4>", lambda _: self._turn_wheel(up=True))
        bind("<Button-5>", lambda _: self._turn_wheel(up=False))
        bind("<MouseWheel>", lambda event: self._turn_wheel(up=event.delta > 0))
        for key in ("Up", "Down", "Prior", "Next", "Home", "End"):
            bind(f"<{key}>", partial(self._press, key))

    def _resize(self, pixels: int) -> None:
        row = int(ttk.Style(self).lookup("Treeview", "rowheight"))
        self._height = max(1, (pixels - 6) // row - 1)  # the headings take a row and a little
        self.scroll_to(self._top)

    def _click(self, y: int) -> None:
        self.tree.focus_set()
        if place := self.tree.identify_row(y):
            self.select(int(place))

    def _turn_wheel(self, up: bool) -> None:
        self.scroll_to(self._top + (-WHEEL_ROWS if up else WHEEL_ROWS))

    def _press(self, key: str, event: object) -> str:
        page, whole = self._height, len(self.items)
        steps = {"Up": -1, "Down": 1, "Prior": -page, "Next": page, "Home": -whole, "End": whole}
        self.select((self._top - 1 if self._selected is None else self._selected) + steps[key])
        return "break"

    def _on_scrollbar(self, action: str, amount: str, unit: str = "") -> None:
        if action == "moveto":
            self.scroll_to(round(float(amount) * len(self.items)))
        else:
            self.scroll_to(self._top + int(amount) * (self._height if unit == "pages" else 1))


def _tree(parent: tk.Misc, columns: Sequence[Column]) -> ttk.Treeview:
    names = [column.heading for column in columns]
    tree = ttk.Treeview(parent, columns=names, show="headings", selectmode="none", height=1)
    unit = theme.line_height(parent)
    for name, width, numeric in columns:
        tree.heading(name, text=name, anchor="center" if numeric else "w")
        tree.column(name, width=width * unit, anchor="center" if numeric else "w")
        tree.column(name, stretch=not numeric, minwidth=min(width, 7) * unit)
    tree.tag_configure("bad", foreground=theme.BAD)
    tree.pack(fill="both", expand=True)
    return tree
