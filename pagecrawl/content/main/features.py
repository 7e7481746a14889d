"""The evidence on each block of a page, as columns with a byte for each block.

The model was trained on these very columns, in this order: run scripts/train-text after a change.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, compress
from typing import NamedTuple

from pagecrawl.content.blocks import Block, Box, Layout
from pagecrawl.content.main.genre import Genre
from pagecrawl.content.main.names import GROUP_NUMBERS, GROUPS, Name, groups_in, name_of, words_in

NEUTRAL = 128  # the weight of a word that says nothing; 255 is sure content, 0 sure furniture
PROSE_LENGTH = 80

_TAGS = (
    *("p", "li", "td", "th", "dd", "dt", "pre", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("div", "span", "a", "button", "summary", "figcaption"),
)
_TAG_NUMBERS = {tag: number for number, tag in enumerate(_TAGS, 1)}
_ENDINGS = {
    sign: n
    for n, signs in enumerate((".。।", '"”»)', "!！", "?？", ":：", "…"), 1)
    for sign in signs
}
_MAX_SIZE = 20_000
_LOG = bytes(int(25 * math.log1p(size)) for size in range(_MAX_SIZE + 1))
_WORD = re.compile(r"[^\W\d_]+|[©$€£|»→%@]|\d")
_PAGE_GROUPS = ("comments", "post", "item", "article", "main", "menu", "table", "review")


class Vocabulary(NamedTuple):
    """Learnt weights: of the words in classes and ids, and of a block's first words."""

    names: Mapping[str, int]
    text: Mapping[str, int]


def first_words(text: str) -> list[str]:
    return _WORD.findall(text[:60].lower())


