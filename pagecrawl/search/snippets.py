"""The passage of a page that shows best why it was found."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from pagecrawl.search.query import Term
from pagecrawl.search.ranking import offsets
from pagecrawl.search.tokens import LANDMARK_EVERY, fold, spaced, tokens_from, word_count

WORDS = 32
WORDS_BEFORE = 8
REACH = 160  # bytes of spaced words after a match that its passage is likely to show
MAX_LENGTH = 400


class Snippet(NamedTuple):
    text: str
    highlights: tuple[tuple[int, int], ...]  # start and end offsets, in order and apart


def make_snippet(
    text: str, words: bytes, landmarks: Sequence[int], terms: Sequence[Term]
) -> Snippet:
    if not landmarks:
        return Snippet(text[:MAX_LENGTH], ())
    match = _best_match(words, [term.needle for term in terms])
    first = max(0, match - WORDS_BEFORE)
    landmark, skipped = divmod(first, LANDMARK_EVERY)
    tokens = list(islice(tokens_from(text, landmarks[landmark]), skipped, skipped + WORDS + 1))
    start = tokens[0].start() if first else 0
    end = tokens.pop().start() if len(tokens) > WORDS else len(text)
    # Words may be very long, or far apart.
    start = max(start, tokens[match - first].start() - MAX_LENGTH // 2)
    end = min(end, start + MAX_LENGTH)

    opening = "… " if start else ""
    passage = opening + text[start:end].rstrip()
    shift = len(opening) - start
    ranges = [
        (tokens[low].start() + shift, min(tokens[high].end() + shift, len(passage)))
        for low, high in _matches(spaced(fold(token[0]) for token in tokens), terms)
        if start <= tokens[low].start() < end
    ]
    return Snippet(passage + (" …" if end < len(text) else ""), _merged(ranges))


def _best_match(words: bytes, needles: list[bytes]) -> int:
    """The number, from 0, of the first match that most of the terms follow closely."""
    places = sorted(offset for needle in needles for offset in offsets(words, needle))
    best, most = 0, 0
    for place in places:
        near = sum(
            words.find(needle, place, place + REACH + len(needle)) >= 0 for needle in needles
        )
        if near > most:
            best, most = place, near
        if most == len(needles):
            break
    return word_count(words, 0, best)


def _matches(words: bytes, terms: Sequence[Term]) -> list[tuple[int, int]]:
    """The numbers of the first and the last word of each match."""
    return [
        (first := word_count(words, 0, offset), first + len(term.words) - 1)
        for term in terms
        for offset in offsets(words, term.needle)
    ]


def _merged(ranges: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return tuple(merged)
