"""What a word is, in a page and in a query alike."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, islice

# Stands between words that no phrase may join, such as those of two different links.
GAP = "_"
LANDMARK_EVERY = 50

# These scripts do not set each word apart, so a character is a token and a word is a phrase.
_UNSPACED = (
    "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eb0\u0eb2\u0eb3\u0ec0-\u0ec6"  # Thai, Lao
    "\u1000-\u102a\u1780-\u17b3"  # Burmese, Khmer
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9d"  # kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\uac00-\ud7a3"  # Hangul
)
PAUSES = "、。，；：！？"
# Combining marks, soft hyphens and joiners belong to their word, but \w leaves them out.
_MARKS = "\u00ad\u200c\u200d\u2060\uff9e\uff9f" + "".join(
    each for each in map(chr, range(0x300, 0x3100)) if unicodedata.category(each)[0] == "M"
)
_LETTER = f"[^\\W_{_UNSPACED}]"
_TOKEN = re.compile(
    r"([a-zA-Z](?:\+\+|#(?!\w))"  # C++ and C# are not C
    r"|[a-zA-Z0-9]++(?![^\x00-\x7f])"  # a quicker way to what the next line finds
    f"|{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*"
    f"|[{_UNSPACED}][{_MARKS}]*"
    r"|\+\+|[$£¥\u20a0-\u20c0]"
    f"|[{PAUSES}](?=[{_UNSPACED}]))"
)
# Latin, Greek and Cyrillic accents (but й is a letter), and Hebrew and Arabic vowel points.
_ACCENT = re.compile(
    "(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u00ad\u200c\u200d\u2060]"
)
_NOT_OF_A_WORD = re.compile(f"[^\\w{_MARKS}]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)


@lru_cache(maxsize=2**16)
def fold(token: str) -> str:
    """A token without its case and accents."""
    if token.isascii():
        return token.lower()
    if unicodedata.category(token[0]) == "Sc":
        return token
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", token).casefold())
    composed = unicodedata.normalize("NFC", bare.translate(_PLAIN_LETTERS))
    return _NOT_OF_A_WORD.sub("", composed) or GAP


def words_of(text: str) -> list[str]:
    return list(map(fold, _TOKEN.findall(text)))


def tokens_from(text: str, offset: int) -> Iterator[re.Match[str]]:
    return _TOKEN.finditer(text, offset)


def words_and_landmarks(text: str) -> tuple[list[str], list[int]]:
    """Also the offset of every LANDMARK_EVERY-th word, from which a snippet finds its place."""
    parts = _TOKEN.split(text)  # a gap, a token, a gap, and so on
    ends = accumulate(map(len, parts[:-1]))
    return list(map(fold, parts[1::2])), list(islice(ends, 0, None, 2 * LANDMARK_EVERY))


def spaced(words: Iterable[str]) -> bytes:
    """Each word between two spaces of its own, so that bytes.count and find see whole words."""
    joined = "  ".join(words)
    return f" {joined} ".encode() if joined else b""


def spaced_apart(texts: Iterable[bytes]) -> bytes:
    """Spaced texts as one, with a gap before and after each."""
    gap = spaced([GAP])
    return gap + b"".join(text + gap for text in texts)


def word_count(words: bytes, start: int = 0, end: int | None = None) -> int:
    """How many words there are in spaced words, or between two offsets of them."""
    return words.count(b" ", start, end) // 2
