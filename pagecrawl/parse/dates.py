"""Dates in URLs and among a page's words, by which a calendar is told from a site with news."""

from pagecrawl.patterns import late_pattern

_DATE_WORDS = r"date|day|week|month|year|cal|calendar|ym|ymd"
_MONTHS = r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATED = late_pattern(
    rf"(?<![a-z])(?:{_DATE_WORDS})(?![a-z])|(?:date|calendar)=|(?:^|[/=])(?:19|2\d)\d\d[-/_]\d\d?(?!\d)"
    rf"|(?<![a-z])y=\d+[&;]m=|(?<![a-z])m=\d+[&;]y=|(?<![a-z])(?:{_MONTHS})[a-z]*[-/_]\d{{4}}"
)
_NAMES_IN_DATES = late_pattern(rf"(?:{_MONTHS}|mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}}".encode())
_NUMBERS_IN_DATES = late_pattern(rb"[0-5]?\d(?:st|nd|rd|th)?|[12]\d\d\d")


def is_dated(url: str) -> bool:
    return _DATED.search(url.split("/", 3)[3].lower()) is not None


def without_dates(lines: list[list[bytes]], in_url: set[bytes]) -> list[list[bytes]]:
    """Of lines of lower-case words. Those of the page's own URL count as its date."""

    def is_date(word: bytes) -> object:
        return (
            word in in_url or _NUMBERS_IN_DATES.fullmatch(word) or _NAMES_IN_DATES.fullmatch(word)
        )

    return list(filter(None, ([word for word in line if not is_date(word)] for line in lines)))
