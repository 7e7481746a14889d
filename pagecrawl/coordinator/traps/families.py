"""A family: the URLs of one shape on one host, and how its pages have turned out."""

from collections import deque
from typing import Literal

from pagecrawl.coordinator.traps.shapes import Shape
from pagecrawl.records import Target

PATIENCE = 8  # pages without news, after which a family is dry
PAGES_A_LITTLE_NEWS = 2  # how many of those a new label or variant makes up for
MAX_RECORD = 300
SAMPLES = 6  # of a dry family, and more by its record
CHAIN_SAMPLES = 250  # a calendar may have years between two events
FILTER_SAMPLES = 300  # an item may be listed only under a few combinations of many filters
CHAIN_WIDTH = 24
LINKS_A_SAMPLE = 10  # of those that pages with news have to a dry family

News = Literal[
    "text",  # words that the host has not shown before
    "label",  # a new number, or a new word from its own URL
    "variant",  # old words alone, put together in a new way
    "none",
]


class Family:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.reserve: deque[Target] = deque()  # held back, oldest first
        self.out = 0  # requests under way
        self.pages_without_news = 0  # in a row
        self.has_led_out = False  # to other families' news, as a listing does
        self.multiplies = False  # its pages without news have led to more URLs
        self._feeds_itself = False  # and to more of its own
        self._room = PATIENCE  # for pages without news
        self._record = 0  # its pages with news
        self._samples_taken = 0
        self._good_links = 0

    def hear(self, news: News, leads_on: bool, feeds_itself: bool) -> None:
        if news == "none":
            self.pages_without_news += 1
            self._room = max(0, self._room - 1)
            self.multiplies |= leads_on
            self._feeds_itself |= feeds_itself
        else:
            self._record = min(MAX_RECORD, self._record + 1)
            self._gain(news)

    def credit(self, news: News) -> None:
        """One of its pages has led to this news in another family."""
        self.has_led_out = True
        self._gain(news)

    def hold(self, target: Target, from_page_with_news: bool) -> None:
        self.reserve.append(target)
        self._good_links += from_page_with_news and not self.multiplies

    @property
    def has_room(self) -> bool:
        """Requests under way count as if they brought nothing, so that few are wasted."""
        return self.out < self._room

    @property
    def is_proven(self) -> bool:
        return self._record > 0

    def take_sample(self) -> Target | None:
        """Oldest first, so that a few filters go before many, and near dates before far ones."""
        allowed = SAMPLES + self._record // 2 + self._good_links // LINKS_A_SAMPLE
        if self._feeds_itself and len(self.reserve) <= CHAIN_WIDTH:
            allowed += CHAIN_SAMPLES
        elif self.shape.names is None and self._feeds_itself:
            allowed += FILTER_SAMPLES
        # A resumed run knows of earlier samples only by their pages.
        taken = max(self._samples_taken, self.pages_without_news - PATIENCE - self._record)
        if not self.reserve or taken >= allowed:
            return None
        self._samples_taken += 1
        return self.reserve.popleft()

    def _gain(self, news: News) -> None:
        self.pages_without_news = 0
        self._room = min(PATIENCE + self._record, self._room + PAGES_A_LITTLE_NEWS)
        if news == "text":
            self._room, self._samples_taken = max(self._room, PATIENCE), 0
        else:
            self._samples_taken = max(0, self._samples_taken - PATIENCE)
