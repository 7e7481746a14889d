"""A page's impacts: about the score that each of its stems would give it as a query by itself."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

from pagecrawl.search import ranking
from pagecrawl.search.ranking import WEIGHTS, bm25, by_links, relative, saturated
from pagecrawl.search.tables import Lengths, Words
from pagecrawl.words.tokens import GAP, is_unspaced, unspaced_pairs, words_of

_MOST = sum(WEIGHTS[part] for part in ("bm25", "section", "title", "links", "position"))


def impacts(
    words: Words, link_words: str, stems_of: Callable[[str], set[str]], lengths: Lengths
) -> dict[str, int]:
    """Each from 1 to 254."""
    has_pairs = is_unspaced(words.text.vocabulary + words.title + link_words)

    def count(words: list[str]) -> dict[str, int]:
        counts = Counter(words)
        if has_pairs:
            counts.update(map("".join, unspaced_pairs(words)))
        stems: dict[str, int] = {}
        for word, times in counts.items():
            for stem in stems_of(word):
                stems[stem] = stems.get(stem, 0) + times
        return stems

    text = words.text.words()
    in_page: dict[str, float] = {}  # in the order in which they first occur
    in_section: dict[str, float] = {}  # the most in any one
    page_length = relative(len(text), lengths.page)
    for (start, end), heading_end in zip(pairwise(words.starts), words.heading_ends, strict=True):
        length = relative(end - start, lengths.section)
        heading = ranking.HEADING_BOOST * [GAP, *text[start:heading_end]]
        for stem, times in count(text[start:end] + heading).items():
            in_page[stem] = in_page.get(stem, 0) + times / page_length
            if times / length > in_section.get(stem, 0):
                in_section[stem] = times / length

    title = words_of(words.title)
    names: defaultdict[str, float] = defaultdict(float)
    for stem, times in count(title).items():
        in_page[stem] = in_page.get(stem, 0) + ranking.TITLE_BOOST * times
        in_section[stem] = in_section.get(stem, 0) + times
        names[stem] = WEIGHTS["title"] / math.sqrt(len(title))
    whole = count([each for each in link_words.split(f" {GAP} ") if each and " " not in each])
    for stem, times in count(link_words.split()).items():
        in_page[stem] = in_page.get(stem, 0) + ranking.LINK_BOOST * times
        in_section[stem] = in_section.get(stem, 0) + 1
        names[stem] += WEIGHTS["links"] * by_links(whole.get(stem, 0), saturated(times, 2))

    of_page, of_section, of_position = WEIGHTS["bm25"], WEIGHTS["section"], WEIGHTS["position"]
    early = ranking.EARLY_WORDS
    return {
        stem: math.ceil(
            254
            / _MOST
            * (
                of_page * bm25(max(frequency, in_section[stem]))
                + of_section * bm25(in_section[stem])
                + of_position * early / (early + place)
                + names.get(stem, 0)
            )
        )
        for place, (stem, frequency) in enumerate(in_page.items())
    }


def prior(rank: float) -> int:
    """The part that PageRank has in a score, from 1 to 254."""
    return math.ceil(254 * saturated(rank, 1))


def prior_weight(keywords: int) -> float:
    """Beside the impacts of a query's keywords, whose weights add up to 1."""
    return ranking.part_weights(keywords)["pagerank"] / _MOST
