"""The rows in which a page may say who wrote it and when, and the words that lead up to a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.facts.view import Row, View, is_within

ROWS_BESIDE, ROWS_ABOVE, ROWS_BELOW, ROWS_AT_END = 5, 12, 25, 30
MAX_BYLINE_LENGTH = 200
MAX_LABEL_LENGTH = 30
MIN_PARAGRAPHS = 3

_BY = (
    r"(?:(?:written|posted|published|words|story|text|article|geschrieben|verfasst|écrit|publié"
    r"|rédigé|escrito|publicado|scritto|geschreven) )?(?:by|von|par|por|di|door|av|af|przez|oleh)"
    r"(?: ?: ?| |$)|(?:authors?|autor(?:in|a|e|en)?|auteure?|автор|yazar|penulis|text)(?: ?: ?|$)"
    r"|(?:作者|记者|記者|著者|撰文|文) ?[:：/／] ?|بقلم:? "
)
LEADING_BY = re.compile(rf"\W*(?:{_BY})", re.I)
INNER_BY = re.compile(
    rf"(?:^\W*|[\d|·•/–—,日-] ?|\b(?:\d*[ap]m|ago|uhr) |\bwas (?=written))(?:{_BY})", re.I
)


class Byline(NamedTuple):
    row: Row
    label: str  # the row before, if it is short: "Written by"
    place: int  # from 0 below the headline; negative above it
    is_near: bool


def bylines_of(view: View) -> Iterator[Byline]:
    """The short rows around the headline and around the end of the text, likeliest first."""
    below, above = view.below, view.above[:ROWS_ABOVE]
    # The first paragraph may be a summary above the byline.
    near = max(ROWS_BESIDE, min([ROWS_BELOW, *view.paragraphs[1:2]]))
    end = max(view.paragraphs, default=0)
    rows = dict(enumerate(below)) | {~number: row for number, row in enumerate(above)}
    far = (n for n in range(near, len(below)) if n < ROWS_BELOW or abs(n - end) < ROWS_AT_END)
    first = range(min(near, len(below)))
    for place in (*first[:ROWS_BESIDE], *range(-1, ~len(above), -1), *first[ROWS_BESIDE:], *far):
        row = rows[place]
        if len(row.text) <= MAX_BYLINE_LENGTH:
            label = rows[place - 1].text if place and place - 1 in rows else ""
            if len(label) >= MAX_LABEL_LENGTH or any(map(str.isdigit, label)):
                label = ""
            is_beside = -ROWS_BESIDE <= place < 0 and view.is_beside_headline(row.element)
            yield Byline(row, label, place, is_beside or 0 <= place < near)


def is_another_pages(view: View, byline: Byline, element: HtmlElement) -> bool:
    """Between a headline and its text, what looks like a teaser is an author's picture and link."""
    paragraphs = view.paragraphs
    if len(paragraphs) >= MIN_PARAGRAPHS and 0 <= byline.place < min(ROWS_BESIDE, paragraphs[1]):
        return False
    runs = byline.row.runs
    is_listed = any(len(text.split()) > 5 and is_within(each, "a") for text, each in runs)
    return is_listed or view.is_teaser(element)
