"""The Markdown inside a block: links, images, code and emphasis. All else is escaped."""

import re
from collections.abc import Iterable

from lxml.html import HtmlElement

from pagecrawl.content.blocks import LINE_BREAK, Block, Part, collapse, contents, whole_text
from pagecrawl.urls import resolve

MAX_DEPTH = 30

_EMPHASIS = {"b": "**", "strong": "**", "em": "*", "i": "*"}
_CODE_TAGS = frozenset({"code", "kbd", "samp", "tt"})
_LINKED_SCHEMES = ("http:", "https:", "mailto:", "ftp:")
_SPECIAL = re.compile(r"[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_URL_ESCAPES = str.maketrans({each: f"%{ord(each):02X}" for each in " ()<>\\`"})


class InlineWriter:
    def __init__(self, base: str, encoding: str, unread: set[HtmlElement]) -> None:
        self._base = base
        self._encoding = encoding
        self._unread = unread

    def write(self, block: Block) -> str:
        text = self._parts(block.parts, ())
        if "a" in block.path and not block.links():  # a link around whole blocks
            text = self._link(next(block.element.iterancestors("a"), block.element), text)
        return collapse(text)

    def _parts(self, parts: Iterable[Part], around: tuple[str, ...]) -> str:
        return "".join(
            _escape(part) if isinstance(part, str) else self._element(part, around)
            for part in parts
            if part not in self._unread
        )

    def _element(self, element: HtmlElement, around: tuple[str, ...]) -> str:
        tag = str(element.tag)
        if tag == "br":
            return LINE_BREAK
        if tag == "img":
            url = self._url(element.get("src"))
            return f"![{_escape(element.get('alt', ''))}]({url})" if url else ""
        if tag in _CODE_TAGS:
            return _code(element)
        if len(around) > MAX_DEPTH:
            return _escape(whole_text(element))
        mark = _EMPHASIS.get(tag, "")
        text = self._parts(contents(element), (*around, mark))
        if tag == "a":
            return self._link(element, text)
        return _wrap(mark, text, mark) if mark and mark not in around else text

    def _link(self, link: HtmlElement, text: str) -> str:
        url = self._url(link.get("href"))
        return _wrap("[", text, f"]({url})") if url else text

    def _url(self, href: str | None) -> str | None:
        url = resolve(self._base, href, self._encoding) if href else None
        return url.translate(_URL_ESCAPES) if url and url.startswith(_LINKED_SCHEMES) else None


def fence_for(code: str, least: int) -> str:
    """More backticks than the code has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _code(element: HtmlElement) -> str:
    code = whole_text(element)
    fence, pad = fence_for(code, 1), " " if "`" in code else ""
    written = element.text_content()
    before, after = (" " if end.isspace() else "" for end in (written[:1], written[-1:]))
    return f"{before}{fence}{pad}{code}{pad}{fence}{after}" if code else before


def _wrap(opening: str, text: str, closing: str) -> str:
    """Markdown wants the spaces outside of the marks."""
    core = text.strip(" \t\r\n\xa0" + LINE_BREAK)
    return text.replace(core, opening + core + closing, 1) if core else text


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