class Evidence:
    def __init__(self, layout: Layout, title: str, genre: Genre) -> None:
        self.genre = genre
        self.blocks, self.boxes = layout.blocks, layout.boxes
        self.names: list[Name] = list(map(name_of, self.boxes))
        self.lengths = [len(block.text) for block in self.blocks]
        self.before = sums_before(self.lengths)
        self._title = set(_WORD.findall(title.lower()))
        self._linked = sums_before([block.linked_length for block in self.blocks])
        self.prose = sums_before(map(prose_length, self.blocks))

    def columns(self, vocabulary: Vocabulary) -> list[bytes]:
        own = self._own_columns(vocabulary.text)
        neighbours = [shifted(column, by) for column in own[:3] for by in (-2, -1, 1, 2)]
        groups = self._of_boxes(self._group_rows())
        return [
            *own,
            *neighbours,
            *groups,
            *self._of_boxes(self._weight_rows(vocabulary.names)),
            *self._surroundings(),
            *self._places(own[-1]),
            *self._kind_columns(),
            *self._page_columns(groups),
        ]

    def length(self, box: Box) -> int:
        return self.before[box.end] - self.before[box.start]

    def link_share(self, box: Box) -> float:
        return (self._linked[box.end] - self._linked[box.start]) / self.length(box)

    @cached_property
    def kinds(self) -> list[int]:
        """Blocks of one kind have the same tags around them, and the same class."""
        return [hash((each.box.path, each.box.classes)) for each in self.blocks]

    @cached_property
    def enclosing(self) -> list[list[int]]:
        """For four levels outwards, the number of the box that each block shares with others."""
        wider: list[int] = []  # for each box, the nearest around it that holds more
        for box in self.boxes:
            parent = box.parent or box
            is_wider = parent is box or parent.end - parent.start > box.end - box.start
            wider.append(parent.number if is_wider else wider[parent.number])
        boxes = [block.box for block in self.blocks]
        levels = [[box.number if box.end - box.start > 1 else wider[box.number] for box in boxes]]
        while len(levels) < 4:
            levels.append([wider[number] for number in levels[-1]])
        return levels

    def _own_columns(self, weights: Mapping[str, int]) -> list[bytes]:
        texts = [block.text for block in self.blocks]
        words = list(map(first_words, texts))
        known = [[weights[word] for word in each if word in weights] or [NEUTRAL] for each in words]
        copies, seen = (
            Counter(texts),
            dict(zip(reversed(texts), range(len(texts))[::-1], strict=True)),
        )
        title = self._title
        return [
            sizes(self.lengths),
            bytes([255 * each.linked_length // len(each.text) for each in self.blocks]),
            bytes([_TAG_NUMBERS.get(each.box.path[-1], 0) for each in self.blocks]),
            sizes([len(each.links) for each in self.blocks]),
            bytes(map(_link_kind, self.blocks)),
            bytes([each.heading for each in self.blocks]),
            bytes([_ENDINGS.get(text[-1], 0) for text in texts]),
            sizes([text.count(",") + text.count(". ") + text.count("。") for text in texts]),
            bytes([text.isupper() + 2 * text.istitle() + 3 * text[0].islower() for text in texts]),
            bytes([255 * sum(map(str.isdigit, each)) // (len(each) or 1) for each in words]),
            sizes([copies[text] for text in texts]),
            bytes([seen[text] < index for index, text in enumerate(texts)]),
            bytes([sum(each) // len(each) for each in known]),
            bytes(map(min, known)),
            bytes(map(max, known)),
            bytes([255 * len(title.intersection(e)) // (len(e) + 2) for e in words]),
        ]

    def _of_boxes(self, rows: Sequence[bytes]) -> list[bytes]:
        table, width = b"".join([rows[block.box.number] for block in self.blocks]), len(rows[0])
        return [table[column::width] for column in range(width)]

    def _group_rows(self) -> list[bytes]:
        """For each group, how little of the page is in the nearest box so named; 0 for none.

        A "sidebar" that holds the whole page is a wrapper, and the model can tell so.
        """
        rows: list[bytes] = []
        before, total = self.before, self.before[-1]
        for box, name in zip(self.boxes, self.names, strict=True):
            row = rows[box.parent.number] if box.parent else bytes(len(GROUPS))
            if groups := groups_in(name):
                changed = bytearray(row)
                for group in groups:
                    changed[group] = 255 - 254 * (before[box.end] - before[box.start]) // total
                row = bytes(changed)
            rows.append(row)
        return rows

    def _weight_rows(self, weights: Mapping[str, int]) -> list[bytes]:
        """The weights of a box's own name, of its parent's, and of all on the way down to it."""
        summaries = {}
        for name in set(self.names):
            known = [weights[word] for word in words_in(name) if word in weights] or [NEUTRAL]
            summaries[name] = min(known), max(known), sum(known) // len(known)
        rows: list[bytes] = []
        start = bytes([NEUTRAL] * 5 + [0])
        before, most = self.before, 0.8 * self.before[-1]
        for box, name in zip(self.boxes, self.names, strict=True):
            own, _, lowest, highest, lately, depth = (
                rows[box.parent.number] if box.parent else start
            )
            if before[box.end] - before[box.start] > most:  # a wrapper's name says nothing
                rows.append(start)
                continue
            low, high, mean = summaries[name]
            lowest, highest = (
                (low if low < lowest else lowest),
                (high if high > highest else highest),
            )
            rows.append(
                bytes((mean, own, lowest, highest, (2 * lately + mean) // 3, depth + (depth < 255)))
            )
        return rows

    def _surroundings(self) -> list[bytes]:
        """Of the boxes around a block: their size, their links, and their share of the prose."""
        before, linked, prose = self.before, self._linked, self.prose
        levels = self.enclosing[:3]
        rows = {}
        for number in set().union(*levels):
            start, end = self.boxes[number].start, self.boxes[number].end
            length, own_prose = before[end] - before[start], prose[end] - prose[start]
            rows[number] = bytes(
                (
                    _LOG[min(length, _MAX_SIZE)],
                    _LOG[min(length // (end - start), _MAX_SIZE)],
                    255 * (linked[end] - linked[start]) // length,
                    255 * own_prose // (prose[-1] or 1),
                    255 * own_prose // length,
                )
            )
        tables = [b"".join([rows[number] for number in level]) for level in levels]
        return [table[column::5] for table in tables for column in range(5)]

    def _places(self, likeness_to_title: bytes) -> list[bytes]:
        """Where a block is: in the page, in its prose, and from its headline."""
        count, before, prose = len(self.blocks), self.before, self.prose
        headline = max(
            range(count),
            key=lambda i: (
                likeness_to_title[i] + (0, 200, 60, 30, 20, 20, 20)[self.blocks[i].heading]
            ),
        )
        # How much of the page is in the smallest box that holds both a block and the headline.
        shared = bytearray(b"\xff" * count)
        for box in self.boxes:
            if box.start <= headline < box.end:
                share = 255 * (before[box.end] - before[box.start]) // before[-1]
                shared[box.start : box.end] = bytes([share]) * (box.end - box.start)
        return [
            shares(before[:-1], before[-1]),
            shares(prose[:-1], prose[-1]),
            bytes([128 + max(-128, min(127, index - headline)) for index in range(count)]),
            sizes([abs(each - prose[headline]) // 8 for each in prose[:-1]]),
            bytes(shared),
            window(prose, before, 5),
            window(self._linked, before, 5),
        ]

    def _kind_columns(self) -> list[bytes]:
        counts, lengths = Counter(self.kinds), totals_by(self.kinds, self.lengths)
        linked = totals_by(self.kinds, [block.linked_length for block in self.blocks])
        return [
            sizes([counts[kind] for kind in self.kinds]),
            sizes([lengths[kind] // counts[kind] for kind in self.kinds]),
            shares([lengths[kind] for kind in self.kinds], self.before[-1]),
            bytes([255 * linked[kind] // lengths[kind] for kind in self.kinds]),
        ]

    def _page_columns(self, groups: Sequence[bytes]) -> list[bytes]:
        """The same for every block: they tell an article from a forum or a shop."""
        total = self.before[-1]
        named = [sum(compress(self.lengths, groups[GROUP_NUMBERS[each]])) for each in _PAGE_GROUPS]
        values = sizes([self.prose[-1] // 8]) + shares(
            [self._linked[-1], self.prose[-1], *named], total
        )
        values += bytes([255 * flag for flag in self.genre.features])
        return [bytes([value & 0xF0]) * len(self.blocks) for value in values]


def prose_length(block: Block) -> int:
    length = len(block.text) - block.linked_length
    return length if length >= PROSE_LENGTH else 0


def sums_before(values: Iterable[int]) -> list[int]:
    """One longer than `values`, so that the sum of any slice is a difference."""
    return list(accumulate(values, initial=0))


def totals_by(keys: Iterable[int], values: Iterable[int]) -> dict[int, int]:
    totals: dict[int, int] = {}
    for key, value in zip(keys, values, strict=True):
        totals[key] = totals.get(key, 0) + value
    return totals


def sizes(values: Iterable[int]) -> bytes:
    return bytes([_LOG[value] if value < _MAX_SIZE else 255 for value in values])


def shares(values: Iterable[int], total: int) -> bytes:
    return bytes([255 * value // (total or 1) for value in values])


def shifted(column: bytes, by: int) -> bytes:
    """For each block, the value of the one `by` places further on."""
    padding = bytes(abs(by))
    return (column + padding)[by:] if by > 0 else (padding + column)[:by]


def window(part: list[int], whole: list[int], reach: int) -> bytes:
    """Around each block, the ratio of two quantities that are given as `sums_before`."""
    count = len(whole) - 1
    part, whole = ([0] * reach + each + each[-1:] * reach for each in (part, whole))
    span = 2 * reach + 1
    return bytes(
        [255 * (part[i + span] - part[i]) // (whole[i + span] - whole[i]) for i in range(count)]
    )


def _link_kind(block: Block) -> int:
    href = block.links[0].get("href", "") if block.links else None
    return 0 if href is None else 1 if href.startswith("#") else 2 if href.startswith("http") else 3
