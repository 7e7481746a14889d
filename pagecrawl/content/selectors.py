"""CSS and XPath selectors from the user, checked before any page is read."""

import re
from collections.abc import Sequence
from functools import lru_cache

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.model.errors import UsageError

_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
_LITERAL = re.compile(r"'[^']*'|\"[^\"]*\"")
_PREDICATE = re.compile(r"\[([^][]*)\]")


@lru_cache(maxsize=256)
def css_to_xpath(selector: str) -> str:
    try:
        expression: str = HTMLTranslator().css_to_xpath(selector)
        _try_out(expression)
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise UsageError(f"{selector!r} is not a CSS selector: {error}") from None
    return expression


def select(tree: HtmlElement, selectors: Sequence[str]) -> list[HtmlElement]:
    """What any of the CSS selectors matches, in document order."""
    return list(compiled(css_to_xpath(", ".join(selectors)))(tree)) if selectors else []


def checked_xpath(expression: str) -> str:
    try:
        _try_out(expression)
    except (etree.XPathError, ValueError, TypeError, re.error) as error:
        raise UsageError(f"{expression!r} is not an XPath expression: {error}") from None
    return expression


@lru_cache(maxsize=256)
def compiled(expression: str) -> etree.XPath:
    """Compiled expressions do not pickle, so they travel to a worker as text."""
    return etree.XPath(expression, namespaces=_NAMESPACES)


def _try_out(expression: str) -> None:
    """An unknown function or prefix shows only when the expression is evaluated."""
    element = etree.Element("html")
    compiled(expression)(element)
    # No predicate is reached in an empty document, so each is evaluated apart, innermost first.
    rest = _LITERAL.sub("''", expression)
    while predicate := _PREDICATE.search(rest):
        etree.XPath(f"self::*[{predicate[1]}]", namespaces=_NAMESPACES)(element)
        rest = rest[: predicate.start()] + rest[predicate.end() :]
