"""What a page says about itself, in JSON-LD, OpenGraph, microdata and meta tags."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.dates import is_placeholder, iso_date
from pagecrawl.content.document import Metadata
from pagecrawl.content.locales import Region
from pagecrawl.content.subjects import Node, flat, nodes_in, outermost, subjects_of
from pagecrawl.content.tree import base_url, by_tag
from pagecrawl.model.urls import is_web, resolve

# For each field: its schema.org properties, and its <meta> names, the most trusted first.
_SOURCES = {
    "description": ("description", "description og:description twitter:description dc.description"),
    "headline": ("headline", "og:title twitter:title citation_title dc.title"),
    "site_name": ("publisher", "og:site_name"),
    "author": (
        "author creator",
        "author article:author citation_author dc.creator parsely-author sailthru.author byl",
    ),
    "published": (
        "datePublished dateCreated uploadDate",
        "article:published_time citation_publication_date citation_date dc.issued dc.created"
        " dc.date.issued dc.date.created published dc.date date sailthru.date",
    ),
    "modified": (
        "dateModified",
        "article:modified_time og:updated_time dc.modified last-modified modified",
    ),
    "image": ("image thumbnailUrl", "og:image og:image:url og:image:secure_url twitter:image"),
}
# Each publishing system has its own spelling of these two.
_DATE_METAS = {
    "published": re.compile(
        r"(?:^|[:._-])(?:(?:first|date|original)[_-]?)?(?:pub(?:lish(?:ed)?|lication)?|creat(?:ed|ion))"
        r"[_-]?(?:date|time|at|on)?(?<!pub)$"
    ),
    "modified": re.compile(r"(?:modified|updated)[_-]?(?:date|time|at|on)?$"),
}
# Things that a page mentions, and whose descriptions and images are not the page's.
_BYSTANDERS = re.compile(
    r"WebSite|Organization|Corporation|Person|BreadcrumbList|ImageObject|Comment|ListItem"
    r"|SiteNavigationElement|WPHeader|WPFooter|WPSideBar|^Review$|/Review$|Answer"
)
_ITEM_PROPERTIES = etree.XPath("descendant::*/@itemprop")
_HEADLINE_ITEMS = etree.XPath("descendant::*/@itemprop[contains(., 'headline')]/..")
_SAME_SUBJECT = (None, "mainEntity", "mainEntityOfPage", "blogPost")


class StructuredData:
    def __init__(
        self, tree: HtmlElement, json_ld: list[Any], url: str, encoding: str, lang: str | None
    ) -> None:
        self.tree = tree
        self.json_ld = json_ld
        self.url = url
        self.region = Region.of(lang, url)
        self._encoding = encoding
        self._tags = by_tag(tree, "base", "link", "meta", "h1")
        self._metas = _meta_tags(self._tags["meta"])
        self._items = _microdata(tree)
        self._nodes = outermost(json_ld)
        self._by_id: dict[str, Node] = {}
        for node in self._nodes:
            if isinstance(node.get("@id"), str):
                self._by_id.setdefault(node["@id"], {}).update(node)

    def metadata(self) -> Metadata:
        authors = sorted(self.values("author"), key=lambda name: name.startswith("http"))
        sites = (node.get("name") for node in self._nodes if node.get("@type") == "WebSite")
        site_names = self.meta("og:site_name"), *map(self.text, sites), *self.values("site_name")
        return {
            "kind": "other",
            "headline": next(iter(self.values("headline")), None),
            "site_name": next((name for name in site_names if name and "://" not in name), None),
            "description": next(iter(self.values("description")), None),
            "author": next(iter(authors), None),
            "published": self._date("published"),
            "modified": self._date("modified"),
            "canonical": self._canonical,
            "image": self._first_url([*self.values("image"), *self._link_targets("image_src")]),
            "product": None,
            "json_ld": self.json_ld,
        }

    @cached_property
    def subjects(self) -> list[Node]:
        """What the JSON-LD says that the page is about, an article before its page."""
        titles = [self.tree.findtext("head/title") or "", self.meta("og:title") or ""]
        titles += (heading.text_content() for heading in self._tags["h1"][:5])
        nodes = subjects_of(self.json_ld, self.url, self._canonical, " | ".join(titles))
        nodes = [node for node in nodes if not _BYSTANDERS.search(str(node.get("@type")))]
        return sorted(nodes, key=lambda node: "Page" in str(node.get("@type")))

    @cached_property
    def types(self) -> str:
        """Those of its subjects, and of the microdata item that has its only headline."""
        types = [str(node.get("@type")) for node in self.subjects]
        if len(headlines := _HEADLINE_ITEMS(self.tree)) == 1:
            types += (each.get("itemtype", "") for each in headlines[0].iterancestors())
        return " ".join(types)

    def values(self, field: str) -> list[str]:
        """All that is said of one field, the most trusted first."""
        properties, names = (each.split() for each in _SOURCES[field])
        metas, items = self._metas, self._items
        linked = [
            self._linked_text(node[name], field)
            for name in properties
            for node in self.subjects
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

    def meta(self, *names: str) -> str | None:
        return next((self._metas[name][0] for name in names if name in self._metas), None)

    def nodes(self, value: Any) -> Iterator[Node]:
        """The objects in a JSON-LD value, with references followed."""
        return (self._by_id.get(str(each.get("@id")), {}) | each for each in nodes_in([value]))

    def text(self, value: Any) -> str | None:
        """A JSON-LD value as one line: a text, a whole number, or a thing's name."""
        if type(value) is int:
            return str(value)
        return " ".join(self._linked_text(value, "name").split()) or None

    def _linked_text(self, value: Any, field: str) -> str:
        """A JSON-LD value may be text, an object, a reference to one, or a list of these."""
        texts = []
        for each in flat([value]):
            if isinstance(each, dict):
                node = next(self.nodes(each))
                keys = ("url", "contentUrl") if field == "image" else ("name", "@value")
                each = next(flat(node[key] for key in keys if key in node), None)
            if isinstance(each, str) and each.strip():
                texts.append(each if field == "image" else html.unescape(each))
        return ", ".join(dict.fromkeys(texts) if field == "author" else texts[:1])

    def _date(self, field: str) -> str | None:
        """One that can be read in two ways, or has no day, stays as it was written."""
        texts = [text for text in self.values(field) if not is_placeholder(text)]
        dates = (iso_date(text, self.region) for text in texts)
        written = (text for text in texts if re.search(r"\d{4}|\d/\d", text))
        return next(filter(None, dates), None) or next(written, None)

    @cached_property
    def _canonical(self) -> str | None:
        return self._first_url([*self._link_targets("canonical"), *self._metas.get("og:url", ())])

    def _first_url(self, hrefs: Iterable[str]) -> str | None:
        base = base_url(self.tree, self.url) if self._tags["base"] else self.url
        urls = (resolve(base, href, self._encoding) for href in hrefs if href.strip())
        return next((each for each in urls if each and is_web(each)), None)

    def _link_targets(self, rel: str) -> list[str]:
        links = self._tags["link"]
        return [
            each.get("href", "") for each in links if rel in each.get("rel", "").lower().split()
        ]


def _meta_tags(metas: list[HtmlElement]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for meta in metas:
        if content := meta.get("content", "").strip():
            for name in f"{meta.get('name', '')} {meta.get('property', '')}".lower().split():
                found.setdefault(name.replace("dcterms.", "dc."), []).append(content)
                for field, pattern in _DATE_METAS.items():
                    if pattern.search(name):
                        found.setdefault(field, []).append(content)
    return found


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
    if inner is not None and field in ("image", "author", "site_name"):
        element = inner
    if field == "image":
        return element.get("content") or element.get("src") or element.get("href") or ""
    return element.get("content") or element.get("datetime") or element.text_content()
