"""Blocks as lines: what the site-wide step needs to know of each, without the tree."""

from collections import Counter
from collections.abc import Sequence

from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS, Block, Path, whole_text
from pagecrawl.content.lines import Line, mark_of

MAX_TRAIL_LENGTH = 150

_MENU_TAGS = frozenset({"menu", "ol", "table", "ul"})
_TRAIL_SIGNS = (">", "›", "»", "→", "/")


def lines_of(blocks: Sequence[Block]) -> list[Line]:
    uses = Counter(block.path for block in blocks)
    numbers: dict[HtmlElement | None, int] = {None: 0}
    return [
        Line(
            block.text,
            block.path[-1],
            next((int(name[1]) for name in block.path[-3:] if name in HEADINGS), 0),
            is_link=block.is_link(),
            mark=mark_of(
                block.path, block.text.split()[0] if _is_trail(block, uses) else block.text
            ),
            in_menu=numbers.setdefault(_menu_of(block), len(numbers)),
            in_list=numbers.setdefault(_list_of(block), len(numbers)),
        )
        for block in blocks
    ]


def _is_trail(block: Block, uses: Counter[Path]) -> bool:
    """Breadcrumbs and "Previous: ... Next: ..." differ on each page, but start alike."""
    is_row_of_links = uses[block.path] <= 2 and len(block.links()) >= 2 and block.is_link()
    return is_row_of_links or _is_breadcrumb(block)


def _is_breadcrumb(block: Block) -> bool:
    """As "Home > Plum jam", where the page's own name is no link and may be the longer part."""
    if len(block.text) > MAX_TRAIL_LENGTH or block.is_heading:
        return False
    if not any(f" {sign} " in block.text for sign in _TRAIL_SIGNS) or not (links := block.links()):
        return False
    home = whole_text(links[0])
    return block.text.startswith(tuple(f"{home} {sign} " for sign in _TRAIL_SIGNS))


def _menu_of(block: Block) -> HtmlElement | None:
    if _MENU_TAGS.isdisjoint(block.path):
        return None
    return next(block.element.iterancestors(*_MENU_TAGS), None)


def _list_of(block: Block) -> HtmlElement | None:
    return block.element.getparent() if block.path[-1] == "li" else None
