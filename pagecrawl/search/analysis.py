"""All that the index keeps of one page. This part runs on the Pool."""

import hashlib
import json
from typing import NamedTuple

from pagecrawl.bodies import pack
from pagecrawl.content.text import Cleaner
from pagecrawl.derived.documents import unpack_lines
from pagecrawl.search.tokens import spaced, spaced_apart, words_and_landmarks, words_of


class Unindexed(NamedTuple):
    """A page, as the derived tables have it."""

    page: int
    document: int
    url: str
    title: str
    fingerprint: str
    lines: bytes  # packed


class Texts(NamedTuple):
    """A row of search_texts: what a hit shows."""

    title: str
    landmarks: str
    text: bytes  # packed


class Fields(NamedTuple):
    """A row of search_fields: what a query is compared with."""

    title_words: bytes
    heading_words: bytes
    text_words: bytes  # packed


class Analysis(NamedTuple):
    page: int
    document: int
    digest: bytes  # the same for equal pages
    length: int  # in words
    texts: Texts
    fields: Fields


def analyse(cleaner: Cleaner, page: Unindexed) -> Analysis:
    headings, text = cleaner.finish(page.url, unpack_lines(page.lines))
    text = " ".join(text.split())
    words, landmarks = words_and_landmarks(text)
    texts = Texts(page.title, json.dumps(landmarks, separators=(",", ":")), pack(text.encode()))
    fields = Fields(
        title_words=spaced(words_of(page.title)),
        heading_words=spaced_apart(spaced(words_of(heading)) for heading in headings),
        text_words=pack(spaced(words)),
    )
    # Pages with no text, such as those of a gallery, are equal only if their bodies are.
    content = f"{page.title}\n{text}" if text else page.fingerprint
    digest = hashlib.sha256(content.encode()).digest()[:16]
    return Analysis(page.page, page.document, digest, len(words), texts, fields)
