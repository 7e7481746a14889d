"""The elements that a visible tree adds to HTML's, and safe ways to change a tree."""

import re

from lxml import etree
from lxml.html import HtmlElement

GONE = "pagecrawl-gone"  # removed in bulk, which libxml2 does far faster than Python
FORMULA = "pagecrawl-formula"  # holds TeX; has the attribute `display` if it stands apart
SIGN = "pagecrawl-sign"  # holds what plain text writes in place of markup, such as "^"
LINE_BREAK = "\u2028"  # stands for <br> until white space is collapsed

# The parser lets these into a tree, but lxml refuses to store them.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def discard(element: HtmlElement) -> None:
    element.tag = GONE


def storable(text: str | None) -> str:
    return _NOT_XML.sub(" ", text or "")


def become(element: HtmlElement, tag: str, text: str) -> None:
    """Give an element another tag, and `text` in the place of all that it holds."""
    del element[:]
    element.tag, element.text = tag, storable(text)


def new_element(beside: HtmlElement, tag: str, text: str) -> HtmlElement:
    element = beside.makeelement(tag)
    element.text = storable(text)
    return element


def all_text(element: HtmlElement) -> str:
    if len(element) == 0:
        return element.text or ""
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def text_before(element: HtmlElement) -> str:
    """The text between an element and the tag before it."""
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        return previous.tail or ""
    return "" if parent is None else parent.text or ""
