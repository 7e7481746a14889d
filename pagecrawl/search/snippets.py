"""The passage of a page that shows best why it was found."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from pagecrawl.words.tokens import tokens_from

WORDS = 32
WORDS_BEFORE = 8
MAX_LENGTH = 400

Highlights = tuple[tuple[int, int], ...]  # start and end offsets, in order and apart


class Match(NamedTuple):
    """Words of a page's text, by their numbers from 0, that match a term or a keyword."""

    first: int
    last: int
    weight: float
    what: int  # the same for matches of the same thing


def make_snippet(
    text: str, matches: Sequence[Match], section: range, offset: int
) -> tuple[str, Highlights]:
    """`matches` are in order. `section` has the numbers of the words that start at `offset`."""
    if not section:
        return text[:MAX_LENGTH], ()
    match = _best_place([each for each in matches if each.first in section]) or section.start
    first = max(section.start, match - WORDS_BEFORE)
    words = min(WORDS, section.stop - first)
    tokens = list(islice(islice(tokens_from(text, offset), first - section.start, None), words + 1))
    start = tokens[0].start() if first else 0
    end = tokens.pop().start() if len(tokens) > words else len(text)
    # Words may be very long, or far apart.
    start = max(start, tokens[match - first].start() - MAX_LENGTH // 2)
    end = min(end, start + MAX_LENGTH)

    opening = "… " if start else ""
    passage = opening + text[start:end].rstrip()
    shift = len(opening) - start
    ranges = [
        (low + shift, min(tokens[min(each.last - first, words - 1)].end() + shift, len(passage)))
        for each in matches
        if 0 <= each.first - first < words
        and start <= (low := tokens[each.first - first].start()) < end
    ]
    return passage + (" …" if end < len(text) else ""), _merged(ranges)


def _best_place(matches: list[Match]) -> int | None:
    """Of the first match that most of the query follows closely."""
    places = [match.first for match in matches]

    def weight(index: int) -> float:
        near = matches[index : bisect_left(places, places[index] + WORDS - WORDS_BEFORE)]
        return sum(weight for _, weight in sorted({(each.what, each.weight) for each in near}))

    return places[max(range(len(places)), key=weight)] if places else None


def _merged(ranges: list[tuple[int, int]]) -> Highlights:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return tuple(merged)
