"""Microdata and RDFa in the shape of JSON-LD, so that one reader serves all three."""

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.blocks import whole_text
from pagecrawl.content.facts.prices import is_struck
from pagecrawl.content.subjects import Node

MAX_DEPTH = 30

_HAS_PRODUCT = etree.XPath("boolean((//@itemtype | //@typeof)[contains(., 'Product')])")
_MARKED = etree.XPath("(//@itemprop | //@itemtype | //@property | //@typeof)/..")
_TEXTS = ("name", "price", "lowPrice", "priceCurrency", "availability", "sku", "productID", "brand")


def product_items(tree: HtmlElement) -> list[Node]:
    """The outermost items, if the page has a product; with the properties that bear on one."""
    if not _HAS_PRODUCT(tree):
        return []
    outermost: list[Node] = []
    nodes: dict[HtmlElement, tuple[Node, int]] = {}
    for element in _MARKED(tree):
        owner, depth = next((nodes[e] for e in element.iterancestors() if e in nodes), ({}, 0))
        written = element.get("itemprop") or element.get("property") or ""
        names = [each.rpartition("/")[2].rpartition(":")[2] for each in written.split()]
        types = element.get("itemtype") or element.get("typeof")
        value: Node | str
        if types or "itemscope" in element.attrib:
            value = {"@type": (types or "").split()}
            nodes[element] = value, depth + 1
            names = names or [each.rpartition(":")[2] for each in element.get("rel", "").split()]
            if not (names and 0 < depth < MAX_DEPTH):
                outermost.append(value)
                continue
        elif {"url", "priceType", *_TEXTS}.isdisjoint(names) or is_struck(element):
            continue
        else:
            value = _value(element, is_text="name" in names or "brand" in names)
        for name in names:
            owner.setdefault(name, []).append(value)
    for node, _ in nodes.values():
        node.update({name: node[name][0] for name in _TEXTS if name in node})
    return outermost


def _value(element: HtmlElement, is_text: bool) -> str:
    attributes = ("content",) if is_text else ("content", "href", "resource", "value")
    return next(filter(None, map(element.get, attributes)), None) or whole_text(element)
