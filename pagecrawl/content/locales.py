"""What a page's language and country say about its dates and money. The tables are CLDR's."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_territory_currencies

# Countries' domains that are sold to everyone.
_GENERIC_DOMAINS = frozenset({"ai", "cc", "co", "eu", "fm", "gg", "io", "ly", "me", "to", "tv"})
# Tried when the page's own language does not know a word: many pages declare none, or a wrong one.
_MAIN_LANGUAGES = "de fr es pt it nl pl ru uk tr id sv cs"


class Region(NamedTuple):
    language: str = ""
    country: str = ""

    @classmethod
    def of(cls, lang: str | None, url: str) -> "Region":
        """The domain's country goes first, since themes say en-US anywhere."""
        language, *rest = (lang or "").split("-")
        domain = (urlsplit(url).hostname or "").rpartition(".")[2]
        if len(domain) == 2 and domain.isalpha() and domain not in _GENERIC_DOMAINS:
            return cls(language, "GB" if domain == "uk" else domain.upper())
        return cls(language, next((each for each in rest if len(each) == 2), ""))

    def month(self, word: str) -> int | None:
        word = "sep" if word.casefold() == "sept" else word.casefold()
        languages = "en", f"{self.language}_{self.country}", self.language, *_MAIN_LANGUAGES.split()
        return next(filter(None, (_months(each).get(word) for each in languages)), None)

    def writes_day_first(self) -> bool | None:
        """None if it cannot be known, as for English in no named country."""
        if self.language in ("", "en"):
            return self.country not in ("US", "PH") if self.country else None
        if (locale := _locale(self.language)) is None:
            return None
        pattern = locale.date_formats["short"].pattern
        return bool(pattern.find("d") < pattern.find("M"))

    def currency(self) -> str | None:
        likely = get_global("likely_subtags").get(self.language, "").rpartition("_")[2]
        return next(iter(get_territory_currencies(self.country or likely)), None)


@lru_cache(maxsize=256)
def _locale(name: str) -> Locale | None:
    with suppress(ValueError, UnknownLocaleError):
        return Locale(*name.split("_"))
    return None


@lru_cache(maxsize=256)
def _months(language: str) -> dict[str, int]:
    if (locale := _locale(language)) is None:
        return {}
    return {
        # Catalan has "de març".
        re.split("[ ’]", name)[-1].casefold().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
    }
