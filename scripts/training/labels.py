"""Which blocks of a page make up the text that the data set gives for it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from bench.wcxb import words_of

RUN = 4  # words in a row that must agree


def label_blocks(texts: Sequence[str], wanted: str) -> list[float]:
    """For each block, the share of its words that are in the wanted text at that place."""
    blocks = [words_of(text) for text in texts]
    page = [word for words in blocks for word in words]
    starts = list(accumulate(map(len, blocks), initial=0))
    runs = set(_runs(words_of(wanted)))
    covered = [False] * len(page)
    for index, run in enumerate(_runs(page)):
        if run in runs:
            covered[index : index + RUN] = [True] * RUN
    # A short block that is a whole line of the wanted text counts, whatever its neighbours are.
    lines = {tuple(words_of(line)) for line in wanted.splitlines()}
    labels = [
        1.0 if words and tuple(words) in lines else sum(covered[start:end]) / (len(words) or 1)
        for words, start, end in zip(blocks, starts, starts[1:], strict=False)
    ]
    _unlabel_copies(blocks, labels, " " + "  ".join(words_of(wanted)) + " ", covered, starts)
    return labels


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + RUN]) for start in range(len(words) - RUN + 1)]


def _unlabel_copies(
    blocks: list[list[str]],
    labels: list[float],
    wanted: str,
    covered: list[bool],
    starts: list[int],
) -> None:
    """Of a text that the page has more often than it is wanted, keep those amid wanted text."""
    places = defaultdict(list)
    for index, words in enumerate(blocks):
        if labels[index] > 0.5:
            places[" " + "  ".join(words) + " "].append(index)

    def support(index: int) -> int:
        start, end = starts[index], starts[index + 1]
        return sum(covered[max(0, start - 15) : start]) + 2 * sum(covered[end : end + 30])

    for text, indexes in places.items():
        if len(indexes) > 1:
            for index in sorted(indexes, key=support, reverse=True)[max(1, wanted.count(text)) :]:
                labels[index] = 0.0
