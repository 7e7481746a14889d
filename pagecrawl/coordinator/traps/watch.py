"""The crawl's watch over all its hosts: what to survey, what to hold back, and what to cut."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from zlib import crc32

from pagecrawl.coordinator.scope import Scope
from pagecrawl.coordinator.traps.families import Family
from pagecrawl.coordinator.traps.novelty import Lesson, Seen, news_in_text
from pagecrawl.coordinator.traps.watched import WatchedHost
from pagecrawl.recorder import Recorder
from pagecrawl.records import PageSurvey, Target, Visit
from pagecrawl.summary import RunWarning
from pagecrawl.urls import host_of, path_of

LINKS_LOOKED_AT = 200  # of a page's new ones
FAMILIES_NAMED = 3
_LESSON_NOTE = "lesson "
_CUTS_NOTE = "cuts"


class Watch:
    """The URLs that it holds are pending. They go last, and only samples of them go at all."""

    def __init__(self, scope: Scope, recorder: Recorder) -> None:
        self._scope = scope
        self._recorder = recorder
        self._hosts: dict[str, WatchedHost] = defaultdict(WatchedHost)
        self._holding: dict[str, WatchedHost] = {}
        self._seen = Seen()
        self._lessons = 0
        for _, note in recorder.notes(_LESSON_NOTE):
            self._learn(Lesson(*json.loads(note)))
        # How many URLs were cut, by reason, what they have in common, and the option for them.
        self._cuts: Counter[tuple[str, str, str]] = Counter()
        for _, note in recorder.notes(_CUTS_NOTE):
            self._cuts.update({tuple(key): count for key, count in json.loads(note)})

    def __bool__(self) -> bool:
        return bool(self._holding)

    def wants_survey(self, url: str) -> bool:
        return self._hosts[host_of(url)].wants_survey(url)

    def lets_go(self, target: Target) -> bool:
        host = host_of(target.url)
        if self._hosts[host].lets_go(target):
            return True
        self._holding[host] = self._hosts[host]
        return False

    def hear(
        self, page: Visit, survey: PageSurvey, links: Sequence[str], known: Container[str]
    ) -> list[Target]:
        """Judge a page, before its links become known. Returns the URLs that may go after all."""
        url = page.url
        host = host_of(url)
        watched = self._hosts[host]
        family = watched.family_of(url)
        news, hashes = news_in_text(url, survey, family, self._seen)
        new = [link for link in links if link not in known and not self._scope.refusal(link)]
        feeds_itself = any(
            host_of(link) == host and watched.family_if_known(link) is family
            for link in new[:LINKS_LOOKED_AT]
        )
        if news == "variant" and not watched.trusts_variants(family):
            news = "none"
        content = _digest(_other_addresses(url, links), survey.text)
        depth = path_of(url).count("/")
        deepens = depth > 2 and any(path_of(link).count("/") > depth for link in new)
        old = _other_addresses(url, [link for link in links if link in known])
        relisted = _digest({address for address in old if not url.startswith(address)})
        lesson = Lesson(
            url, page.referrer, news, hashes, content, bool(new), feeds_itself, deepens, relisted
        )
        self._recorder.note(f"{_LESSON_NOTE}{self._lessons:09}", json.dumps(lesson).encode())
        return self._learn(lesson)

    def release(self, settled_url: str) -> list[Target]:
        """The URLs that may go now that this one is back."""
        host = host_of(settled_url)
        released = self._hosts[host].release(settled_url)
        if host in self._holding and not self._hosts[host].holds_any:
            del self._holding[host]
        return released

    def sample(self) -> list[Target]:
        return [target for watched in self._holding.values() for target in watched.sample()]

    def cut(self) -> Iterator[Visit]:
        """For when no sample is left to take."""
        for host, watched in self._holding.items():
            for target, cause in watched.cut():
                reason, message, key = _explain(host, cause)
                self._cuts[reason, *key] += 1
                yield target.ends("skipped", reason, message=message)
        self._holding.clear()
        self._recorder.note(_CUTS_NOTE, json.dumps(list(self._cuts.items())).encode())

    def warnings(self) -> Iterator[RunWarning]:
        for code, what in (("trap", "that bring nothing new"), ("duplicate", "that are copies")):
            cuts = [(count, *key[1:]) for key, count in self._cuts.most_common() if key[0] == code]
            if cuts:
                largest = "; ".join(
                    f"{count:,} {name} ({option})" for count, name, option in cuts[:FAMILIES_NAMED]
                )
                message = (
                    f"Skipped {sum(cut[0] for cut in cuts):,} URLs of kinds {what}, the most being"
                    f" {largest}. --resume --ignore-traps loads them."
                )
                yield RunWarning(code=code, message=message)

    def _learn(self, lesson: Lesson) -> list[Target]:
        self._lessons += 1
        self._seen.add(lesson.hashes)
        return self._hosts[host_of(lesson.url)].learn(lesson)


def _other_addresses(url: str, links: Sequence[str]) -> set[str]:
    """Without queries, which often just carry the page's own parameters on."""
    return {link.partition("?")[0] for link in links} - {url.partition("?")[0]}


def _digest(addresses: set[str], start: int = 0) -> int:
    return crc32(" ".join(sorted(addresses)).encode(), start)


def _explain(host: str, cause: Family | list[str]) -> tuple[str, str, tuple[str, str]]:
    """The reason, the message, and the kind of URL with the option that would leave it out."""
    from shlex import quote

    if isinstance(cause, list):
        names = ", ".join(cause)
        option = " ".join(f"--strip-param {quote(name)}" for name in cause)
        message = f"it differs from a loaded page only by {names}, which changed no page here"
        return "duplicate", message, (f"with {names}", option)
    family = f"{host}{cause.shape}"
    message = f"the last {cause.pages_without_news} pages like {family} had no new text or links"
    return "trap", message, (f"like {family}", f"--exclude {quote(cause.shape.pattern())}")
