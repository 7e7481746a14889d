"""What is known of one host's families, and which of its URLs must wait."""

from collections import defaultdict
from collections.abc import Iterator

from pagecrawl.coordinator.traps.families import Family
from pagecrawl.coordinator.traps.novelty import Lesson
from pagecrawl.coordinator.traps.parameters import Parameters
from pagecrawl.coordinator.traps.shapes import Shape, Shapes
from pagecrawl.parse.dates import is_dated
from pagecrawl.records import Target
from pagecrawl.urls import host_of

FIRST_SURVEY = 48  # on a site without queries, the first pages are taken on trust
MAX_SURVEY_INTERVAL = 200
MUCH_NEWS = 20  # hashes; a page with fewer that leads to longer paths is a warning sign
SHARE_OF_QUERIES = 0.1  # above it, every page is surveyed
MAX_UNPROVEN = 10  # requests under way for families that have had no news
MAX_VARIANTS = 800  # pages that only vary old text, and lead on: the benefit of the doubt
MAX_SELECTIONS = 4
MAX_SAMPLES = 500  # since the host's last news
SAMPLES_AT_ONCE = 4
DUPLICATES_A_SAMPLE = 50


class WatchedHost:
    def __init__(self) -> None:
        self._variants = 0
        self._relisted: dict[tuple[str, ...], set[int]] = defaultdict(set)
        self._shapes = Shapes()
        self._families: dict[Shape, Family] = {}
        self._parameters = Parameters()
        self._out: dict[str, tuple[Family, bool]] = {}  # and whether the family was unproven
        self._unproven_out = 0
        self._waiting: dict[Family, None] = {}  # those with a reserve
        self._duplicates: list[tuple[Target, list[str]]] = []
        self._without_news: set[str] = set()
        self._requests = self._queries = self._samples = self._copies = 0
        self._survey_at, self._survey_interval = FIRST_SURVEY, FIRST_SURVEY // 3

    def family_of(self, url: str) -> Family:
        shape = self._shapes.of(url)
        return self._families.get(shape) or self._families.setdefault(shape, Family(shape))

    def family_if_known(self, url: str) -> Family | None:
        return self._families.get(self._shapes.of(url, claim=False))

    def trusts_variants(self, family: Family) -> bool:
        """Not those that list the same pages again in ever other selections, as filters do."""
        selections = len(self._relisted[family.shape.segments])
        return self._variants < MAX_VARIANTS and selections < MAX_SELECTIONS

    def wants_survey(self, url: str) -> bool:
        """Ever fewer pages while they bring news, so that a static site pays next to nothing."""
        self._requests += 1
        self._queries += "?" in url
        if url in self._out or self._queries > SHARE_OF_QUERIES * self._requests:
            return True
        if self._requests < self._survey_at:
            return False
        self._survey_at = self._requests + self._survey_interval
        self._survey_interval = min(MAX_SURVEY_INTERVAL, self._survey_interval * 3 // 2 + 1)
        return True

    def lets_go(self, target: Target) -> bool:
        """Else the target is kept, until `release` or `sample` gives it back or `cut` ends it."""
        url = target.url
        if url in self._out or target.referrer is None or not (self._without_news or "?" in url):
            return True
        family = self.family_of(url)
        is_from_news = target.referrer not in self._without_news
        # Pages with news have only so many plain links, so those are in no doubt by themselves.
        if is_from_news and not ("?" in url or family.multiplies or is_dated(url)):
            return True
        if self._sets_aside_as_duplicate(target, family):
            return False
        if self._has_room(family, url) and not family.reserve:
            self._send(target, family)
            return True
        family.hold(target, is_from_news)
        self._waiting[family] = None
        return False

    def learn(self, lesson: Lesson) -> list[Target]:
        """Returns the URLs that were taken for duplicates, if that is in doubt now."""
        url, news = lesson.url, lesson.news
        family = self.family_of(url)
        family.hear(news, lesson.leads_on, lesson.feeds_itself)
        referrer = lesson.referrer
        if news in ("text", "label") and referrer and host_of(referrer) == host_of(url):
            listing = self.family_of(referrer)
            if listing is not family:
                listing.credit(news)
        self._variants += news == "variant" and lesson.leads_on
        if news == "variant":
            self._relisted[family.shape.segments].add(lesson.relisted)
        if news == "none":
            self._without_news.add(url)
        if news != "none":
            self._samples = 0
        if news in ("none", "variant") or (lesson.deepens and len(lesson.hashes) < MUCH_NEWS):
            self._survey_at, self._survey_interval = 0, 1
        if not self._parameters.hear(url, lesson.content, family.shape.segments):
            return []
        duplicates, self._duplicates = self._duplicates, []
        return [target for target, _ in duplicates]

    def release(self, settled_url: str) -> list[Target]:
        """The URLs that may go now that this one is back."""
        if settled_url in self._out:
            family, was_unproven = self._out.pop(settled_url)
            family.out -= 1
            self._unproven_out -= was_unproven
        released = []
        for family in list(self._waiting):
            while family.reserve and self._has_room(family, family.reserve[0].url):
                target = family.reserve.popleft()
                if not self._sets_aside_as_duplicate(target, family):
                    released.append(self._send(target, family))
            if not family.reserve:
                del self._waiting[family]
        return released

    @property
    def holds_any(self) -> bool:
        return bool(self._waiting or self._duplicates)

    def sample(self) -> list[Target]:
        """A few URLs of each dry family, for when the crawl has nothing else to do."""
        samples = []
        for family in self._waiting:
            while family.out < SAMPLES_AT_ONCE and self._samples < MAX_SAMPLES:
                if (target := family.take_sample()) is None:
                    break
                if not self._sets_aside_as_duplicate(target, family):
                    self._samples += 1
                    samples.append(self._send(target, family))
        return samples

    def cut(self) -> Iterator[tuple[Target, Family | list[str]]]:
        """What is still held, each with its dry family, or the parameters that make it a copy."""
        for family in self._waiting:
            while family.reserve:
                target = family.reserve.popleft()
                yield target, self._parameters.repeats_a_page(target.url) or family
        yield from self._duplicates
        self._waiting, self._duplicates = {}, []

    def _has_room(self, family: Family, url: str) -> bool:
        if not family.has_room:
            return False
        if family.out and self._parameters.idle and self._parameters.repeats_a_page(url):
            return False  # one request will show whether the rest are copies
        return family.is_proven or self._unproven_out < MAX_UNPROVEN

    def _send(self, target: Target, family: Family) -> Target:
        is_unproven = not family.is_proven
        self._out[target.url] = family, is_unproven
        family.out += 1
        self._unproven_out += is_unproven
        return target

    def _sets_aside_as_duplicate(self, target: Target, family: Family) -> bool:
        names = self._parameters.repeats_a_page(target.url) if self._parameters.idle else []
        if not (names and self._parameters.were_tried_in(names, family.shape.segments)):
            return False
        self._copies += 1
        if self._copies % DUPLICATES_A_SAMPLE == 0:
            return False
        self._duplicates.append((target, names))
        return True
