"""A page's impacts: about the score that each of its stems would give it as a query by itself."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, pairwise

from pagecrawl.search import ranking
from pagecrawl.search.ranking import WEIGHTS, bm25, by_links, relative, saturated
from pagecrawl.search.tables import Lengths, Words
from pagecrawl.words.languages import stems_of, stems_with_parts
from pagecrawl.words.tokens import GAP, fold, is_unspaced, unspaced_pairs, words_of

_MOST = sum(WEIGHTS[part] for part in ("bm25", "section", "title", "links", "position"))


class Stems(dict[str, list[str]]):
    """Those of each folded word of a language. Each is worked out when it is first asked for."""

    def __init__(self, language: str) -> None:
        super().__init__({GAP: []})
        self._language = language
        self._spellings: set[str] = set()

    def __missing__(self, word: str) -> list[str]:
        stems = self[word] = sorted(stems_of(word, self._language))
        return stems

    def add_spellings(self, tokens: Iterable[str]) -> None:
        """Accents and capitals can give a word further stems."""
        for token in set(tokens) - self._spellings:
            self._spellings.add(token)
            word = fold(token)
            self[word] = sorted(stems_with_parts(token, self._language).union(self[word]))


def impacts(words: Words, link_words: str, stems: Stems, lengths: Lengths) -> dict[str, int]:
    """Each from 1 to 254."""
    has_pairs = is_unspaced(words.text.vocabulary + words.title + link_words)

    def stems_in(words: list[str]) -> list[str]:
        pairs = map("".join, unspaced_pairs(words)) if has_pairs else ()
        return list(chain.from_iterable(map(stems.__getitem__, chain(words, pairs))))

    text = words.text.words()
    of_page: list[str] = []
    in_section: dict[str, float] = {}  # the most in any one
    for (start, end), heading_end in zip(pairwise(words.starts), words.heading_ends, strict=True):
        length = relative(end - start, lengths.section)
        heading = ranking.HEADING_BOOST * [GAP, *text[start:heading_end]]
        of_page += (of_section := stems_in(text[start:end] + heading))
        for stem, times in Counter(of_section).items():
            if times / length > in_section.get(stem, 0):
                in_section[stem] = times / length
    page_length = relative(len(text), lengths.page)
    # In the order in which they first occur.
    in_page = {stem: times / page_length for stem, times in Counter(of_page).items()}

    title = words_of(words.title)
    names: defaultdict[str, float] = defaultdict(float)
    for stem, times in Counter(stems_in(title)).items():
        in_page[stem] = in_page.get(stem, 0) + ranking.TITLE_BOOST * times
        in_section[stem] = in_section.get(stem, 0) + times
        names[stem] = WEIGHTS["title"] / math.sqrt(len(title))
    one_word_links = [each for each in link_words.split(f" {GAP} ") if each and " " not in each]
    whole = Counter(stems_in(one_word_links))
    for stem, times in Counter(stems_in(link_words.split())).items():
        in_page[stem] = in_page.get(stem, 0) + ranking.LINK_BOOST * times
        in_section[stem] = in_section.get(stem, 0) + 1
        names[stem] += WEIGHTS["links"] * by_links(whole.get(stem, 0), saturated(times, 2))

    by_page, by_section, by_position = WEIGHTS["bm25"], WEIGHTS["section"], WEIGHTS["position"]
    early, found = ranking.EARLY_WORDS, {}
    for place, (stem, frequency) in enumerate(in_page.items()):
        best = in_section[stem]
        score = by_page * bm25(frequency if frequency > best else best) + by_section * bm25(best)
        score += by_position * early / (early + place) + names.get(stem, 0)
        found[stem] = math.ceil(254 / _MOST * score)
    return found


def prior(rank: float) -> int:
    """The part that PageRank has in a score, from 1 to 254."""
    return math.ceil(254 * saturated(rank, 1))


def prior_weight(keywords: int) -> float:
    """Beside the impacts of a query's keywords, whose weights add up to 1."""
    return ranking.part_weights(keywords)["pagerank"] / _MOST
