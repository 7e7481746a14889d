"""A page's words, in a form in which any of them is found without reading the others."""

import sys
from collections.abc import Callable, Container, Sequence
from itertools import compress, count, repeat
from typing import NamedTuple, Self

from pagecrawl.words.tokens import GAP

# Words in a row: for each, the forms that it may take.
Pattern = tuple[frozenset[str], ...]

_FIRST_CODE = ord("#")  # JSON would escape most of those before it


class Text(NamedTuple):
    """Each different word once, and the text with one character in the place of each word."""

    vocabulary: str
    codes: str

    @classmethod
    def of(cls, tokens: Sequence[str], fold: Callable[[str], str] = str) -> Self:
        """Words past the first 1.1 million different ones have no character left, and are gaps."""
        distinct = list(dict.fromkeys(tokens))
        words = list(map(fold, distinct))
        characters = map(chr, range(_FIRST_CODE, sys.maxunicode + 1))
        codes = dict(zip(dict.fromkeys([GAP, *words]), characters, strict=False))
        by_token = dict(zip(distinct, map(codes.get, words, repeat(codes[GAP])), strict=True))
        return cls(" ".join(codes), "".join(map(by_token.__getitem__, tokens)))

    def words(self) -> list[str]:
        by_code = [GAP] * _FIRST_CODE + self.vocabulary.split()
        return list(map(by_code.__getitem__, map(ord, self.codes)))


class Positions:
    """Where the `wanted` words stand in a text."""

    def __init__(self, text: Text, wanted: Container[str]) -> None:
        self._text = text.codes
        words = text.vocabulary.split()
        found = compress(count(), map(wanted.__contains__, words))
        self._codes = {words[number]: chr(_FIRST_CODE + number) for number in found}

    def of(self, pattern: Pattern) -> list[int]:
        """The number, from 0, of the first word of each match."""
        if not self._codes:
            return []
        text, places = self._text, []
        for form in self._codes.keys() & pattern[0]:
            code, place = self._codes[form], -1
            while (place := text.find(code, place + 1)) >= 0:
                places.append(place)
        for step, forms in enumerate(pattern[1:], 1) if places else ():
            codes = {self._codes[form] for form in self._codes.keys() & forms}
            places = [place for place in places if text[place + step : place + step + 1] in codes]
        return sorted(places)
