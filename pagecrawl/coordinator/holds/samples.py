"""What sample renderings have shown of one host: where a browser adds links or text.

The pages of a *part* have the same top folder, the same scripts and the same empty containers.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from pagecrawl.model.records import Outline

# What a host on which rendering adds nothing may cost: so many samples, or one in so many pages.
FIRST_SAMPLES = 5
PAGES_A_SAMPLE = 50
SAMPLES_OF_A_NEW_PART = 2  # where the host is known to need a browser elsewhere
SAMPLES_OF_A_BUSY_PART = 20  # whose pages each load data of their own, so far to no effect
MAX_HINTED_SAMPLES = 20
MIN_NEW_WORDS = 5
MORE_WORDS_THAN_A_BANNER = 80
COMPARED_SAMPLES = 20


@dataclass(eq=False)
class Part:
    key: str
    needs_browser: bool = False
    pages: int = 0
    samples: int = 0
    passed_over: int = 0  # pages that were stored as the server sent them
    data_asked: set[frozenset[str]] = field(default_factory=set)  # by each sample


class Gain(NamedTuple):
    """What a rendering has that its source has not."""

    words: frozenset[str]
    links: frozenset[str]


class Samples:
    def __init__(self) -> None:
        self.parts: dict[str, Part] = {}
        self._pages = 0
        self._taken = 0
        self._taken_on_hints = 0
        self._has_paid = False  # some part needs a browser
        self._traits: set[int] = set()  # that some sample has had
        self._latest: deque[tuple[Part, Gain]] = deque(maxlen=COMPARED_SAMPLES)
        self._on_every_page: Gain | None = None  # a cookie banner, a menu

    def part(self, key: str) -> Part:
        return self.parts.get(key) or self.parts.setdefault(key, Part(key))

    def takes(self, part: Part, outline: Outline) -> bool:
        """Count a page, and say whether it is to be a sample."""
        self._pages += 1
        part.pages += 1
        has_new_hint = not self._traits.issuperset(outline.hints)
        if has_new_hint and self._taken_on_hints < MAX_HINTED_SAMPLES:
            self._taken_on_hints += 1
        elif not self._is_due(part, outline):
            return False
        self._taken += 1
        part.samples += 1
        self._traits.update(outline.traits)
        return True

    def hear(self, part: Part, gain: Gain, data: Iterable[str]) -> list[Part]:
        """Returns the parts that turn out to need a browser."""
        if asked := frozenset(data):
            part.data_asked.add(asked)
        common = self._on_every_page or gain
        self._on_every_page = Gain(common.words & gain.words, common.links & gain.links)
        self._latest.append((part, gain))
        parts = dict.fromkeys(each for each, _ in self._latest if not each.needs_browser)
        return [self.promote(each) for each in parts if self._has_gained(each)]

    def promote(self, part: Part) -> Part:
        part.needs_browser = self._has_paid = True
        return part

    def is_worth_keeping(self, gain: Gain) -> bool:
        """Of the latest sample. What all pages gain alike is kept once."""
        return any(gain if len(self._latest) == 1 else self._own(gain))

    def _is_due(self, part: Part, outline: Outline) -> bool:
        if len(part.data_asked) > 1 and part.samples < SAMPLES_OF_A_BUSY_PART:
            return True
        if self._has_paid:
            return part.samples < SAMPLES_OF_A_NEW_PART + part.pages // PAGES_A_SAMPLE
        left = max(FIRST_SAMPLES, self._pages // PAGES_A_SAMPLE) - self._taken
        # The last are saved for pages that are less and less like any sample so far.
        if not self._traits.issuperset(outline.traits):
            return left > 0
        return left > (2 if part.samples else 1)

    def _has_gained(self, part: Part) -> bool:
        gains = [gain for each, gain in self._latest if each is part]
        if any(len(gain.words) > MORE_WORDS_THAN_A_BANNER for gain in gains):
            return True
        own = set(filter(any, map(self._own, gains)))
        return len(own) > 1 or any(gain.links or len(gain.words) >= MIN_NEW_WORDS for gain in own)

    def _own(self, gain: Gain) -> Gain:
        common = self._on_every_page or gain
        return Gain(gain.words - common.words, gain.links - common.links)
