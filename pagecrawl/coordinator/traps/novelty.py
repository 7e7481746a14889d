"""Whether a surveyed page has anything that the crawl has not seen."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from pagecrawl.coordinator.traps.families import Family, News
from pagecrawl.coordinator.traps.shapes import is_paged
from pagecrawl.records import PageSurvey

MAX_REMEMBERED = 400_000  # hashes; then the older half is forgotten


class Lesson(NamedTuple):
    """What one page taught. A resumed run learns the same from these."""

    url: str
    referrer: str | None
    news: News
    hashes: list[int]  # that were new
    content: int  # a digest of its text and links
    leads_on: bool  # to any new URL
    feeds_itself: bool  # with a new URL in its own family
    deepens: bool  # it links to a new URL with a longer path than its own, which is long
    relisted: int  # a digest of its links to known pages


class Seen:
    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def unseen(self, hashes: Iterable[int]) -> set[int]:
        return set(hashes) - self._newer - self._older

    def add(self, hashes: Iterable[int]) -> None:
        self._newer.update(hashes)
        if len(self._newer) > MAX_REMEMBERED // 2:
            self._older, self._newer = self._newer, set()


def news_in_text(
    url: str, survey: PageSurvey, family: Family, seen: Seen
) -> tuple[News, list[int]]:
    """And the hashes that are new."""
    words = seen.unseen(array("I", survey.words))
    # A product's number is in the listing too, so numbers are new or old within a section.
    salt = crc32("/".join(family.shape.segments).encode())
    labels = seen.unseen(label ^ salt for label in array("I", survey.labels))
    variants = seen.unseen([survey.variant])
    hashes = [*words, *labels, *variants]
    if words:
        return "text", hashes
    # The next page of a listing that has run out always shows a new number.
    if family.has_led_out and is_paged(url):
        return "none", hashes
    return "label" if labels else "variant" if variants else "none", hashes
