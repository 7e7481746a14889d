"""The blocks that repeat across a site, learnt from a sample of its pages. See docs/text.rst."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.blocks import Block, Path, whole_text

MIN_PAGES = 3
COMMON_SHARE = 0.2  # of the pages: enough for a block above or below the content
CONSTANT_SHARE = 0.6  # enough for one in the midst of it
COPY_SHARE = 0.9  # of the prose: pages with one outline that share this much are one page
MAX_LABEL_LENGTH = 150

_MENU_TAGS = frozenset({"menu", "ol", "table", "ul"})
_LABEL_TAGS = frozenset({"dt", "td", "th"})
_TRAIL_SIGNS = (">", "›", "»", "→", "/")

Mark = bytes  # a digest of a block's place and words


class Sample(NamedTuple):
    """What is learnt from one page."""

    outline: Mark  # of the title and the headings
    marks: frozenset[Mark]
    prose: dict[Mark, int]  # the length of each block that is not a link


class Boilerplate(NamedTuple):
    common: frozenset[Mark]
    constant: frozenset[Mark]  # a part of `common`

    def remove_from(self, blocks: list[Block]) -> list[Block]:
        marks = _marks(blocks)
        repeated = {index for index, mark in enumerate(marks) if mark in self.common}
        constant = {index for index in repeated if marks[index] in self.constant}
        menus = _menu_items(blocks, repeated)
        menus |= _link_boxes(blocks, repeated | menus, constant)
        own = set(range(len(blocks))) - repeated - menus
        if not own:  # this page is where the repeated text is at home
            return [block for block in blocks if not block.is_link()]
        kept, first, last = set(own), min(own), max(own)
        own_lists = {_list_of(blocks[index]) for index in own} - {None}
        # From the end, since a heading stays if the block after it does.
        for index in sorted(repeated - menus, reverse=True):
            if first < index < last and (
                index not in constant
                or _is_label(blocks[index], index + 1 in kept)
                or (_list_of(blocks[index]) in own_lists and not blocks[index].is_link())
            ):
                kept.add(index)
        return [blocks[index] for index in sorted(kept)]


def sample_of(title: str, blocks: Sequence[Block]) -> Sample:
    marks = _marks(blocks)
    pairs = zip(marks, blocks, strict=True)
    prose = {mark: len(block.text) for mark, block in pairs if not block.is_link()}
    headings = tuple(block.text for block in blocks if block.is_heading)
    return Sample(_mark(headings, title), frozenset(marks), prose)


def learn(samples: Iterable[Sample]) -> Boilerplate:
    pages: list[Sample] = []
    for sample in samples:
        if not any(_is_copy(sample, page) for page in pages):
            pages.append(sample)
    counts = Counter(mark for page in pages for mark in page.marks)

    def found_on(share: float) -> frozenset[Mark]:
        least = max(MIN_PAGES, share * len(pages))
        return frozenset(mark for mark, count in counts.items() if count >= least)

    return Boilerplate(found_on(COMMON_SHARE), found_on(CONSTANT_SHARE))


def _is_copy(one: Sample, other: Sample) -> bool:
    """One page under several URLs would make its own content look like boilerplate."""
    if one.marks == other.marks:
        return True
    if one.outline != other.outline:
        return False
    shared = sum(length for mark, length in one.prose.items() if mark in other.prose)
    return shared > COPY_SHARE * max(sum(one.prose.values()), sum(other.prose.values()))


def _marks(blocks: Sequence[Block]) -> list[Mark]:
    uses = Counter(block.path for block in blocks)
    return [
        _mark(block.path, block.text.split()[0] if _is_trail(block, uses) else block.text)
        for block in blocks
    ]


def _is_trail(block: Block, uses: Counter[Path]) -> bool:
    """Breadcrumbs and "Previous: ... Next: ..." differ on each page, but start alike."""
    is_row_of_links = uses[block.path] <= 2 and len(block.links()) >= 2 and block.is_link()
    return is_row_of_links or _is_breadcrumb(block)


def _is_breadcrumb(block: Block) -> bool:
    """As "Home > Plum jam", where the page's own name is no link and may be the longer part."""
    if len(block.text) > MAX_LABEL_LENGTH or block.is_heading:
        return False
    if not any(f" {sign} " in block.text for sign in _TRAIL_SIGNS) or not (links := block.links()):
        return False
    home = whole_text(links[0])
    return block.text.startswith(tuple(f"{home} {sign} " for sign in _TRAIL_SIGNS))


def _mark(path: Path, text: str) -> Mark:
    return blake2b(f"{'/'.join(path)} {text}".encode(), digest_size=8).digest()


def _menu_items(blocks: Sequence[Block], repeated: set[int]) -> set[int]:
    """The blocks of each list or table that is at least half repeated links.

    The rest of such a menu differs from page to page: the titles of its neighbours, for one.
    """
    links = Counter(_menu_of(blocks[index]) for index in repeated if blocks[index].is_link())
    candidates = {menu for menu, count in links.items() if menu is not None and count >= 2}
    if not candidates:
        return set()
    members: dict[HtmlElement, list[int]] = {menu: [] for menu in candidates}
    for index, block in enumerate(blocks):
        if (menu := _menu_of(block)) is not None and menu in members:
            members[menu].append(index)
    return {
        index
        for menu, indexes in members.items()
        if 2 * links[menu] >= len(indexes) and all(_fits_a_menu(blocks[i]) for i in indexes)
        for index in indexes
    }


def _link_boxes(blocks: Sequence[Block], template: set[int], constant: set[int]) -> set[int]:
    """The links under a heading such as "Next topic", above or below the page's own prose."""
    titles = [i for i in constant if blocks[i].is_heading and "h1" not in blocks[i].path]
    if not titles:
        return set()
    prose = [i for i, block in enumerate(blocks) if i not in template and not block.is_link()]
    boxed: set[int] = set()
    for title in titles:
        below = range(title + 1, len(blocks))
        end = next((i for i in below if i in constant or blocks[i].is_heading), len(blocks))
        if prose and (end <= prose[0] or title > prose[-1]):
            boxed.update(range(title, end))
    return boxed


def _menu_of(block: Block) -> HtmlElement | None:
    if _MENU_TAGS.isdisjoint(block.path):
        return None
    return next(block.element.iterancestors(*_MENU_TAGS), None)


def _list_of(block: Block) -> HtmlElement | None:
    return block.element.getparent() if block.path[-1] == "li" else None


def _fits_a_menu(block: Block) -> bool:
    """Not so the content of a page that is laid out as a table."""
    is_prose = len(block.text) > MAX_LABEL_LENGTH or block.is_heading or block.path[-1] == "p"
    return not is_prose or block.is_link()


def _is_label(block: Block, before_kept_text: bool) -> bool:
    """Whether a repeated block names the page's own text, as "Ingredients" or "Price" does."""
    if len(block.text) > MAX_LABEL_LENGTH or block.is_link():
        return False
    return block.path[-1] in _LABEL_TAGS or (block.is_heading and before_kept_text)
