"""Who wrote a page, as a reader sees it."""

import re
from itertools import islice, takewhile

from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS
from pagecrawl.content.dates import dates_in
from pagecrawl.content.facts.bylines import INNER_BY, LEADING_BY, bylines_of, is_another_pages
from pagecrawl.content.facts.view import Row, View, names_of
from pagecrawl.content.locales import Region

MAX_NAME_WORDS = 6

_AUTHOR_NAME = re.compile(
    r"author(?!i[tz])|byline|autor(?!i[zs])|auteur|writer|creator.name|user.?name"
)
_NOT_WRITING = re.compile(r"review|edit(?:ed|or)|fact.?check|photo|foto|image|sponsor", re.I)
_NAME_END = re.compile(
    r"[|·•»<(（@\d:/]|\s[-–—]\s|(?<=\w{3})\.\s|\s(?:on|in|at|for|am|le|el|em|il|op)(?:\s|$)"
    r"|(?i:\b(?:last |updated|published|posted|reviewed|edited|follow|share))"
)
_AND = re.compile(r",? (?:and|with|und|et|y|e|en|и|&) |\s*[,;、]\s*")
_PARTICLE = re.compile(r"(?:van|von|de[rnl]?|d[aiou]s?|l[ae]|al|el|bin|ten|ter|zu|of|the)$|d['’]")
_NO_NAME = re.compile(
    r"\b(?:about|authors?|more|view|read|posts?|comments?|profile|bio|home|contents|min|by"
    r"|unknown|null|undefined|none|e-?mail|website|twitter|facebook|linkedin|youtube|instagram)\b"
    r"|^(?:mon|tue|wed|thu|fri|sat|sun)$",
    re.I,
)
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|director|manager|founder|ceo|cto|head"
    r"|specialist|senior|president|expert|analyst|redakteur(?:in)?|journalist\w*|ph\.?d|m\.?d)\b",
    re.I,
)


def shown_author(view: View) -> str | None:
    for byline in bylines_of(view):
        row, before, _, is_near = byline
        names = None
        if _NOT_WRITING.search(before) and before.lower().rstrip(": ").endswith("by"):
            continue
        marked = _marked_authors(view, row) if not _NOT_WRITING.match(row.text) else []
        by = INNER_BY.search(row.text)
        if marked and (is_near or any(map(_is_signature, marked))):
            names = ", ".join(dict.fromkeys(filter(None, map(_marked_name, marked))))
        if not names and by and (is_near or len(by[0]) > 6):
            names = _names(_after(by.end(), [run.text for run in row.runs]))
        if not names and LEADING_BY.fullmatch(before) and (is_near or len(before) > 6):
            names = _names(row.text)
        if names and not is_another_pages(view, byline, row.element):
            return names
    return None


def stated_author(text: str, site_name: str | None = None) -> str | None:
    """From a field that is meant to hold names, but may hold a whole byline or an address."""
    by = LEADING_BY.match(text)
    name = re.split(r" [|·•–-] ", text[by.end() if by else 0 :])[0].strip(" ,")
    first, *others = name.split(", ")
    name = ", ".join([first, *takewhile(lambda n: n != site_name and not _ROLE.search(n), others)])
    is_address = re.match(r"https?:|www\.|/|\S*@", name)
    is_name = re.search(r"[^\W\d]", name) and not (is_address or _NO_NAME.fullmatch(name))
    return name if is_name else None


def _marked_authors(view: View, row: Row) -> list[HtmlElement]:
    """The innermost elements that are called an author, or link to one's page."""
    found = {}
    for text, element in row.runs:
        for box in islice(view.boxes_around(element), 3) if text.strip() else ():
            address = box.get("href", "")
            if _AUTHOR_NAME.search(names_of(box)) or re.search(r"/aut(?:h?or|eur)\w*/.", address):
                is_name = element.tag in ("a", *HEADINGS) or "name" in names_of(element)
                found[element if is_name else box] = is_name
                break
    return [box for box, is_name in found.items() if is_name] or list(found)


def _is_signature(element: HtmlElement) -> bool:
    """Far from the headline, an "author" may also be that of a quotation or a book."""
    pattern = r"author.?(?:name|title|link|box|bio)|(?:post|entry|article).author|byline"
    names = " ".join(map(names_of, (element, *islice(element.iterancestors(), 2))))
    return "author" in element.get("rel", "") or re.search(pattern, names) is not None


def _marked_name(element: HtmlElement) -> str | None:
    texts = list(map(str, islice(element.itertext(), 20)))
    by = INNER_BY.search(" ".join("".join(texts).split()))
    text = _after(by.end() if by else 0, texts)
    is_handle = element.tag == "a" and re.fullmatch(r"[^\W\d][\w.-]{2,30}", text)
    return stated_author(text) if is_handle else _names(text)


def _after(start: int, texts: list[str]) -> str:
    """Elements' texts as one line, from `start` to where a whole name ends with its element."""
    skipped = len(" ".join("".join(texts).split())[:start].replace(" ", ""))
    first, *others = re.sub(rf"^(?:[\s\0]*[^\s\0]){{{skipped}}}", "", "\0".join(texts)).split("\0")
    line = first
    for text in others:
        last = _AND.split(" ".join(line.split()) + " ")[-1]
        if len(last.split()) > 1 and text.strip() and not _AND.match(f" {text.strip()} "):
            break
        line += " " + text
    return " ".join(line.split())


def _names(text: str) -> str | None:
    """The names with which a text starts."""
    text = text[: next((each.start for each in dates_in(text, Region("en", "US"))), None)]
    names: list[str] = []
    for name in _AND.split(_NAME_END.split(text)[0].strip(" ,.-–—")):
        words = name.split()
        are_capitals = all(not word[0].islower() or _PARTICLE.match(word) for word in words)
        if not (0 < len(words) <= MAX_NAME_WORDS and are_capitals and name[0].isalpha()):
            break
        is_single = len(words) == 1 and name.isascii()
        if _NO_NAME.search(name) or (names and (is_single or _ROLE.search(name))):
            break
        names.append(name)
    return ", ".join(dict.fromkeys(names)) or None
