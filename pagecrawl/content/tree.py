"""A whole HTML document as a tree, for text, CSS and XPath."""

import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import lxml.html
from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from pagecrawl.content.repairs import flatten, without_document_end, without_excess_attributes
from pagecrawl.html.charset import to_utf8
from pagecrawl.html.linkrules import effective_base
from pagecrawl.html.respelling import for_lxml
from pagecrawl.model.urls import resolve

_PLAIN_FRAGMENT = re.compile(r"[\w.:~/!=-]*", re.A)  # which resolving leaves as it is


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


def first_text(tree: HtmlElement, tag: str) -> str:
    """Of the first such element that is the page's own, and not a drawing's or a template's."""
    for element in tree.iter(tag):
        if next(element.iterancestors("svg", "template"), None) is None:
            return " ".join(element.text_content().split())
    return ""


def resolver(
    base: str, encoding: str, spell: Callable[[str], str] = str
) -> Callable[[str], tuple[str | None, str]]:
    """For an href: its URL up to the fragment, put through `spell`, and the fragment.

    Most links of a page share their address with another, so each address is resolved once.
    """
    known: dict[str, str | None] = {}

    def resolved(href: str) -> tuple[str | None, str]:
        address, mark, fragment = href.partition("#")
        if (address := address + mark) not in known:
            url = resolve(base, address, encoding)
            known[address] = url and spell(url)
        if fragment and not (known[address] and _PLAIN_FRAGMENT.fullmatch(fragment)):
            fragment = (resolve(base, href, encoding) or "").partition("#")[2]
        return known[address], fragment

    return resolved


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Reading a page makes many objects that all live to its end: scanning them frees nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def by_tag(root: HtmlElement, *tags: str) -> dict[str, list[HtmlElement]]:
    """The elements with each of the tags. One walk finds them all, and a walk is what costs."""
    found: dict[str, list[HtmlElement]] = {tag: [] for tag in tags}
    for element in root.iter(*tags):
        found[str(element.tag)].append(element)
    return found
