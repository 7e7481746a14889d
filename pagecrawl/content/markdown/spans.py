"""The inside of a block as a flat list of spans, each with all the markup that applies to it.

A manual has millions of spans, so they are plain tuples and integers: named ones made an export
take twice as long.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.assets.places import SRCSET_CANDIDATE
from pagecrawl.content.blocks import Block, Part, without_break_hints
from pagecrawl.content.editing import FORMULA, LINE_BREAK, SIGN
from pagecrawl.content.markdown.escaping import destination, escape, formula
from pagecrawl.content.tree import resolver
from pagecrawl.content.visible.inline import STRUCK_TAGS

MAX_WRAPPERS = 4
ITALIC, BOLD, STRUCK, CODE, LINKED = 1, 2, 4, 8, 16  # the bits of a style
DELIMITERS = ("", "*", "**", "***", "~~", "~~", "~~", "~~") * 4  # by style

_STYLE_OF_TAG: dict[object, int] = {
    **dict.fromkeys(("code", "kbd", "samp", "tt", "pre"), CODE),
    **dict.fromkeys(("b", "strong"), BOLD),
    **dict.fromkeys(("i", "em"), ITALIC),
    **dict.fromkeys(STRUCK_TAGS, STRUCK),
}
_STYLING_TAGS = frozenset({*_STYLE_OF_TAG, "a", "sup", "sub"})
_AROUND_BLOCKS = frozenset({"a", *STRUCK_TAGS})
_LINKED_SCHEMES = ("http:", "https:", "mailto:", "ftp:", "tel:")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-orig-src")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_SIZE = re.compile(r"\d{1,6}(?:\.\d+)?")

Kind = Literal["text", "code", "markup"]
# What opens and what closes each link, superscript or subscript, outermost first.
Wrappers = tuple[tuple[str, str], ...]
Span = tuple[Kind, str, int, Wrappers]  # the integer is its style


class SpanReader:
    def __init__(self, base: str, encoding: str, link_urls: bool) -> None:
        self._resolved = resolver(base, encoding)
        self._link_urls = link_urls

    def read(self, block: Block) -> Iterator[Span]:
        """With white space collapsed, and none at either end. A line break is "\\n"."""
        return _collapsed(self._as_written(block))

    def _as_written(self, block: Block) -> Iterator[Span]:
        box, style = block.box, 0
        wrappers: Wrappers = ()
        while box.parent and not _AROUND_BLOCKS.isdisjoint(box.path):
            if box.element.tag in _AROUND_BLOCKS:
                style, wrappers = self._styled(box.element, style, wrappers)
            box = box.parent
        for part in block.parts:
            if not isinstance(part, str) and len(part):
                etree.strip_tags(part, "span")  # half of a manual's elements, and they mean nothing
        waiting: list[tuple[Part, int, Wrappers]]
        waiting = [(part, style, wrappers) for part in reversed(block.parts)]
        while waiting:
            part, style, wrappers = waiting.pop()
            if not isinstance(part, str):
                if (tag := part.tag) in _STYLING_TAGS:
                    style, wrappers = self._styled(part, style, wrappers)
                elif tag in ("img", FORMULA):
                    yield "markup", self._markup(part), style & ~CODE, wrappers
                    continue
                elif tag == SIGN or not isinstance(tag, str):
                    continue
                for child in part[::-1] if len(part) else ():
                    if tail := child.tail:
                        waiting.append((tail, style, wrappers))
                    waiting.append((child, style, wrappers))
                if not (part := part.text or ""):
                    continue
            # In a link's text, "]:" could pass for the definition of a link.
            is_code = style & CODE and not (style & LINKED and "]" in part)
            kind: Kind = "code" if is_code else "text"
            if part.isascii():
                yield kind, part, style, wrappers
            else:
                for line in re.split(f"({LINE_BREAK})", without_break_hints(part)):
                    yield kind, line, style, wrappers

    def _styled(self, element: HtmlElement, style: int, wrappers: Wrappers) -> tuple[int, Wrappers]:
        if (tag := element.tag) in _STYLE_OF_TAG:
            return style | _STYLE_OF_TAG[tag], wrappers
        if tag == "a" and not style & LINKED and (url := self._url(element.get("href"))):
            return style | LINKED, (*wrappers, ("[", f"]({url})"))
        if tag in ("sup", "sub") and len(wrappers) < MAX_WRAPPERS:
            return style, (*wrappers, (f"<{tag}>", f"</{tag}>"))
        return style, wrappers

    def _markup(self, element: HtmlElement) -> str:
        if element.tag == FORMULA:
            return formula(element.text, "display" in element.attrib) if element.text else ""
        alt = escape(" ".join(element.get("alt", "").split()))
        if not self._link_urls:
            return alt
        return f"![{alt}]({url})" if (url := self._url(_image_source(element))) else ""

    def _url(self, href: str | None) -> str | None:
        if href is None or not self._link_urls:
            return None
        url, fragment = self._resolved(href)
        return destination(url + fragment) if url and url.startswith(_LINKED_SCHEMES) else None


def _collapsed(spans: Iterable[Span]) -> Iterator[Span]:
    last = None
    gap, is_loose = "", False  # a loose gap has spaces that were not inside code
    for kind, written, style, wrappers in spans:
        text = written
        if kind != "markup":
            text = " ".join(written.split())
            if written[:1].isspace():
                gap = "\n" if written == LINE_BREAK else gap or " "
                is_loose = is_loose or not style & CODE
        if text:
            span = kind, text, style, wrappers
            if gap and last:
                yield _between(last, span, gap, is_loose)
            yield (last := span)
            gap = " " if written[-1] != text[-1] else ""
            is_loose = bool(gap) and not style & CODE


def _between(left: Span, right: Span, gap: str, is_loose: bool) -> Span:
    """Markdown wants the space between two spans outside of the markup that they do not share."""
    (_, _, style, wrappers), (_, _, other_style, others) = left, right
    if wrappers == others and DELIMITERS[style] == DELIMITERS[other_style]:
        is_code = style & other_style & CODE and gap == " " and not is_loose
        return "code" if is_code else "text", gap, style, wrappers
    while wrappers != others[: len(wrappers)]:
        wrappers = wrappers[:-1]
    return "text", gap, 0, wrappers


def _image_source(image: HtmlElement) -> str | None:
    """As written. None for a tracking pixel, and for an image that is only a placeholder."""
    picture = next(image.iterancestors("picture"), None)
    sources = [] if picture is None else list(picture.iter("source"))
    candidates = [
        *(image.get(name, "") for name in _LAZY_SOURCES),
        *(_largest(image.get(name, "")) for name in _LAZY_SETS),
        "" if {image.get("width"), image.get("height")} <= {"0", "1"} else image.get("src", ""),
        _largest(image.get("srcset", "")),
        *(_largest(each.get("data-srcset") or each.get("srcset", "")) for each in sources[:3]),
    ]
    return next((url for url in map(str.strip, candidates) if url and url[:5] != "data:"), None)


def _largest(srcset: str) -> str:
    def size(candidate: tuple[str, str]) -> float:
        return float(match[0]) if (match := _SIZE.search(candidate[1])) else 1

    return str(max(SRCSET_CANDIDATE.findall(srcset), key=size, default=("", ""))[0])
