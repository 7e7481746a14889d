"""All that the index keeps of one page. This part runs on the Pool."""

import hashlib
import json
from typing import NamedTuple

from pagecrawl.bodies import pack
from pagecrawl.content.page import Page
from pagecrawl.content.references import find_references
from pagecrawl.content.text import Cleaner
from pagecrawl.search.tokens import spaced, spaced_apart, words_and_landmarks, words_of
from pagecrawl.urls import is_web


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
    url: str
    links: list[tuple[str, str]]  # a target and the link's text
    digest: bytes | None = None  # the same for equal pages; None for a noindex page
    length: int = 0  # in words
    texts: Texts | None = None
    fields: Fields | None = None


def analyse(cleaner: Cleaner, page: Page) -> Analysis:
    links = _links(page)
    if page.noindex:
        return Analysis(page.url, links)
    read = cleaner.read(page)
    text = " ".join(read.text.split())
    words, landmarks = words_and_landmarks(text)
    texts = Texts(read.title, json.dumps(landmarks, separators=(",", ":")), pack(text.encode()))
    fields = Fields(
        title_words=spaced(words_of(read.title)),
        heading_words=spaced_apart(spaced(words_of(heading)) for heading in read.headings),
        text_words=pack(spaced(words)),
    )
    # Pages with no text, such as those of a gallery, are equal only if their bodies are.
    content = f"{read.title}\n{text}".encode() if text else page.body
    digest = hashlib.sha256(content).digest()[:16]
    return Analysis(page.url, links, digest, len(words), texts, fields)


def _links(page: Page) -> list[tuple[str, str]]:
    return sorted(
        {
            (link.url, link.text)
            for link in find_references(page.tree, page.url, page.encoding)
            if link.navigates and not link.nofollow
            if link.url and link.url != page.url and is_web(link.url)
        }
    )
