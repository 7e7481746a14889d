"""A whole HTML document as a tree, for text, CSS and XPath."""

import lxml.html
from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from pagecrawl.content.attributes import without_excess_attributes
from pagecrawl.content.nesting import flatten, without_document_end
from pagecrawl.html.charset import to_utf8
from pagecrawl.html.linkrules import effective_base
from pagecrawl.html.respelling import for_lxml


def _element_classes() -> etree.ElementClassLookup:
    """The classes of lxml.html, which would itself call a Python method for every element."""
    lookup = etree.ElementNamespaceClassLookup(
        etree.ElementDefaultClassLookup(HtmlElement, lxml.html.HtmlComment)
    )
    by_tag = lookup.get_namespace(None)
    by_tag["form"] = lxml.html.FormElement
    by_tag["input"] = lxml.html.InputElement
    by_tag["label"] = lxml.html.LabelElement
    by_tag["select"] = lxml.html.SelectElement
    by_tag["textarea"] = lxml.html.TextareaElement
    return lookup


_ELEMENT_CLASSES = _element_classes()


def parse_html(body: bytes, encoding: str) -> HtmlElement:
    """The <html> element, which always has a <body>."""
    html = for_lxml(without_document_end(without_excess_attributes(to_utf8(body, encoding))))
    # A parser serves one thread, and keeps the errors of its last document.
    parser = HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    parser.set_element_class_lookup(_ELEMENT_CLASSES)
    root = etree.fromstring(html, parser)
    if parser.error_log.filter_from_fatals():
        root = etree.fromstring(flatten(html), parser)
    if root is None:
        root = parser.makeelement("html")
    if root.find("body") is None:
        etree.SubElement(root, "body")
    return root


def base_url(tree: HtmlElement, url: str) -> str:
    """What the relative URLs of the page at `url` are resolved against."""
    base = tree.find(".//base[@href]")
    return effective_base(url, None if base is None else base.get("href"))


def by_tag(root: HtmlElement, *tags: str) -> dict[str, list[HtmlElement]]:
    """The elements with each of the tags. One walk finds them all, and a walk is what costs."""
    found: dict[str, list[HtmlElement]] = {tag: [] for tag in tags}
    for element in root.iter(*tags):
        found[str(element.tag)].append(element)
    return found
