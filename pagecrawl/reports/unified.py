"""A unified diff in time that grows with the texts. difflib's grows by their square, or worse."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import pairwise

from rapidfuzz.distance import LCSseq

MAX_STRETCH = 5000  # lines that are aligned at once, since that takes time by the square


def unified_diff(old: Sequence[str], new: Sequence[str], was: str, now: str) -> Iterator[str]:
    yield from (f"--- {was}", f"+++ {now}")
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@"
        for kind, start, end, new_start, new_end in hunk:
            yield from ((" " if kind == "equal" else "-") + line for line in old[start:end])
            if kind != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        numbers: dict[str, int] = {}
        self._old = [numbers.setdefault(line, len(numbers)) for line in old]
        self._new = [numbers.setdefault(line, len(numbers)) for line in new]

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks = [Match(0, 0, 0)]
        for (a, b), (end_a, end_b) in pairwise([(0, 0), *_cuts(old, new)]):
            for found in LCSseq.editops(old[a:end_a], new[b:end_b]).as_matching_blocks():
                last, block = blocks[-1], Match(a + found.a, b + found.b, found.size)
                if (last.a + last.size, last.b + last.size) == block[:2]:
                    blocks[-1] = last._replace(size=last.size + block.size)
                elif block.size:
                    blocks.append(block)
        return [*blocks, Match(len(old), len(new), 0)]


def _cuts(old: list[int], new: list[int]) -> Iterator[tuple[int, int]]:
    """Places at which to part both texts: at the anchors, and evenly where those are far apart."""
    for (a, b), (end_a, end_b) in pairwise([(0, 0), *_anchors(old, new), (len(old), len(new))]):
        parts = max(end_a - a, end_b - b) // MAX_STRETCH + 1
        for part in range(1, parts + 1):
            yield a + (end_a - a) * part // parts, b + (end_b - b) * part // parts


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """As in a patience diff: of the lines that each text has once, the most that are in order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: b for b, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    tops: list[int] = []
    below: dict[int, tuple[int, int]] = {}  # by its place in `new`: that in `old`, and the last one
    for a, line in enumerate(old):
        if (b := places.get(line)) is not None:
            pile = bisect(tops, b)
            below[b] = a, tops[pile - 1] if pile else -1
            tops[pile : pile + 1] = [b]
    anchors, place = [], tops[-1] if tops else -1
    while place >= 0:
        anchors.append((below[place][0], place))
        place = below[place][1]
    return anchors[::-1]


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
