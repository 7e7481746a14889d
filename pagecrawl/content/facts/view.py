"""What a reader sees around a page's headline, less menus, comments and other pages' teasers.

The main text would not do: bylines and prices are just what it often leaves out.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.blocks import BLOCK_TAGS, HEADINGS
from pagecrawl.content.facts.teasers import is_teaser

MAX_ROWS = 600  # after the headline
MIN_PARAGRAPH_LENGTH = 140
MAX_TEASER_DEPTH = 8

_UNSEEN_TAGS = frozenset(
    {"aside", "dialog", "figcaption", "iframe", "math", "nav", "noscript", "pre", "script"}
    | {"select", "style", "svg", "template", "textarea", "code", "blockquote", "title"}
)
_ROW_TAGS = BLOCK_TAGS | {"br"}
_ELSEWHERE = re.compile(
    r"(?<![a-z])(?<!has.)(?<!with.)(?<!no.)(?<!content.)(?:comments?(?:list)?|kommentare?|replies"
    r"|related|recommend\w*|similar|up.?sells?|cross.?sells?|recent(?:ly)?|popular|trending"
    r"|sidebar|(?:site|page|global).footer|colophon|navbar|menu|breadcrumbs?|cookies?|newsletter"
    r"|modal|popup|drawer|mini.?cart|announcement|testimonials?|masthead|top.?bar|clock"
    r"|(?:wp|image|photo|media).?(?:caption|credit)|(?:current|todays?).?date)(?![a-z])"
)
_OF_ENTRY = re.compile("entry|post|article|story")
_HIDDEN_STYLE = re.compile(r"display: ?none|visibility: ?hidden")
_AFTERMATH = re.compile(
    r"(?:\d+ )?(?:comments?|responses?|replies|kommentare?|commentaires?|comentarios?|commenti"
    r"|reacties|komentarze|комментари\w+|评论|コメント)\W*(?:$|\d|to |on |zu )"
    r"|leave a (?:reply|comment)"
    r"|related\b.{0,12}$|you (?:may|might) also|customers (?:also|who)|similar (?:products|items)"
    r"|ähnliche |das könnte|kunden kauften|(?:articles|produits) similaires|vous aimerez"
    r"|\w+ relacionad[oa]s|\w+ correlati|похожие |相关|関連",
    re.I,
)
_NAME_ATTRIBUTES = frozenset({"class", "id", "itemprop", "rel", "data-testid", "data-test"})
_WIDE = re.compile(r"[\u2e80-\ud7af]")
_CAMEL_CASE = re.compile("(?<=[a-z])(?=[A-Z])")


class Run(NamedTuple):
    text: str
    element: HtmlElement  # the innermost around it


class Row(NamedTuple):
    """A line on the screen."""

    text: str
    runs: list[Run]

    @property
    def element(self) -> HtmlElement:
        return self.runs[0].element

    def linked_text(self) -> str:
        return " ".join(text.strip() for text, element in self.runs if is_within(element, "a"))

    def element_at(self, offset: int) -> HtmlElement:
        """The one around this character of `text`."""
        left = len(self.text[:offset].replace(" ", ""))
        for text, element in self.runs:
            if (left := left - len("".join(text.split()))) < 0:
                return element
        return self.element


class View:
    def __init__(self, tree: HtmlElement, headline: HtmlElement | None, url: str) -> None:
        self.tree = tree
        self.headline = headline
        self._url = url
        found = (tree.find(path) for path in (".//main", ".//article", "body"))
        self._anchor = next(each for each in chain([headline], found) if each is not None)
        self._spine = {self._anchor, *self._anchor.iterancestors()}
        self._teasers: dict[HtmlElement, bool] = {}

    @property
    def above(self) -> list[Row]:
        """The rows before the headline, nearest first."""
        return self._rows[0]

    @property
    def below(self) -> list[Row]:
        """The rows after it, up to the comments or suggestions."""
        return self._rows[1]

    @cached_property
    def paragraphs(self) -> list[int]:
        """The places in `below` of the page's own running text."""
        return [
            number
            for number, row in enumerate(self.below)
            if width(row.text) >= MIN_PARAGRAPH_LENGTH and not self.is_teaser(row.element)
        ]

    def is_in_later_section(self, element: HtmlElement) -> bool:
        """Whether it is in a box with a heading of its own, apart from where the text begins."""
        boxes = list(self.boxes_around(element))
        if not boxes or next(boxes[-1].iter(*HEADINGS), None) is None:
            return False
        starts = (self.below[number].element for number in self.paragraphs[:1])
        return all(boxes[-1] not in self.boxes_around(start) for start in starts)

    def opens_with_other_pages(self) -> bool:
        """As a blog's front page does: before any text come headings that link within the site."""
        here = urlsplit(self._url).netloc
        places = [
            number
            for number, row in enumerate(self.below)
            if is_within(link := row.element, "h1", "h2", "h3")
            and (href := link.get("href", "#")).partition("#")[0]
            and (here in href or "//" not in href)
            and not self._url.endswith(href.partition("#")[0])
            and any(
                box.tag == "article" or "post" in names_of(box) for box in self.boxes_around(link)
            )
        ]
        return len(places) > 1 and places[0] < min(self.paragraphs, default=0)

    def is_beside_headline(self, element: HtmlElement) -> bool:
        """Whether a box nearer to the headline than the page's own layout holds both."""
        shared = next(
            box for box in chain([element], element.iterancestors()) if box in self._spine
        )
        is_close = shared in islice(self._anchor.iterancestors(), 4) and shared.tag != "body"
        return is_close or is_within(shared, "article", "main")

    def is_teaser(self, element: HtmlElement) -> bool:
        """Whether it is in a box that stands for another page."""
        for box in islice(self.boxes_around(element), MAX_TEASER_DEPTH):
            if box not in self._teasers:
                self._teasers[box] = is_teaser(box, self._url)
            if self._teasers[box]:
                return True
        return False

    def boxes_around(self, element: HtmlElement) -> Iterator[HtmlElement]:
        """It and its ancestors, but for those that also hold the headline."""
        for box in chain([element], element.iterancestors()):
            if box in self._spine:
                return
            yield box

    def names_around(self, element: HtmlElement, depth: int) -> str:
        return " ".join(map(names_of, islice(self.boxes_around(element), depth)))

    @cached_property
    def _rows(self) -> tuple[list[Row], list[Row]]:
        above: list[Row] = []
        below: list[Row] = []
        rows, runs = above, list[Run]()
        walk = etree.iterwalk(self.tree, events=("start", "end", "comment"))
        for event, element in walk:
            tag, is_anchor = element.tag, element is self._anchor
            if runs and (tag in _ROW_TAGS or is_anchor):
                if text := " ".join("".join([run.text for run in runs]).split()):
                    if rows is below and (len(rows) == MAX_ROWS or _ends_page(tag, text, rows)):
                        break
                    rows.append(Row(text, runs))
                runs = []
            if event == "start":
                if is_anchor:
                    rows = below
                if element is self.headline or self._is_elsewhere(element, rows is above):
                    walk.skip_subtree()
                elif tag == "time" and not len(element) and not (element.text or "").strip():
                    runs.append(Run(element.get("datetime", "") + " ", element))  # for a script
                elif (own := element.text) and (runs or not own.isspace()):
                    runs.append(Run(own, element))
            elif (tail := element.tail) and (runs or not tail.isspace()):
                runs.append(Run(tail, element.getparent()))  # type: ignore[arg-type]
        return above[::-1], below

    def _is_elsewhere(self, element: HtmlElement, is_above: bool) -> bool:
        tag = element.tag
        if element in self._spine:
            return False
        if tag in _UNSEEN_TAGS:
            return tag != "aside" or not is_within(element, "article")
        if tag == "footer" or (tag == "header" and is_above):
            return not (
                is_within(element, "article", "main") or _OF_ENTRY.search(names_of(element))
            )
        for name, value in element.items():
            if name == "class" or name == "id":
                if _names_elsewhere(value):
                    return True
            elif name == "hidden" or (name == "style" and _HIDDEN_STYLE.search(value)):
                return True
        return False


def names_of(element: HtmlElement) -> str:
    """What the markup calls it, in lower case."""
    return " ".join(
        [_spelled(value) for name, value in element.items() if name in _NAME_ATTRIBUTES]
    )


def is_within(element: HtmlElement, *tags: str) -> bool:
    return element.tag in tags or next(element.iterancestors(*tags), None) is not None


def width(text: str) -> int:
    """A length by which a Chinese sentence is about as long as its translation."""
    return len(text.encode(errors="replace")) if _WIDE.search(text, 0, 40) else len(text)


@lru_cache(maxsize=8192)
def _spelled(names: str) -> str:
    return _CAMEL_CASE.sub("-", names[:300]).lower()


@lru_cache(maxsize=8192)
def _names_elsewhere(names: str) -> bool:
    spelled = _spelled(names)
    return spelled == "footer" or _ELSEWHERE.search(spelled) is not None


def _ends_page(tag: object, text: str, rows: list[Row]) -> bool:
    return tag in HEADINGS and bool(rows) and _AFTERMATH.match(text) is not None
