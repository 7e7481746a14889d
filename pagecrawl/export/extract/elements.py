"""Values out of an HTML tree: by CSS or XPath, and from tables."""

import math
import re
from collections.abc import Container, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.assets.places import SRCSET_CANDIDATE
from pagecrawl.content.blocks import whole_text
from pagecrawl.content.selectors import checked_xpath, compiled, css_to_xpath
from pagecrawl.content.tables import Slot, grid_of
from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import resolve

_ATTRIBUTE = re.compile(r"(.*)@([\w:.-]+)\s*", re.S)
# Scrapy's pseudo-elements, at the end of a selector or of each one in a list.
_PSEUDO = re.compile(r"""(\s*)::(?:text|attr\(\s*["']?([\w:.-]+)["']?\s*\))\s*(?=,|$)""")
_XPATH_STARTS = ("//", "./")
_URL_ATTRIBUTES = frozenset(
    {"action", "cite", "data", "data-href", "data-src", "formaction", "href", "poster", "src"}
)
_URL_META = re.compile(
    r"(?:^|[:-])(?:image|video|audio|logo)(?::src)?$|url$|^twitter:player$", re.I
)
# These have no text: what they say is in an attribute.
_VALUE_ATTRIBUTES = {"meta": "content", "link": "href", "img": "src", "input": "value"}


class Query(NamedTuple):
    xpath: str
    attribute: str | None = None  # to take from each element that `xpath` finds

    def values(self, item: HtmlElement, base: str, encoding: str) -> Iterator[object]:
        for match in evaluate(self.xpath, item):
            if (value := _value(match, self.attribute, base, encoding)) is not None:
                yield value


def parse_query(selector: str) -> Query:
    if selector.startswith("xpath:"):
        return Query(checked_xpath(selector.removeprefix("xpath:")))
    if selector.startswith(_XPATH_STARTS):
        raise UsageError(f"{selector!r} is not a CSS selector: for XPath, write xpath:{selector}")
    if pseudo := _PSEUDO.search(selector):
        elements = _elements(_PSEUDO.sub("", selector))
        is_deep = pseudo[1] or not pseudo.start()
        if is_deep:
            elements = f"({elements})/descendant-or-self::*"
        return Query(elements, pseudo[2].lower()) if pseudo[2] else Query(f"({elements})/text()")
    if match := _ATTRIBUTE.fullmatch(selector):
        return Query(_elements(match[1]), match[2].lower())
    return Query(css_to_xpath(selector))


def evaluate(xpath: str, item: HtmlElement) -> list[Any]:
    try:
        result = compiled(xpath)(item)
    except (etree.XPathError, re.error) as error:
        raise UsageError(f"{xpath!r} cannot be evaluated: {error}") from None
    return result if isinstance(result, list) else [result]


def table_rows(element: HtmlElement, taken: Container[str]) -> Iterator[dict[str, str]]:
    """Each row's cells by their headers. A cell that spans is in each of its rows and columns."""
    table = next(element.iter("table"), None)
    rows = [] if table is None else [row for row in grid_of(table) if row]
    headers = list(takewhile(_is_header, rows[:-1]))
    names: list[str] = []
    for column in range(max(map(len, rows), default=0)):
        labels = (_text(row[column]) for row in headers if column < len(row))
        name = label = " ".join(dict.fromkeys(filter(None, labels))) or f"column {column + 1}"
        if name in names or name in taken:
            name = f"{label} {column + 1}"
        names.append(name)
    for row in rows[len(headers) :]:
        yield dict(zip(names, map(_text, row), strict=False))


def _is_header(row: list[Slot | None]) -> bool:
    cells = [slot.cell for slot in row if slot]
    if next(cells[0].iterancestors("thead", "table")).tag == "thead":
        return True
    filled = [cell.tag for cell in cells if cell.tag == "th" or whole_text(cell)]
    return set(filled) == {"th"} and cells[-1].tag == "th"


def _text(slot: Slot | None) -> str:
    return whole_text(slot.cell) if slot else ""


def _elements(selector: str) -> str:
    return css_to_xpath(selector) if selector.strip() else "."


def _value(match: Any, attribute: str | None, base: str, encoding: str) -> object:
    if isinstance(match, bool):
        return match
    if isinstance(match, float):
        return None if not math.isfinite(match) else int(match) if match.is_integer() else match
    if isinstance(match, HtmlElement):
        if attribute is None and not (text := whole_text(match)):
            attribute = _VALUE_ATTRIBUTES.get(str(match.tag), "content")
            return _attribute(match, attribute, base, encoding) or ""
        return _attribute(match, attribute, base, encoding) if attribute else text
    if attribute := getattr(match, "attrname", None):
        return _attribute(match.getparent(), attribute, base, encoding)
    # A text node, a comment or a computed string: a blank one is no match.
    return " ".join(str(getattr(match, "text", match) or "").split()) or None


def _attribute(element: HtmlElement, name: str, base: str, encoding: str) -> str | None:
    if (value := element.get(name)) is None:
        return None
    if name.endswith("srcset"):
        return ", ".join(
            f"{resolve(base, url, encoding) or url} {size.strip(',').strip()}".rstrip()
            for url, size in SRCSET_CANDIDATE.findall(value)
        )
    says = element.get("property") or element.get("itemprop") or element.get("name") or ""
    is_url = name in _URL_ATTRIBUTES or (name == "content" and value and _URL_META.search(says))
    return (resolve(base, value, encoding) if is_url else None) or " ".join(value.split())
