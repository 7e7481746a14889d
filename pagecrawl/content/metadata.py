"""What a page says about itself, in JSON-LD, OpenGraph, microdata and meta tags."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.document import Metadata
from pagecrawl.content.tree import base_url, by_tag
from pagecrawl.model.urls import is_web, resolve

# For each field: its schema.org properties, and its <meta> names, the most trusted first.
_SOURCES = {
    "description": ("description", "description og:description twitter:description dc.description"),
    "author": ("author creator", "author article:author citation_author dc.creator"),
    "published": (
        "datePublished dateCreated uploadDate",
        "article:published_time citation_publication_date citation_date dc.issued dc.created"
        " dc.date.issued dc.date date pubdate",
    ),
    "modified": ("dateModified", "article:modified_time og:updated_time dc.modified last-modified"),
    "image": ("image thumbnailUrl", "og:image og:image:url og:image:secure_url twitter:image"),
}
# Things that a page mentions, and whose descriptions and images are not the page's.
_BYSTANDERS = re.compile(
    r"WebSite|Organization|Corporation|Person|BreadcrumbList|ImageObject|Comment|ListItem"
    r"|SiteNavigationElement|WPHeader|WPFooter|WPSideBar"
)
_ITEM_PROPERTIES = etree.XPath("descendant::*/@itemprop")
_SAME_SUBJECT = (None, "mainEntity", "mainEntityOfPage", "blogPost")
_DATE_FORMATS = ("%Y/%m/%d", "%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y")

Node = dict[str, Any]


def read_metadata(tree: HtmlElement, json_ld: list[Any], url: str, encoding: str) -> Metadata:
    tags = by_tag(tree, "base", "link", "meta")
    base = base_url(tree, url) if tags["base"] else url
    metas, items, links = _meta_tags(tags["meta"]), _microdata(tree), tags["link"]
    nodes = list(_nodes(json_ld))
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
    subjects = [node for node in nodes if not _BYSTANDERS.search(str(node.get("@type")))]
    subjects.sort(key=lambda node: "Page" in str(node.get("@type")))  # an article before its page

    def candidates(field: str) -> list[str]:
        properties, names = (each.split() for each in _SOURCES[field])
        linked = [
            _linked_text(node[name], by_id, field)
            for node in subjects
            for name in properties
            if name in node
        ]
        tagged = [
            ", ".join(dict.fromkeys(metas[name])) if field == "author" else metas[name][0]
            for name in names
            if name in metas
        ]
        marked = [_item_text(items[name], field) for name in properties if name in items]
        # Meta tags are written for this very page; names and dates are more exact in JSON-LD.
        ordered = tagged + linked if field in ("description", "image") else linked + tagged
        return [text for each in ordered + marked if (text := " ".join(each.split()))]

    def first_url(hrefs: Iterable[str]) -> str | None:
        urls = (resolve(base, href, encoding) for href in hrefs if href.strip())
        return next((each for each in urls if each and is_web(each)), None)

    authors = sorted(candidates("author"), key=lambda name: name.startswith(("http:", "https:")))
    return {
        "kind": "other",
        "headline": None,
        "site_name": None,
        "description": next(iter(candidates("description")), None),
        "author": next(iter(authors), None),
        "published": next(map(iso_date, candidates("published")), None),
        "modified": next(map(iso_date, candidates("modified")), None),
        "canonical": first_url([*_link_targets(links, "canonical"), *metas.get("og:url", ())]),
        "image": first_url([*candidates("image"), *_link_targets(links, "image_src")]),
        "product": None,
        "json_ld": json_ld,
    }


def iso_date(text: str) -> str:
    """In ISO 8601 where it can be read in only one way; otherwise as it was written."""
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, date_format).date().isoformat()
    if re.match(r"[A-Z][a-z]{2}, \d", text):
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(text).isoformat()
    return text


def _meta_tags(metas: list[HtmlElement]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for meta in metas:
        if content := meta.get("content", "").strip():
            for name in f"{meta.get('name', '')} {meta.get('property', '')}".lower().split():
                found.setdefault(name.replace("dcterms.", "dc."), []).append(content)
    return found


def _link_targets(links: list[HtmlElement], rel: str) -> list[str]:
    return [each.get("href", "") for each in links if rel in each.get("rel", "").lower().split()]


def _nodes(values: list[Any]) -> Iterator[Node]:
    for value in values:
        if isinstance(value, dict):
            yield value
            for key in ("@graph", "mainEntity"):
                inner = value.get(key)
                yield from _nodes(inner if isinstance(inner, list) else [inner])


def _linked_text(value: Any, by_id: dict[str, Node], field: str) -> str:
    """A JSON-LD value may be text, an object, a reference to one, or a list of these."""
    texts = []
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict):
            node = by_id.get(str(each.get("@id")), {}) | each
            keys = ("url", "contentUrl") if field == "image" else ("name", "@value")
            each = next((node[key] for key in keys if key in node), None)
        if isinstance(each, str) and each.strip():
            texts.append(each if field == "image" else html.unescape(each))
    return ", ".join(dict.fromkeys(texts) if field == "author" else texts[:1])


def _microdata(tree: HtmlElement) -> dict[str, HtmlElement]:
    """The first element for each property of the page's subject, not of its reviews or brand."""
    found: dict[str, HtmlElement] = {}
    for names in _ITEM_PROPERTIES(tree):
        element = names.getparent()
        if new := [name for name in names.split() if name not in found]:
            scope = next((e for e in element.iterancestors() if "itemscope" in e.attrib), tree)
            is_bystander = _BYSTANDERS.search(scope.get("itemtype", ""))
            if scope.get("itemprop") in _SAME_SUBJECT and not is_bystander:
                found.update(dict.fromkeys(new, element))
    return found


def _item_text(element: HtmlElement, field: str) -> str:
    inner = element.find(f".//*[@itemprop='{'url' if field == 'image' else 'name'}']")
    if inner is not None and field in ("image", "author"):
        element = inner
    if field == "image":
        return element.get("content") or element.get("src") or element.get("href") or ""
    return element.get("content") or element.get("datetime") or element.text_content()
