"""When a page was published and changed, as a reader sees it."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from pagecrawl.content.dates import dates_in, iso_date
from pagecrawl.content.facts.bylines import (
    INNER_BY,
    MAX_BYLINE_LENGTH,
    ROWS_BESIDE,
    bylines_of,
    is_another_pages,
)
from pagecrawl.content.facts.view import Row, View, names_of
from pagecrawl.content.locales import Region

MAX_LABEL_LENGTH = 50
MAX_STAMP_LENGTH = 45
MAX_WORDS_BESIDE = 5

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
_ZONES = timedelta(hours=12)
_PLACE = re.compile(r"[^\d]{2,40}[,(–—-] ?(?:den |le |am )?")
_SEPARATOR = re.compile(r"[|·•»]| [–—/-] ")


class _Date(NamedTuple):
    iso: str
    element: HtmlElement
    label: str  # the text that leads up to it
    words_beside: int  # in its part of the row
    is_stamp: bool  # written for programs, as in <time datetime>


def shown_dates(view: View, region: Region) -> dict[str, str]:
    """The "published" and "modified" that the page shows; or else its one "stray" date."""
    found: dict[str, str] = {}
    strays: dict[str, str] = {}  # by their day: far from the headline, and with no label
    for byline in bylines_of(view):
        for iso, element, label, words_beside, is_stamp in _dates_of(byline.row, region):
            label = label if re.search(r"[\w©]", label) else byline.label
            if _labels_another_date(label) or is_another_pages(view, byline, element):
                continue
            names = view.names_around(element, 3)
            field = _field_named(label[-MAX_LABEL_LENGTH:], names_of(element), names)
            is_labelled = len(label) < MAX_LABEL_LENGTH and _field_named(label)
            is_marked = is_stamp or element.tag == "time" or _DATE_NAME.search(names)
            is_byline = INNER_BY.search(byline.row.text) or words_beside <= (
                MAX_WORDS_BESIDE if byline.is_near else 2
            )
            is_likely = is_marked or (is_byline and not _is_data(element))
            if byline.place > min(view.paragraphs, default=ROWS_BESIDE):
                is_likely = is_likely and not view.is_in_later_section(element)
            if is_labelled or _PUBLISHED_NAME.search(names) or (is_likely and byline.is_near):
                found.setdefault(field or "published", iso)
            elif is_likely and field != "modified" and (byline.place >= 0 or is_stamp):
                strays.setdefault(iso[:10], iso)
    for number in view.paragraphs[:1]:  # "Berlin, 20 June 2019 - The ferry"
        opening = view.below[number].text[: 2 * MAX_LABEL_LENGTH]
        for start, end, iso in islice(dates_in(opening, region), 1):
            if _PLACE.fullmatch(opening[:start]) and re.match(
                r"\)? ?(?:[–—:]|--? |/\w)", opening[end:]
            ):
                strays = {iso[:10]: iso}
    if len(strays) == 1 and not found:
        [found["stray"]] = strays.values()
    return found


def has_dateline(view: View, region: Region) -> bool:
    """Whether a date comes right after the headline, and not as the first of a list."""
    rows = [row for row in view.below[: ROWS_BESIDE + 1] if len(row.text) <= MAX_BYLINE_LENGTH]
    dates = [(n, each) for n, row in enumerate(rows) for each in _dates_of(row, region)]
    if view.headline is None or len({number for number, _ in dates}) != 1:
        return False
    number, first = dates[0]
    return (
        number < 3
        and not view.is_teaser(first.element)
        and all(len(row.linked_text().split()) < 3 for row in rows[:number])
        and all(box.tag != "article" for box in view.boxes_around(first.element))
    )


def local_date(stated: str, shown: str | None) -> str:
    """A time in UTC may fall on another day than the one that the page tells its readers."""
    if shown and stated.endswith(("Z", "+00:00")) and "1900" < stated < "2100":
        moment, day = datetime.fromisoformat(stated), date.fromisoformat(shown[:10])
        if moment.date() != day and day in (
            each.date() for each in (moment - _ZONES, moment + _ZONES)
        ):
            return shown
    return stated


def _dates_of(row: Row, region: Region) -> Iterator[_Date]:
    label, last = "", None
    for text, element in row.runs:
        holder = next(element.iterancestors("time"), element)
        stamp = holder.get("datetime") or holder.get("title", "")
        if holder is last:
            continue
        if len(stamp) < MAX_STAMP_LENGTH and _is_stamp(stamp) and (iso := iso_date(stamp, region)):
            shown = holder.text_content()[:MAX_BYLINE_LENGTH]
            iso, lead = local_date(iso, iso_date(shown, region)), re.split(r"\d", shown)[0]
            yield _Date(iso, holder, label + lead, 0, is_stamp=True)
            label, last = "", holder
        else:
            label += text
    text, start = " ".join(" ".join([run.text for run in row.runs]).split()), 0
    for found in dates_in(text, region):
        before, after = text[start : found.start], text[found.end :]
        beside = f"{_SEPARATOR.split(before)[-1]} {_SEPARATOR.split(after)[0]}"
        element = Row(text, row.runs).element_at(found.start)
        yield _Date(found.iso, element, before, len(beside.split()), is_stamp=False)
        start = found.end


def _is_stamp(text: str) -> bool:
    """As opposed to a title that mentions a date."""
    return bool(text) and len(re.findall(r"[^\W\d]{4,}", text)) <= 2


def _field_named(*texts: str) -> str | None:
    """By the first of the texts that tells. Themes call an unchanged date both."""
    for number, text in enumerate(texts):
        is_published, is_modified = _PUBLISHED.search(text), _MODIFIED.search(text)
        if is_modified and not (is_published and number):
            return "modified"
        if is_published:
            return "published"
    return None


def _labels_another_date(label: str) -> bool:
    """As "Founded:" does."""
    is_own = _PUBLISHED.search(label) or _MODIFIED.search(label) or _DATE_LABEL.search(label)
    return bool(_OTHER_DATE.search(label)) or (label.rstrip().endswith((":", "：")) and not is_own)


def _is_data(element: HtmlElement) -> bool:
    table = next(element.iterancestors("table"), None)
    return table is not None and table.find(".//th") is not None
