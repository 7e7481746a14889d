"""The markers that put a block inside its lists and quotations."""

from typing import NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.tables import whole_number

MAX_NESTING = 8  # renderers give up at about twenty levels, and count a list's as two

_LIST_TAGS = ("ul", "ol", "menu", "dir")


class _Item(NamedTuple):
    list: HtmlElement | None
    number: int | None
    sign: str  # the bullet, or what follows the number

    @property
    def marker(self) -> str:
        return f"{'' if self.number is None else self.number}{self.sign} "


class Nesting:
    def __init__(self) -> None:
        self._around: list[HtmlElement] = []  # the list items and quotations of the last block
        self._items: dict[HtmlElement, _Item] = {}  # those that have been opened
        self._numbers: dict[HtmlElement, int] = {}
        self._after_paragraph = False
        self._containers_of: dict[HtmlElement | None, list[HtmlElement]] = {}

    def place(self, element: HtmlElement, text: str, is_paragraph: bool) -> str:
        """`text` behind the markers of all that is around `element`, after its gap."""
        around, last = self._containers(element), self._around
        if not around:
            self._around = around
            return "\n\n" + text
        shared = 0
        while shared < min(len(around), len(last)) and around[shared] is last[shared]:
            shared += 1
        indent = "".join(map(self._indent, around[:shared]))
        first, gap = indent, f"\n{indent.rstrip()}\n"
        for depth, container in enumerate(around[shared:], shared):
            if container.tag != "li":
                first += "> "
                continue
            before = self._items.get(last[depth]) if depth == shared < len(last) else None
            item = self._items[container] = self._item(container, before)
            first += item.marker
            if depth == shared and self._needs_no_gap(item, before, around[:shared]):
                gap = "\n"
        if is_paragraph and len(around) > shared:
            first += _task_box(around[-1])
        self._around, self._after_paragraph = around, is_paragraph
        if "\n" in text:
            text = text.replace("\n", "\n" + "".join(map(self._indent, around)))
        return gap + first + text

    def _containers(self, element: HtmlElement) -> list[HtmlElement]:
        """The list items and quotations around an element, outermost first."""
        unknown = [element]
        while (parent := unknown[-1].getparent()) is not None and parent not in self._containers_of:
            unknown.append(parent)
        around = self._containers_of.get(parent, [])
        for each in reversed(unknown):
            container = each
            if each.tag in _LIST_TAGS and parent is not None and parent.tag in _LIST_TAGS:
                # A list directly in a list looks like a part of the item before it.
                previous = each.getprevious()
                container = previous if previous is not None and previous.tag == "li" else each
            if container.tag in ("li", "blockquote"):
                around = [*around, container][:MAX_NESTING]
            self._containers_of[each], parent = around, each
        return around

    def _indent(self, container: HtmlElement) -> str:
        return " " * len(self._items[container].marker) if container.tag == "li" else "> "

    def _item(self, element: HtmlElement, before: _Item | None) -> _Item:
        """Another sign starts another list, which is the only way to have a number respected."""
        owner = next(element.iterancestors(*_LIST_TAGS), None)
        number = self._number(element, owner) if owner is not None and owner.tag == "ol" else None
        signs = "-+" if number is None else ".)"
        if before is None or before.sign not in signs:
            return _Item(owner, number, signs[0])
        follows = before.list is owner and (number is None or number - 1 == before.number)
        return _Item(owner, number, before.sign if follows else signs.replace(before.sign, ""))

    def _number(self, element: HtmlElement, owner: HtmlElement) -> int:
        if element not in self._numbers:
            items = [li for li in owner.iter("li") if next(li.iterancestors(*_LIST_TAGS)) is owner]
            step = -1 if "reversed" in owner.attrib else 1
            number = whole_number(owner, "start", len(items) if step < 0 else 1)
            for item in items:
                number = self._numbers[item] = max(0, whole_number(item, "value", number))
                number += step
        return self._numbers[element]

    def _needs_no_gap(self, item: _Item, before: _Item | None, outer: list[HtmlElement]) -> bool:
        if before is not None:
            return before.sign == item.sign
        # Only a list that starts at 1 can interrupt a paragraph.
        is_nested = bool(outer) and outer[-1].tag == "li" and outer == self._around
        return is_nested and self._after_paragraph and item.number in (None, 1)


def _task_box(item: HtmlElement) -> str:
    box = next(item.iter("input"), None) if item.tag == "li" else None
    if box is None or box.get("type", "").lower() != "checkbox":
        return ""
    if next(box.iterancestors("li")) is not item:
        return ""
    return "[x] " if "checked" in box.attrib else "[ ] "
