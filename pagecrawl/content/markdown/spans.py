"""The inside of a block as a flat list of spans, each with all the markup that applies to it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.blocks import Block, Part, contents, without_break_hints
from pagecrawl.content.editing import FORMULA, LINE_BREAK, SIGN
from pagecrawl.content.images import image_source
from pagecrawl.content.markdown.escaping import destination, escape, formula
from pagecrawl.content.visible.inline import STRUCK_TAGS
from pagecrawl.model.urls import resolve

MAX_WRAPPERS = 4

_CODE_TAGS = frozenset({"code", "kbd", "samp", "tt", "pre"})
_LINKED_SCHEMES = ("http:", "https:", "mailto:", "ftp:", "tel:")
_SPACES_AND_CORE = re.compile(r"(\s*+)(.*\S|)(\s*)", re.S)

Kind = Literal["text", "code", "markup"]
Wrapper = tuple[str, str]  # what opens and what closes a link, a superscript or a subscript


class Style(NamedTuple):
    wrappers: tuple[Wrapper, ...] = ()  # outermost first
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False

    @property
    def delimiter(self) -> str:
        return "~~" if self.struck else "**" * self.bold + "*" * self.italic

    @property
    def is_linked(self) -> bool:
        return any(opening == "[" for opening, _ in self.wrappers)

    def shared_with(self, other: "Style") -> "Style":
        """For the space between two spans: Markdown wants it outside of their markup."""
        pairs = enumerate(zip(self.wrappers, other.wrappers, strict=False))
        depth = next((n for n, (a, b) in pairs if a != b), len(other.wrappers))
        if self.wrappers == other.wrappers and self.delimiter == other.delimiter:
            return self._replace(code=self.code and other.code)
        return Style(self.wrappers[:depth])


class Span(NamedTuple):
    kind: Kind
    text: str  # a line break is "\n"
    style: Style


class SpanReader:
    def __init__(self, base: str, encoding: str, link_urls: bool) -> None:
        self._base = base
        self._encoding = encoding
        self._link_urls = link_urls

    def read(self, block: Block) -> list[Span]:
        """With white space collapsed, and none at either end."""
        spans: list[Span] = []
        gap, is_loose = "", False
        for span in self._raw_spans(block):
            before, core, after = "", span.text, ""
            if span.kind != "markup" and (match := _SPACES_AND_CORE.fullmatch(span.text)):
                before, core, after = match.groups()
                core = " ".join(core.split())
            gap += before
            is_loose |= bool(before) and not span.style.code
            if core:
                if gap and spans:
                    spans.append(_gap(gap, spans[-1].style.shared_with(span.style), is_loose))
                spans.append(span._replace(text=core))
                gap, is_loose = after, bool(after) and not span.style.code
        return spans

    def _raw_spans(self, block: Block) -> Iterator[Span]:
        style, box = Style(), block.box
        while box.parent and not {"a", *STRUCK_TAGS}.isdisjoint(box.path):
            if box.element.tag in ("a", *STRUCK_TAGS):  # around whole blocks
                style = self._styled(box.element, style)
            box = box.parent
        waiting: list[tuple[Part, Style]] = [(part, style) for part in reversed(block.parts)]
        while waiting:
            part, style = waiting.pop()
            if isinstance(part, str):
                # In a link's text, "]:" could pass for the definition of a link.
                is_code = style.code and not ("]" in part and style.is_linked)
                for line in re.split(f"({LINE_BREAK})", without_break_hints(part)):
                    yield Span("code" if is_code else "text", line, style)
            elif part.tag in ("img", FORMULA):
                yield Span("markup", self._markup(part), style._replace(code=False))
            elif part.tag != SIGN:
                inner = self._styled(part, style)
                waiting.extend((child, inner) for child in reversed(contents(part)))

    def _styled(self, element: HtmlElement, style: Style) -> Style:
        tag = element.tag
        if tag in _CODE_TAGS:
            return style._replace(code=True)
        if tag in ("b", "strong"):
            return style._replace(bold=True)
        if tag in ("i", "em"):
            return style._replace(italic=True)
        if tag in STRUCK_TAGS:
            return style._replace(struck=True)
        if tag in ("sup", "sub") and len(style.wrappers) < MAX_WRAPPERS:
            return style._replace(wrappers=(*style.wrappers, (f"<{tag}>", f"</{tag}>")))
        if tag == "a" and not style.is_linked and (url := self._url(element.get("href"))):
            return style._replace(wrappers=(*style.wrappers, ("[", f"]({url})")))
        return style

    def _markup(self, element: HtmlElement) -> str:
        if element.tag == FORMULA:
            return formula(element.text, "display" in element.attrib) if element.text else ""
        alt = escape(" ".join(element.get("alt", "").split()))
        if not self._link_urls:
            return alt
        return f"![{alt}]({url})" if (url := self._url(image_source(element))) else ""

    def _url(self, href: str | None) -> str | None:
        if href is None or not self._link_urls:
            return None
        url = resolve(self._base, href, self._encoding)
        return destination(url) if url and url.startswith(_LINKED_SCHEMES) else None


def _gap(spaces: str, style: Style, is_loose: bool) -> Span:
    """`is_loose` is for spaces that were not inside code."""
    if LINE_BREAK in spaces:
        return Span("text", "\n", style)
    return Span("code" if style.code and not is_loose else "text", " ", style)
