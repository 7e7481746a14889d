"""Who wrote a page and when, as a reader sees it: by the headline, or at the end of the text."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from lxml.html import HtmlElement

from pagecrawl.content.blocks import HEADINGS
from pagecrawl.content.dates import dates_in, iso_date
from pagecrawl.content.facts.view import Row, View, is_within, names_of
from pagecrawl.content.locales import Place

ROWS_ABOVE, ROWS_BELOW, ROWS_AT_END = 5, 25, 30
MAX_BYLINE_LENGTH = 200
MAX_NAME_WORDS = 6

_MODIFIED = re.compile(
    r"updat|modif|edited|revis|reviewed|aktuali[sz]|geändert|bearbeitet|\bstand\b|mise? à jour"
    r"|ac?tualiza|aggiorna|bijgewerkt|gewijzigd|обновл|оновл|güncelle|更新|修改|수정|تحديث",
    re.I,
)
_PUBLISHED = re.compile(
    r"publi[sécek]|posted|written|created|veröffentlicht|erstellt|erschienen|pubblicat|geplaatst"
    r"|опублик|yayın|发布|发表|發布|公開|投稿|配信|입력|등록|نشر",
    re.I,
)
_OTHER_DATE = re.compile(
    r"©|copyright|\b(?:expires?|until|deadline|ends|starts|born|died|joined|since|retrieved"
    r"|accessed|archived|effective|delivery|when|today|bis|heute)\b",
    re.I,
)
_DATE_LABEL = re.compile(
    r"\b(?:dat[aeo]|datum|fecha|time|on|am|vom|дата|tarih|tanggal)\b|时间|時間|日|تاريخ", re.I
)
_DATE_NAME = re.compile(r"(?<![a-z])(?:date|time)|datum|fecha|publish|posted|byline|meta(?![a-z])")
_PUBLISHED_NAME = re.compile(r"publish|(?:entry|post|article)[_-]*date")
_AUTHOR_NAME = re.compile(
    r"author(?!i[tz])|byline|autor(?!i[zs])|auteur|writer|creator.name|user.?name"
)
_BY = (
    r"(?:(?:written|posted|published|words|story|text|article|geschrieben|verfasst|écrit|publié"
    r"|rédigé|escrito|publicado|scritto|geschreven) )?(?:by|von|par|por|di|door|av|af|przez|oleh)"
    r"(?: ?: ?| |$)|(?:authors?|autor(?:in|a|e|en)?|auteure?|автор|yazar|penulis|text)(?: ?: ?|$)"
    r"|(?:作者|记者|記者|著者|撰文|文) ?[:：/／] ?|بقلم:? "
)
_LEADING_BY = re.compile(rf"\W*(?:{_BY})", re.I)
_INNER_BY = re.compile(
    rf"(?:^\W*|[\d|·•/–—,日-] ?|\b(?:\d*[ap]m|ago|uhr) |\bwas (?=written))(?:{_BY})", re.I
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


def shown_dates(view: View, place: Place) -> dict[str, str]:
    """Those of "published" and "modified" that the page shows."""
    found: dict[str, str] = {}
    strays: dict[str, str] = {}  # by their day: far from the headline, and with no label
    for row, before, is_near in _byline_rows(view):
        for iso, element, label, rest in _dates_of(row, place):
            has_label = re.search(r"[\w©]", label)
            label = label if has_label else before
            names = view.names_around(element, 3)
            is_modified = _MODIFIED.search(label) or (
                _MODIFIED.search(names) and not _PUBLISHED.search(label + names)
            )
            is_labelled = len(label) < 50 and (is_modified or _PUBLISHED.search(label))
            is_marked = element.tag == "time" or _DATE_NAME.search(names)
            is_byline = _INNER_BY.search(row.text) or len(rest.split()) <= (5 if has_label else 9)
            if is_near:
                is_own = bool(is_labelled or is_marked or (is_byline and not _is_data(element)))
            else:
                is_own = bool(is_labelled or _PUBLISHED_NAME.search(names))
            is_stray = is_marked or _INNER_BY.search(row.text) or len(rest.split()) < 3
            if not (is_own or is_stray) or _labels_another_date(label):
                continue
            if _is_another_pages(view, row, element):
                continue
            if is_own:
                found.setdefault("modified" if is_modified else "published", iso)
            elif not (is_modified or _is_data(element)):
                strays.setdefault(iso[:10], iso)
    if len(strays) == 1 and not found:
        [found["published"]] = strays.values()
    return found


def has_dateline(view: View, place: Place) -> bool:
    """Whether a date comes right after the headline, and not as the first of a list."""
    rows = (row for row in view.below[:2] if len(row.text) <= MAX_BYLINE_LENGTH)
    return view.headline is not None and any(
        not (is_within(element, "li", "td", "dl") or _is_another_pages(view, row, element))
        and (row is view.below[0] or not view.below[0].linked_text())
        and all(box.tag != "article" for box in view.boxes_around(element))
        for row in rows
        for _, element, _, _ in _dates_of(row, place)
    )


def shown_author(view: View) -> str | None:
    for row, before, is_near in _byline_rows(view):
        names = None
        if _NOT_WRITING.search(before) and before.lower().rstrip(": ").endswith("by"):
            continue
        marked = _marked_authors(view, row) if not _NOT_WRITING.match(row.text) else []
        by = _INNER_BY.search(row.text)
        if marked and (is_near or any(map(_is_signature, marked))):
            names = ", ".join(dict.fromkeys(filter(None, map(_marked_name, marked))))
        if not names and by and (is_near or len(by[0]) > 6):
            names = _names(_after(by.end(), [run.text for run in row.runs]))
        if not names and _LEADING_BY.fullmatch(before) and (is_near or len(before) > 6):
            names = _names(row.text)
        if names and not _is_another_pages(view, row, row.element):
            return names
    return None


def stated_author(text: str, site_name: str | None = None) -> str | None:
    """From a field that is meant to hold names, but may hold a whole byline or an address."""
    by = _LEADING_BY.match(text)
    name = re.split(r" [|·•–-] ", text[by.end() if by else 0 :])[0].strip(" ,")
    first, *others = name.split(", ")
    name = ", ".join([first, *takewhile(lambda n: n != site_name and not _ROLE.search(n), others)])
    is_address = re.match(r"https?:|www\.|/|\S*@", name)
    is_name = re.search(r"[^\W\d]", name) and not (is_address or _NO_NAME.fullmatch(name))
    return name if is_name else None


def _byline_rows(view: View) -> Iterator[tuple[Row, str, bool]]:
    """Short rows, likeliest first, with any label above and whether they are by the headline."""
    below, above = view.below, view.above[: ROWS_ABOVE + 1]
    # The first paragraph may be a summary above the byline.
    near = max(ROWS_ABOVE, min([ROWS_BELOW, *view.paragraphs[1:2]]))
    end = max(view.paragraphs, default=0)
    rows = [
        (row, below[n - 1] if n else None, n < near)
        for n, row in enumerate(below)
        if n < ROWS_BELOW or abs(n - end) < ROWS_AT_END
    ]
    rows[near:near] = [(a, b, True) for a, b in zip(above, [*above[1:], None], strict=False)]
    for row, before, is_near in rows:
        if len(row.text) <= MAX_BYLINE_LENGTH:
            is_label = before and len(before.text) < 30 and not re.search(r"\d", before.text)
            yield row, before.text if before and is_label else "", is_near


def _dates_of(row: Row, place: Place) -> Iterator[tuple[str, HtmlElement, str, str]]:
    """Each date with its element, the text that leads up to it, and all but itself."""
    text, label = "", ""
    for run in row.runs:
        time = run.element if run.element.tag == "time" else run.element.getparent()
        stamp = time.get("datetime") if time is not None and time.tag == "time" else None
        if time is not None and stamp and (iso := iso_date(stamp, place)):
            yield iso, time, label + re.split(r"\d", run.text)[0], ""
            label = ""
        else:
            label += run.text
        text += " " + run.text
    row, start = Row(" ".join(text.split()), row.runs), 0
    for found in dates_in(row.text, place):
        rest = row.text[: found.start] + row.text[found.end :]
        yield found.iso, row.element_at(found.start), row.text[start : found.start], rest
        start = found.end


def _labels_another_date(label: str) -> bool:
    """As "Founded:" does."""
    is_own = _PUBLISHED.search(label) or _MODIFIED.search(label) or _DATE_LABEL.search(label)
    return bool(_OTHER_DATE.search(label)) or (label.rstrip().endswith((":", "：")) and not is_own)


def _is_data(element: HtmlElement) -> bool:
    table = next(element.iterancestors("table"), None)
    return table is not None and table.find(".//th") is not None


def _is_another_pages(view: View, row: Row, element: HtmlElement) -> bool:
    is_listed = any(len(text.split()) > 5 and is_within(each, "a") for text, each in row.runs)
    return is_listed or view.is_teaser(element)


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
    by = _INNER_BY.search(" ".join("".join(texts).split()))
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
    text = text[: next((each.start for each in dates_in(text, Place("en", "US"))), None)]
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
