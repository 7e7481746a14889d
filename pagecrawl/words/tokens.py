"""What a word is, in a page and in a query alike."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

# Stands between words that no phrase may join, such as those of two different links.
GAP = "_"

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
_LETTER = f"[^\\W_\u02bb\u02bc{_UNSPACED}]"  # those two are typed as apostrophes
_TOKEN = re.compile(
    r"(?=\S)"  # spares a space the trial of each branch
    r"([a-zA-Z](?:\+\+|#(?!\w))"  # C++ and C# are not C
    r"|[a-zA-Z0-9]++(?![^\x00-\x7f])"  # a quicker way to what the next line finds
    f"|{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*"
    f"|[{_UNSPACED}][{_MARKS}]*"
    r"|\+\+|[$£¥\u20a0-\u20c0]"
    f"|[{PAUSES}](?=[{_UNSPACED}]))"
)
_UNSPACED_TOKEN = re.compile(f"[{_UNSPACED}]")
# Latin, Greek and Cyrillic accents (but й is a letter), Hebrew and Arabic vowel points, the nukta.
_ACCENT = re.compile(
    "(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u093c"
    "\u00ad\u200c\u200d\u2060]"
)
_NOT_OF_A_WORD = re.compile(f"[^\\w{_MARKS}]")
# Letters that people type for one another.
_PLAIN_LETTERS: dict[int, int | str] = {
    **str.maketrans("øłđðħ\u0131ґ", "olddhiг"),
    **str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"}),
    **str.maketrans("\u06cc\u0649\u06d2", "\u064a" * 3),  # yeh
    **str.maketrans("\u06a9\u06aa\u0671", "\u0643\u0643\u0627"),  # kaf, alef
    **str.maketrans("\u0629\u06be\u06c1\u06c3\u06d5", "\u0647" * 5),  # heh
    **str.maketrans("ךםןףץ", "כמנפצ"),
    **str.maketrans("\u0901", "\u0902"),  # Devanagari's nasal signs
    **{katakana: katakana - 0x60 for katakana in range(0x30A1, 0x30F7)},
    **{code: str(int(chr(code))) for code in range(0x660, 0x1A00) if chr(code).isdecimal()},
}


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


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def words_of(text: str) -> list[str]:
    return list(map(fold, tokens_of(text)))


def tokens_from(text: str, offset: int) -> Iterator[re.Match[str]]:
    return _TOKEN.finditer(text, offset)


def is_unspaced(text: str) -> bool:
    """Whether any of it is in a script that does not set words apart."""
    return bool(_UNSPACED_TOKEN.search(text))


def is_ideograph(token: str) -> bool:
    return unicodedata.name(token[0], "").startswith("CJK")


def unspaced_pairs(words: Sequence[str]) -> list[tuple[str, str]]:
    """Each two characters in a row: in such a script, the best stand-in for its words."""
    singles = set(filter(is_unspaced, set(words)))
    return list(filter(singles.issuperset, pairwise(words))) if singles else []


def camel_parts(token: str) -> list[str]:
    """HTTPServerError as HTTP, Server and Error. Any other word has no parts."""
    if token[1:].islower() or token.isupper():
        return []
    shape = "".join("A" if each.isupper() else "a" for each in token)
    starts = [match.start() for match in re.finditer("(?<=a)A|(?<=AA)A(?=aa)", shape)]
    return [token[start:end] for start, end in pairwise([0, *starts, None])] if starts else []
