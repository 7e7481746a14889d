"""Each piece of code as one <pre> that holds only text: no line numbers, no buttons."""

import re
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from pagecrawl.content.blocks import BLOCK_TAGS, Part, contents
from pagecrawl.content.editing import GONE, all_text, become, discard

GUTTER_CLASSES = (
    r"linenos?|lnt?|line-?(?:number|num|no)s?|gutter|blob-num|hljs-ln-numbers|rouge-gutter"
    r"|react-syntax-highlighter-line-number"
)
LANGUAGE = "data-language"  # the attribute of a <pre> that names it

_NUMBERS = re.compile(r"[\d\s.:|]*")
_NOT_SELECTABLE = re.compile(r"user-select\s*:\s*none")
_LANGUAGE_CLASS = re.compile(
    r"(?<!\S)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode )([\w+#-]+)", re.A
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}", re.A)
_NO_LANGUAGE = frozenset({"default", "none", "fallback", "sourceCode", "plaintext"})
_LINE_CLASS = re.compile(r"(?<![^\s_-])line(?!\S)")
_HAS_ONLY_COLOURS = etree.XPath(
    "not(descendant::*[not(self::span or self::code or self::a) or contains(@style, 'select')])"
)
_WRAPPERS = frozenset({"div", "figure", "table", "tbody", "tr", "td"})
_TABLE_TAGS = ("table", "tbody", "thead", "tr", "td", "th")


def simplify(root: HtmlElement, gutters: list[HtmlElement]) -> None:
    """`gutters` are the elements of GUTTER_CLASSES."""
    for gutter in gutters:
        if _NUMBERS.fullmatch(all_text(gutter)):
            _remove_gutter(gutter)
    for pre in list(root.iter("pre", "xmp", "listing", "code")):
        if pre.tag == "code" and not _is_in_lines(pre):
            continue
        _remove_number_column(pre)
        language = _language(pre)
        become(pre, "pre", _code_of(pre))
        pre.set(LANGUAGE, language)


def _is_in_lines(code: HtmlElement) -> bool:
    return len(code) > 0 and code[-1].tag == "div"


def _remove_gutter(gutter: HtmlElement) -> None:
    if next(gutter.iterancestors("pre", "code"), None) is not None:
        discard(gutter)
    elif gutter.tag == "td" and re.search("code|line", _class_after(gutter)):
        table = next(gutter.iterancestors("table"), None)
        if table is not None and table.find(".//pre") is None:  # a row for each line
            table.tag = "pre"
            discard(gutter)


def _class_after(cell: HtmlElement) -> str:
    following = cell.getnext()
    return "" if following is None else following.get("class", "")


def _remove_number_column(pre: HtmlElement) -> None:
    """Highlighters set a column of numbers beside the code, in a table of one row."""
    cell = next(pre.iterancestors("td"), None)
    numbers = None if cell is None else cell.getprevious()
    if cell is None or numbers is None or numbers.getprevious() is not None:
        return
    is_column = numbers.find(".//pre") is not None or "lineno" in numbers.get("class", "")
    if is_column and _NUMBERS.fullmatch(all_text(numbers)):
        discard(numbers)
        for table in islice(cell.iterancestors("table"), 1):
            for part in list(table.iter(*_TABLE_TAGS)):
                part.tag = "div"


def _code_of(pre: HtmlElement) -> str:
    if len(pre) == 0:
        return pre.text or ""
    lines_are_spans = "\n" not in (text := all_text(pre)).strip()
    if not lines_are_spans and _HAS_ONLY_COLOURS(pre):
        return text
    pieces = ["\n"]
    waiting: list[Part | int] = [*reversed(contents(pre))]
    after_line = False
    while waiting:
        part = waiting.pop()
        if isinstance(part, int):  # the end of a line that began at this piece
            if not pieces[-1].endswith("\n") or len(pieces) == part:
                pieces.append("\n")
            after_line = True
        elif isinstance(part, str):
            if not (after_line and part.isspace()):
                pieces.append(part)
            after_line = False
        elif part.tag == "br":
            pieces.append("\n")
        elif not _is_ornament(part):
            if _is_line(part, lines_are_spans):
                if not pieces[-1].endswith("\n"):
                    pieces.append("\n")
                waiting.append(len(pieces))
            after_line = False
            waiting.extend(reversed(contents(part)))
    return "".join(pieces)


def _is_line(element: HtmlElement, lines_are_spans: bool) -> bool:
    if element.tag in BLOCK_TAGS:
        return element.tag != "td"
    return lines_are_spans and bool(_LINE_CLASS.search(element.get("class", "")))


def _is_ornament(element: HtmlElement) -> bool:
    if element.tag in (GONE, "button"):
        return True
    style = element.get("style")
    return bool(style and _NOT_SELECTABLE.search(style) and all_text(element).strip().isdecimal())


def _language(pre: HtmlElement) -> str:
    near = [*islice(pre.iter("code"), 1), pre]
    for ancestor in islice(pre.iterancestors(), 6):
        if ancestor.tag not in _WRAPPERS:
            break
        near.append(ancestor)
    for element in near:
        names = _LANGUAGE_CLASS.findall(element.get("class", ""))
        for name in (element.get("data-lang"), element.get(LANGUAGE), *names):
            if name and _LANGUAGE_NAME.fullmatch(name):
                return "" if name in _NO_LANGUAGE else name
    return ""
