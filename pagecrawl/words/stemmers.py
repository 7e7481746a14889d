"""Snowball's stemmers: in C, or in Python where PyStemmer has no build yet."""

import sys
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import version

import snowballstemmer

STEMMER_VERSION = version("PyStemmer" if sys.version_info < (3, 15) else "snowballstemmer")
_CODES_AND_NAMES = """
    ar arabic  ca catalan  cs czech  da danish  de german  el greek  en english  eo esperanto
    es spanish  et estonian  eu basque  fa persian  fi finnish  fr french  ga irish  hi hindi
    hu hungarian  hy armenian  id indonesian  it italian  lt lithuanian  ne nepali  nl dutch
    no norwegian  pl polish  pt portuguese  ro romanian  ru russian  sr serbian  st sesotho
    sv swedish  ta tamil  tr turkish  yi yiddish
""".split()  # noqa: SIM905
_NAMES = dict(zip(_CODES_AND_NAMES[::2], _CODES_AND_NAMES[1::2], strict=True))


@lru_cache(maxsize=256)
def stemmer_for(language: str) -> Callable[[str], str] | None:
    try:
        stem: Callable[[str], str] = snowballstemmer.stemmer(_NAMES[language]).stemWord
    except KeyError:  # also where this version of Snowball lacks the language
        return None
    return stem
