"""All that the index keeps of one page. This part runs on the Pool."""

from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from pagecrawl.content.lines import text_digest
from pagecrawl.content.text import Cleaner
from pagecrawl.derived.documents import unpack_lines
from pagecrawl.search.places import Text
from pagecrawl.search.tables import Shown, Words, packed
from pagecrawl.words.languages import language_of
from pagecrawl.words.tokens import (
    LANDMARK_EVERY,
    camel_parts,
    fold,
    tokens_and_offsets,
    tokens_of,
)

MAX_HEADING_LENGTH = 200


class Unindexed(NamedTuple):
    """A page, as the derived tables have it."""

    page: int
    document: int
    url: str
    title: str
    lang: str | None
    fingerprint: str
    lines: bytes  # packed


class Analysis(NamedTuple):
    page: int
    document: int
    digest: bytes  # the same for equal pages
    language: str
    length: int  # in words
    sections: int
    shown: bytes  # packed
    words: bytes  # packed


def analyse(cleaner: Cleaner, page: Unindexed) -> Analysis:
    lines = cleaner.kept_lines(page.url, unpack_lines(page.lines))
    texts = [line.on_one_line() for line in lines]
    text = " ".join(texts)
    tokens, offsets = tokens_and_offsets(text)
    sections = {0: (0, "", "")}  # by its first word's place, so that one without words gives way
    line_offsets = accumulate((len(each) + 1 for each in texts), initial=0)
    for line, heading, offset in zip(lines, texts, line_offsets, strict=False):
        if line.heading or line.anchor:
            start, end = bisect_left(offsets, offset), bisect_left(offsets, offset + len(heading))
            sections[start] = end, heading[:MAX_HEADING_LENGTH], line.anchor

    distinct = {*tokens_of(page.title), *tokens}
    spellings = filter(_is_irregular, distinct)
    words = Words(
        title=page.title,
        text=Text.of(tokens, fold),
        starts=[*sections, len(tokens)],
        heading_ends=[end for end, _, _ in sections.values()],
        spellings=" ".join(sorted(spellings)),
    )
    headings = [(heading, anchor) for _, heading, anchor in sections.values()]
    shown = Shown(text, offsets[::LANDMARK_EVERY], headings)
    # Pages with no text, such as those of a gallery, are equal only if their bodies are.
    digest = text_digest(lines)
    return Analysis(
        page.page,
        page.document,
        digest + page.title.encode() if digest else page.fingerprint.encode(),
        language_of(page.lang, map(fold, distinct)),
        len(tokens),
        len(sections),
        packed(shown),
        packed(words),
    )


@lru_cache(maxsize=2**16)
def _is_irregular(token: str) -> bool:
    return fold(token) != token.lower() or bool(camel_parts(token))
