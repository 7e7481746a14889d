"""Dates as people and programs write them, in ISO 8601."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from pagecrawl.content.locales import Region

_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|\.)?"
_MONTH = r"(?P<name>(?:[^\W\d_]|[\u0900-\u0dff]){3,14})\.?"
_FORMS = [
    re.compile(rf"(?<![\d.])(?<!\d[/-]){form}(?!\d)", re.I)
    for form in (
        rf"{_YEAR}(?P<gap>[-/.]) ?(?P<month>\d\d?)(?P=gap) ?(?P<day>\d\d?)",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]?",
        rf"(?P<day>\d\d?)(?P<gap>[-/.]) ?(?P<either>\d\d?)(?P=gap) ?{_YEAR}",
        r"(?P<day>\d\d?)(?P<gap>[/.])(?P<either>\d\d)(?P=gap)(?P<year>[0-3]\d)(?![./]\d)",
        rf"{_DAY}[ /-]?(?:de |of |d['’])?{_MONTH},?[ /-]?(?:del? )?{_YEAR}",
        rf"\b{_MONTH} ?{_DAY}(?: ?, ?| ){_YEAR}",
        rf"{_YEAR}\.?[ -]{_MONTH}[ -](?P<day>\d\d?)",
        rf"(?P<day>\d\d?) tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}",
    )
]
_TIME = re.compile(
    r"(?:T|[ ,|·–-]{1,3}(?:(?:at|um|à|a las|às|alle|om|в) )?)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?"
    r" ?(?:([ap])\.?m\b\.?)? ?(?:(?:UTC|GMT)?([+-]\d\d):?(\d\d)|(Z|UTC|GMT)\b(?![+-]))?",
    re.I,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?")
_MAY_HOLD_DATE = re.compile(r"(?:1[89]|20)\d\d|\d[./]\d\d[./]\d\d")
_IN_URL = re.compile(
    r"(?<![^/_=-])((?:19|20)\d\d)([/_-]?)(\d\d?|[a-z]{3})\2(\d\d?)(?=[/_.]|-\D|-\d{3}|$)"
)
# What programs write when they have no date.
_PLACEHOLDERS = ("0000-", "0001-", "-0001", "1899-12-3", "1900-01-01", "1969-12-31", "1970-01-01")


class Found(NamedTuple):
    start: int
    end: int
    iso: str


def iso_date(text: str, region: Region) -> str | None:
    """Of a value that is meant to be a date; None unless it can be read in only one way."""
    text = " ".join(text.split())[:100]
    if is_placeholder(text):
        return None
    with suppress(ValueError, OverflowError):
        if _ISO.fullmatch(text) and datetime.fromisoformat(text):
            return text
        if re.fullmatch(r"(?:19|20)\d{6}(?:T\d{4,6}\S*)?", text):
            moment = datetime.fromisoformat(text)
            return (moment if "T" in text else moment.date()).isoformat()
        if re.fullmatch(r"1\d{9}(?:\d{3})?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC).isoformat()
        if re.match(r"[A-Z][a-z]{2},? (?:\d\d? [A-Z][a-z]{2} \d+|[A-Z][a-z]{2} \d+) \d+:", text):
            return parsedate_to_datetime(text).isoformat()
    return next((found.iso for found in dates_in(text, region)), None)


def is_placeholder(text: str) -> bool:
    return text.startswith(_PLACEHOLDERS)


def dates_in(text: str, region: Region) -> Iterator[Found]:
    """In order. Each has a day, a month and a year, and a time if one follows."""
    if not _MAY_HOLD_DATE.search(text):
        return
    end = 0
    for match in sorted((m for form in _FORMS for m in form.finditer(text)), key=re.Match.start):
        if match.start() >= end and (day := _day(match.groupdict(), region)):
            time = _TIME.match(text, match.end())
            end = (time or match).end()
            yield Found(match.start(), end, day + (_time(time) if time else ""))


def date_in_path(path: str) -> str | None:
    for year, gap, month, day in _IN_URL.findall(path):
        number = int(month) if month.isdigit() else Region().month(month)
        if number and (gap or len(month + day) == 4):
            with suppress(ValueError):
                return date(int(year), number, int(day)).isoformat()
    return None


def _day(parts: dict[str, str], region: Region) -> str | None:
    year, day = int(parts["year"]), int(parts["day"])
    if "name" in parts:
        month = region.month(parts["name"]) or 0
    elif "month" in parts:
        month = int(parts["month"])
    else:
        month = int(parts["either"])
        if year < 100 and parts["gap"] == "." and region.language in ("", "en"):
            return None  # more likely the number of a version
        is_plain = day > 12 or day == month or parts["gap"] == "."
        if (day_first := month <= 12 and (is_plain or region.writes_day_first())) is None:
            return None
        if not day_first:
            day, month = month, day
    with suppress(ValueError):
        return date(year + 2000 * (year < 100), month, day).isoformat()
    return None


def _time(match: re.Match[str]) -> str:
    hours, minutes, seconds, half, zone_hours, zone_minutes, utc = match.groups()
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    zone = f"{zone_hours}:{zone_minutes}" if zone_hours else "Z" if utc else ""
    time = f"T{hour:02}:{int(minutes):02}:{int(seconds or 0):02}{zone}"
    with suppress(ValueError):
        datetime.fromisoformat("2000-01-01" + time)
        return time
    return ""
