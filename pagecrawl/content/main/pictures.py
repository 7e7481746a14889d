"""Which of the images and rules that stand alone, with no text, go with a page's content."""

from collections.abc import Sequence
from itertools import compress

from pagecrawl.content.blocks import Block, Box, Layout
from pagecrawl.content.main.features import sums_before
from pagecrawl.content.main.names import GROUP_NUMBERS, groups_in, name_of, numbers_of, words_in

MAX_CAPTION_LENGTH = 500

_FURNITURE = numbers_of("menu footer comments related share appeal advert overlay noscript")
_AROUND_CONTENT = numbers_of("header side")
_CAPTION = GROUP_NUMBERS["caption"]


def with_pictures(layout: Layout, chosen: Sequence[bool], every: bool) -> list[Block]:
    """The chosen blocks, with their pictures and the captions of those, in order."""
    wanted = _PictureFilter(layout, chosen)
    shown = list(chosen)
    pictures: dict[int, list[Block]] = {}
    for index, picture in layout.pictures:
        if every or wanted.belongs(picture, index):
            pictures.setdefault(index, []).append(picture)
            if figure := wanted.figure_of(picture):
                shown[figure.start : figure.end] = [True] * (figure.end - figure.start)
    blocks: list[Block] = []
    for index, block in enumerate(layout.blocks):
        blocks += pictures.get(index, ())
        if shown[index]:
            blocks.append(block)
    return blocks + pictures.get(len(shown), [])


class _PictureFilter:
    def __init__(self, layout: Layout, chosen: Sequence[bool]) -> None:
        lengths = [len(block.text) for block in layout.blocks]
        self._all = sums_before(lengths)
        self._kept = sums_before(n * on for n, on in zip(lengths, chosen, strict=True))
        content = list(compress(layout.blocks, chosen))
        self._is_all_in_main = bool(content) and all("main" in each.box.path for each in content)

    def belongs(self, picture: Block, index: int) -> bool:
        """`index` is that of the block after it."""
        if self._is_all_in_main and "main" not in picture.box.path:
            return False
        box, figure = picture.box, self.figure_of(picture)
        caption = self._length(figure) if figure else 0
        while box.parent and self._kept[box.end] == self._kept[box.start]:
            if _is_furniture(box) or self._length(box) > caption:
                return False
            box = box.parent
        first, here, last = self._kept[box.start], self._kept[index], self._kept[box.end]
        if picture.box.path[-1] == "hr":
            return first < here < last
        return first < here < last or 2 * (last - first) >= self._length(box) - caption

    def figure_of(self, picture: Block) -> Box | None:
        """The box that holds a picture and its caption."""
        box = picture.box
        while box.parent and box.start == box.end:
            box = box.parent
        is_named = _CAPTION in groups_in(name_of(box))
        return box if is_named and self._length(box) <= MAX_CAPTION_LENGTH else None

    def _length(self, box: Box) -> int:
        return self._all[box.end] - self._all[box.start]


def _is_furniture(box: Box) -> bool:
    name = name_of(box)
    if _FURNITURE & groups_in(name) or {"logo", "avatar", "<button>"} & words_in(name):
        return True
    return bool(_AROUND_CONTENT & groups_in(name)) and {"main", "article"}.isdisjoint(box.path)
