"""How likely a link is to lead to a subject, by its text, its URL and the page that it is on."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from urllib.parse import unquote

from pagecrawl.coordinator.focus.anchors import Referrer
from pagecrawl.model.records import Target
from pagecrawl.words.languages import function_words, language_of, stems_of
from pagecrawl.words.tokens import fold, is_unspaced, tokens_of, unspaced_pairs, words_of

# What the subject's words are worth in a link's text, in its URL, and in the block around it.
IN_TEXT, IN_URL, AROUND = 1.0, 0.7, 0.6
ON_PAGE = 2.0  # for a page that is full of them; its links share this
HALF_FULL = 8  # mentions of each word, in a page of up to LONG_PAGE words
LONG_PAGE = 2000
SHORTEST_INSIDE = 5  # a stem this long counts inside another word too, as in "createtrigger"
# A page that lists the others is worth one request, whatever the subject.
LISTING = 0.5
_LISTINGS = re.compile(
    r"(?:general |a.z |site )?index|(?:table of )?contents|site ?map|glossary"
    r"|(?:stichwort|inhalts)verzeichnis|plan du site|sommaire|mapa del sitio"
    r"|[ií]ndice|索引|目[录錄次]",
    re.I,
)


class Subject:
    """Each page adds to the rank of the URLs that it links to."""

    def __init__(self, about: str) -> None:
        self._tokens = tuple(tokens_of(about))

    def after(self, page: Referrer, ranks: Mapping[str, float]) -> dict[str, float]:
        words = words_of(page.text)
        patterns = _patterns(self._tokens, language_of(page.lang, words))
        text = " ".join(words)
        counts = [len(pattern.findall(text)) for pattern in patterns]
        half = HALF_FULL * math.sqrt(max(1, len(words) / LONG_PAGE))
        share = lru_cache(None)(partial(_share, patterns))
        said: dict[str, float] = {}
        first = {}
        for url, label, around in page.anchors:
            said[url] = max(said.get(url, 0), IN_TEXT * share(label), AROUND * share(around))
            if url not in ranks and url not in first:
                first[url] = _of_url(patterns, url) + LISTING * bool(_LISTINGS.fullmatch(label))
        own = _mean_squared([count / (count + half) for count in counts])
        inherited = ON_PAGE * own / (len(said) or 1)
        return {url: first.get(url, ranks.get(url, 0)) + said[url] + inherited for url in said}

    def alone(self, target: Target) -> float:
        """A seed is as good as a link that names the subject."""
        patterns = _patterns(self._tokens, language_of(None, map(fold, self._tokens)))
        return _of_url(patterns, target.url) + IN_TEXT * (not target.depth)


def _of_url(patterns: Sequence[re.Pattern[str]], url: str) -> float:
    return IN_URL * _share(patterns, unquote(url.partition("//")[2]))


def _share(patterns: Sequence[re.Pattern[str]], text: str) -> float:
    words = " ".join(words_of(text))
    return _mean_squared([bool(pattern.search(words)) for pattern in patterns])


def _mean_squared(amounts: Sequence[float]) -> float:
    """Of one for each word of the subject: "text" alone says little of "full text search"."""
    return (sum(amounts) / (len(amounts) or 1)) ** 2


def _root_of(word: str, stem: str) -> str:
    """What they start with: a stem need not be a part of its word, as "queri" is not."""
    while not word.startswith(stem):
        stem = stem[:-1]
    return stem or word


@lru_cache(maxsize=64)
def _patterns(tokens: tuple[str, ...], language: str) -> list[re.Pattern[str]]:
    """One for each word of the subject, in any form, among folded words."""
    pairs = unspaced_pairs(list(map(fold, tokens)))
    spaced = [each for each in tokens if not (pairs and is_unspaced(each))]
    telling = [each for each in spaced if fold(each) not in function_words(language)]
    patterns = [re.escape(" ".join(pair)) for pair in pairs]
    for token in telling if telling or pairs else spaced:
        word = fold(token)
        root = _root_of(word, min(stems_of(token, language), key=lambda stem: (len(stem), stem)))
        is_long = len(root) >= SHORTEST_INSIDE
        patterns.append(re.escape(root) if is_long else rf"(?<!\S){re.escape(root)}\S{{0,3}}(?!\S)")
    return list(map(re.compile, dict.fromkeys(patterns)))
