"""Fields pulled out of pages with CSS or XPath."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.blocks import whole_text
from pagecrawl.content.page import Page
from pagecrawl.content.selectors import checked_xpath, compiled, css_to_xpath
from pagecrawl.content.tree import base_url
from pagecrawl.errors import UsageError
from pagecrawl.export.rows import Row
from pagecrawl.export.selection import Selection
from pagecrawl.records import HTML_TYPES
from pagecrawl.urls import resolve

_FIELD = re.compile(r"(?P<name>\w[\w .-]*)(?P<is_list>\[\])?=\s*(?P<selector>\S.*)", re.S)
_ATTRIBUTE = re.compile(r"(.*)@([\w:.-]+)\s*", re.S)
_XPATH_STARTS = ("//", "./")
_URL_ATTRIBUTES = frozenset(
    {"action", "cite", "data", "data-href", "data-src", "formaction", "href", "poster", "src"}
)


class Field(NamedTuple):
    name: str
    selector: str  # as the user wrote it
    xpath: str
    attribute: str | None  # to take from each element that `xpath` finds
    is_list: bool


def parse_field(text: str) -> Field:
    """NAME=CSS, NAME=CSS@ATTRIBUTE or NAME=xpath:EXPRESSION; NAME[] asks for every match."""
    match = _FIELD.fullmatch(text)
    if match is None:
        raise UsageError(f"{text!r} is not a field: write NAME=SELECTOR, such as title=h1")
    name, selector = match["name"].strip(), match["selector"]
    try:
        return Field(name, selector, *_translate(selector), bool(match["is_list"]))
    except UsageError as error:
        raise UsageError(f"field {name}: {error}") from None


def _translate(selector: str) -> tuple[str, str | None]:
    if not selector.startswith(("xpath:", *_XPATH_STARTS)) and (
        match := _ATTRIBUTE.fullmatch(selector)
    ):
        return css_to_xpath(match[1]) if match[1].strip() else ".", match[2].lower()
    return _as_xpath(selector), None


def _as_xpath(selector: str) -> str:
    if selector.startswith("xpath:"):
        return checked_xpath(selector.removeprefix("xpath:"))
    if selector.startswith(_XPATH_STARTS):
        raise UsageError(f"{selector!r} is not a CSS selector: for XPath, write xpath:{selector}")
    return css_to_xpath(selector)


class Extraction:
    """A row for each HTML page, or for each element in it that `each` matches."""

    def __init__(self, fields: Sequence[str], each: str | None = None) -> None:
        self._fields = [parse_field(text) for text in fields]
        self._each = each
        self._each_xpath = None if each is None else _as_xpath(each)
        names = [field.name for field in self._fields]
        self.columns = ["page_url" if "url" in names else "url", *names]
        for name in names:
            if self.columns.count(name) > 1:
                raise UsageError(f"two columns are called {name}")
        self._matched: set[str] = set()

    def rows(self, selection: Selection) -> Iterator[Row]:
        visits = (
            visit
            for visit in selection.visits()
            if visit.response and visit.response.content_type in HTML_TYPES
        )
        read = partial(_read_page, self._fields, self._each_xpath)
        for rows in selection.map(read, "extract", visits):
            for values in rows:
                row = dict(zip(self.columns, values, strict=True))
                self._matched.update(name for name in row if row[name] not in (None, []))
                yield row

    def unmatched(self) -> list[str]:
        """The selectors that have found nothing on any page so far."""
        if self._each and not self._matched:
            return [f"--each {self._each}"]
        return [f"{f.name}={f.selector}" for f in self._fields if f.name not in self._matched]


def _read_page(fields: Sequence[Field], each: str | None, page: Page) -> list[list[object]]:
    items = [page.tree] if each is None else _evaluate(each, page.tree)
    base = base_url(page.tree, page.url)
    return [
        [page.url, *(_read_field(field, item, base, page.encoding) for field in fields)]
        for item in items
        if isinstance(item, HtmlElement)
    ]


def _read_field(field: Field, item: HtmlElement, base: str, encoding: str) -> object:
    values = (
        _value(match, field.attribute, base, encoding) for match in _evaluate(field.xpath, item)
    )
    found = (value for value in values if value is not None)
    return list(found) if field.is_list else next(found, None)


def _evaluate(xpath: str, item: HtmlElement) -> list[Any]:
    try:
        result = compiled(xpath)(item)
    except (etree.XPathError, re.error) as error:
        raise UsageError(f"{xpath!r} cannot be evaluated: {error}") from None
    return result if isinstance(result, list) else [result]


def _value(match: Any, attribute: str | None, base: str, encoding: str) -> object:
    if isinstance(match, bool):
        return match
    if isinstance(match, float):
        return None if not math.isfinite(match) else int(match) if match.is_integer() else match
    if isinstance(match, HtmlElement):
        text = whole_text(match) if attribute is None else match.get(attribute)
    elif attribute := getattr(match, "attrname", None):
        text = str(match)
    else:  # a text node, a comment or a computed string: a blank one is no match
        text = str(getattr(match, "text", match) or "").strip() or None
    if text is None:
        return None
    url = resolve(base, text, encoding) if attribute in _URL_ATTRIBUTES else None
    return url or " ".join(text.split())
