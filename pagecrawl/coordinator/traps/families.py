"""A family: the URLs of one shape on one host, and how its pages have turned out."""

from collections import deque
from typing import Literal

from pagecrawl.coordinator.traps.shapes import Shape
from pagecrawl.records import Target

PATIENCE = 8  # pages in a row without news, and one more for each page that had some
MAX_PATIENCE = 300
SAMPLES = 6  # of a dry family, and more by its record
CHAIN_SAMPLES = 250  # a calendar may have years between two events
CHAIN_WIDTH = 24
LINKS_A_SAMPLE = 10  # of those that pages with news have to a dry family

News = Literal[
    "text",  # words that the host has not shown before
    "links",  # a new URL in another family, which has had news
    "label",  # a new number, or a new word from its own URL
    "variant",  # old words alone, put together in a new way
    "none",
]


class Family:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.reserve: deque[Target] = deque()  # held back, oldest first
        self.out = 0  # requests under way
        self.pages_with_news = 0
        self.pages_without_news = 0  # in a row
        self.pages_without_text = 0  # in a row
        self.has_led_out = False  # to other families' pages, as a listing does
        self.multiplies = False  # its pages without news have led to more URLs
        self._run_of_news = 0
        self._feeds_itself = False
        self._samples_taken = 0
        self._good_links = 0

    def hear(self, news: News, leads_on: bool, feeds_itself: bool) -> None:
        self.pages_without_text = self.pages_without_text + 1 if news in ("links", "none") else 0
        if news == "none":
            self.pages_without_news += 1
            self._run_of_news = 0
            self.multiplies |= leads_on
            self._feeds_itself |= feeds_itself
        else:
            self.pages_with_news += news in ("text", "links")
            self._run_of_news += 1
            self.pages_without_news = self._samples_taken = 0

    def hold(self, target: Target, from_page_with_news: bool) -> None:
        self.reserve.append(target)
        self._good_links += from_page_with_news

    @property
    def has_room(self) -> bool:
        """Requests under way count as if they brought nothing, so that few are wasted."""
        return self.out + self.pages_without_news < self._patience + min(
            MAX_PATIENCE, self._run_of_news
        )

    @property
    def is_proven(self) -> bool:
        return bool(self.pages_with_news or self._run_of_news)

    @property
    def is_promising(self) -> bool:
        return self.pages_without_text < PATIENCE

    def take_sample(self) -> Target | None:
        """Oldest first, so that a few filters go before many, and near dates before far ones."""
        allowed = SAMPLES + self._patience - PATIENCE + self._good_links // LINKS_A_SAMPLE
        if self._feeds_itself and len(self.reserve) <= CHAIN_WIDTH:
            allowed += CHAIN_SAMPLES
        if not self.reserve or self._samples_taken >= allowed:
            return None
        self._samples_taken += 1
        return self.reserve.popleft()

    @property
    def _patience(self) -> int:
        return min(MAX_PATIENCE, PATIENCE + self.pages_with_news)
