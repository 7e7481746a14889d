"""Blocks as lines: what the site-wide step needs to know of each, without the tree."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from lxml import etree

from pagecrawl.content.blocks import Block, Box, Layout, Path, whole_text
from pagecrawl.content.lines import Line, mark_of
from pagecrawl.content.main.names import Name, name_of, words_in

MAX_TRAIL_LENGTH = 150
MAX_FACT_LENGTH = 60

_MENU_TAGS = frozenset({"menu", "ol", "table", "ul"})
_TRAIL_SIGN = re.compile(" [>›»→/] ")
_FACT_NAMES = frozenset({"stock", "availability", "price", "sku", "condition", "spec", "specs"})
_FACT_TEXT = re.compile(r"\W{0,2}(?:[$€£¥] ?\d[\d.,]*$|.*\b(?:(?:in|out of) stock|sold out))")
_NAMES = "@*[name() = 'id' or (name() = 'name' and parent::a)][. != '']"
_NAMES_INSIDE = etree.XPath(f"descendant::*/{_NAMES}", smart_strings=False)
_NAMES_JUST_BEFORE = etree.XPath(
    f"preceding-sibling::*[1][not(normalize-space())]/descendant-or-self::*/{_NAMES}",
    smart_strings=False,
)


def lines_of(layout: Layout, chosen: Sequence[bool]) -> list[Line]:
    """`chosen` says of each block whether it is content."""
    uses = Counter([block.box.path for block in layout.blocks])
    menus: list[int] = []  # for each box, the number of the nearest list or table
    for box in layout.boxes:
        outer = menus[box.parent.number] if box.parent else 0
        menus.append(box.number if box.path[-1] in _MENU_TAGS else outer)
    lines = []
    for number, (block, is_content) in enumerate(zip(layout.blocks, chosen, strict=True)):
        box, text = block.box, block.text
        lines.append(
            Line(
                text if is_content else text[: MAX_TRAIL_LENGTH + 1],
                box.path[-1],
                block.heading,
                is_content,
                block.is_link,
                is_content and _is_fact(block),
                mark_of(
                    box.path, text.split()[0] if block.links and _is_trail(block, uses) else text
                ),
                menus[box.number],
                box.parent.number if box.parent and box.path[-1] == "li" else 0,
                _anchor(block.box, number) if block.heading or box.path[-1] == "dt" else "",
            )
        )
    return lines


def _anchor(box: Box, number: int) -> str:
    """The id of a block or of what it opens; else one inside it, or on a mark just before it."""
    outer = box
    while outer.parent and outer.start == number:
        if name := outer.element.get("id"):
            return name
        outer = outer.parent
    names = _NAMES_INSIDE(box.element) or _NAMES_JUST_BEFORE(box.element)
    return names[0] if names else ""


def _is_fact(block: Block) -> bool:
    path = block.box.path
    if path[-1] == "pre":
        return True
    if len(block.text) > MAX_FACT_LENGTH or block.links or block.heading:
        return False
    if _names_a_fact(name_of(block.box)) or _FACT_TEXT.match(block.text.lower()):
        return True
    element = block.box.element
    only = element[0] if len(element) == 1 and not (element.text or "").strip() else None
    return only is not None and (only.tag == "code" or "itemprop" in only.attrib)


@lru_cache(maxsize=4096)
def _names_a_fact(name: Name) -> bool:
    return not _FACT_NAMES.isdisjoint(words_in(name))


def _is_trail(block: Block, uses: Counter[Path]) -> bool:
    """Breadcrumbs and "Previous: ... Next: ..." differ on each page, but start alike."""
    is_row_of_links = len(block.links) >= 2 and block.is_link and uses[block.box.path] <= 2
    return is_row_of_links or _is_breadcrumb(block)


def _is_breadcrumb(block: Block) -> bool:
    """As "Home > Plum jam", where the page's own name is no link and may be the longer part."""
    if len(block.text) > MAX_TRAIL_LENGTH or block.heading:
        return False
    sign = _TRAIL_SIGN.search(block.text)
    return sign is not None and block.text[: sign.start()] == whole_text(block.links[0])
