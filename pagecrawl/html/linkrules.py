"""What in HTML and in headers leads to another page, and what asks a crawler not to go there."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

from pagecrawl.model.urls import resolve

if TYPE_CHECKING:
    from lxml import etree

Attributes: TypeAlias = "Mapping[str, str] | etree._Element"  # both have get()

LINK_ATTRIBUTES = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}

_SEQUENCE_RELS = frozenset({"next", "prev", "previous"})
# How frameworks make a link send another method than GET, or ask "Are you sure?" first.
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method", "data-ajax-method", "up-method")
_SENDING_ATTRIBUTES = tuple(
    f"{prefix}hx-{method}"
    for prefix in ("", "data-")
    for method in ("post", "put", "patch", "delete")
)
_CONFIRMING_ATTRIBUTES = ("data-confirm", "data-turbo-confirm", "hx-confirm", "up-confirm")
ACTING_ATTRIBUTES = {"onclick", *_METHOD_ATTRIBUTES, *_SENDING_ATTRIBUTES, *_CONFIRMING_ATTRIBUTES}
TELLING_ATTRIBUTES = {"rel", *ACTING_ATTRIBUTES}  # a link that has none of these is a plain one
_REFRESH = re.compile(r"\s*[\d.]++(?=[\s;,])\s*+[;,]?+\s*+(?>url\s*=\s*|)(.+)", re.I | re.S)
LINK_IN_HEADER = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*["']?([\w .:/-]*)""", re.I)
_ADDRESSED = re.compile(r"\s*([\w-]+)\s*:(.*)", re.S)
_URL_IN_TEXT = re.compile(r"""https?://[^\s<>"`\x00-\x1f“”«»、。，；！？（）「」]+""", re.I)
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_DIRECTIVES_WITH_VALUE = ("max-", "unavailable_after")


def page_link(tag: str, attributes: Attributes) -> str | None:
    """The href by which an element leads to another page, if it does."""
    if tag in LINK_ATTRIBUTES:
        return attributes.get(LINK_ATTRIBUTES[tag])
    if tag == "link" and not _SEQUENCE_RELS.isdisjoint(attributes.get("rel", "").lower().split()):
        return attributes.get("href")
    if tag == "meta" and attributes.get("http-equiv", "").strip().lower() == "refresh":
        return refresh_target(attributes.get("content", ""))
    return None


def refresh_target(content: str) -> str | None:
    """The href in "5; url=next.html"."""
    match = _REFRESH.match(content)
    if not match:
        return None
    href = match[1]
    return href[1:].partition(href[0])[0] if href[0] in "'\"" else href


def sequence_links(link_header: str) -> list[str]:
    """The hrefs in a header such as `Link: </2>; rel="next"`."""
    return [
        href
        for href, rel in LINK_IN_HEADER.findall(link_header)
        if not _SEQUENCE_RELS.isdisjoint(rel.lower().split())
    ]


def is_nofollow(rel: str) -> bool:
    return "nofollow" in rel.lower().replace(",", " ").split()


def sends_other_method(attributes: Attributes) -> bool:
    """Whether a click on the link would send a POST, a DELETE or the like."""
    methods = filter(None, map(attributes.get, _METHOD_ATTRIBUTES))
    return any(method.strip().lower() not in ("", "get") for method in methods) or any(
        map(attributes.get, _SENDING_ATTRIBUTES)
    )


def asks_to_confirm(attributes: Attributes) -> bool:
    return "confirm(" in attributes.get("onclick", "").lower() or any(
        attributes.get(name) is not None for name in _CONFIRMING_ATTRIBUTES
    )


def effective_base(url: str, base_href: str | None) -> str:
    """The page's URL, unless its first <base href> gives a usable one."""
    base = None if base_href is None else resolve(url, base_href)
    return base if base and not base.startswith(("data:", "javascript:")) else url


def meta_directives(attributes: Attributes, agent: str) -> set[str]:
    """The directives of a <meta> that is meant for all robots or for `agent` (lower case)."""
    if attributes.get("name", "").strip().lower() not in ("robots", agent):
        return set()
    return _directives(attributes.get("content", ""))


def header_directives(value: str, agent: str) -> set[str]:
    """The same for X-Robots-Tag, in which "otherbot:" addresses what follows to that robot."""
    found: set[str] = set()
    for_us = True
    for part in value.lower().split(","):
        match = _ADDRESSED.match(part)
        if match and not match[1].startswith(_DIRECTIVES_WITH_VALUE):
            for_us, part = match[1] == agent, match[2]
        if for_us:
            found |= _directives(part)
    return found


def urls_in_text(text: str) -> Iterator[str]:
    """The http(s) URLs written in prose, without the punctuation around them."""
    return map(_without_punctuation, _URL_IN_TEXT.findall(text))


def _directives(content: str) -> set[str]:
    # The "none" of "max-image-preview: none" is a value, and no directive.
    words = set(re.findall(r"[\w-]+(?::\s*[\w-]*)?", content.lower()))
    return words | {"noindex", "nofollow"} if "none" in words else words


def _without_punctuation(url: str) -> str:
    unopened = {
        closer: url.count(closer) - url.count(opener) for closer, opener in _CLOSERS.items()
    }
    end = len(url)
    while (last := url[end - 1]) in ".,;:!?'*’…" or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return url[:end]
