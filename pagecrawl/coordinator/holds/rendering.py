"""Which pages go to a browser.

Every page is first loaded over plain HTTP. One that is to be rendered goes back to `toload` with
that answer, and stays pending until its rendering is in, so no interruption can lose the rendering.
"""

import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from zlib import crc32

from pagecrawl.coordinator.frontier.retries import Retry
from pagecrawl.coordinator.holds import KEPT, Hold, Release
from pagecrawl.coordinator.holds.samples import Gain, Part, Samples
from pagecrawl.coordinator.outcomes.outcome import Arrival
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import (
    HTML_TYPES,
    Browsing,
    Failure,
    Outline,
    Response,
    Target,
    Trimmed,
)
from pagecrawl.model.summary import RunWarning
from pagecrawl.model.urls import host_of, is_web, path_of
from pagecrawl.parse.links import PageLinks

MAX_WAITING = 200  # pages in memory between their two loads; then plain loading waits too
_PART_NOTE = "needs-browser "
_CONTROL_NOTE = "unpressed-control"


class RenderPolicy(Hold):
    def __init__(
        self,
        always: bool,
        refresh: bool,
        recorder: Recorder,
        parse_links: Callable[[str, Trimmed, Response], PageLinks],
    ) -> None:
        self._always = always
        self._refresh = refresh
        self._recorder = recorder
        self._parse_links = parse_links
        self._samples: dict[str, Samples] = defaultdict(Samples)  # by host
        self._waiting: set[str] = set()  # for a tab or for a sample
        self._sampled: dict[str, Part] = {}  # by the URL of each sample that is out
        self._held: dict[Part, list[Arrival]] = {}  # for each part that has a sample out
        self._missed = 0
        # How many pages have a control that seems to lead on; the first, its selector and label.
        noted = recorder.noted(_CONTROL_NOTE, b"[]")
        self._unpressed: list[Any] = json.loads(noted)
        for note, _ in recorder.notes(_PART_NOTE):
            host, key = note.removeprefix(_PART_NOTE).split(" ", 1)
            self._samples[host].promote(self._samples[host].part(key))

    def room(self, pages_wanted: int) -> int:
        """How many more URLs may go out for their first load."""
        return min(pages_wanted, MAX_WAITING) - len(self._waiting)

    def answered(self, arrival: Arrival) -> Release | None:
        target, _, result, _ = arrival
        self._waiting.discard(target.url)
        if target.answer is not None:
            return self._after_rendering(arrival, target.answer)
        if isinstance(result, Failure) or target.kind not in ("page", "document"):
            return None
        if not (result.trimmed and result.size and result.content_type in HTML_TYPES):
            return None
        if not self._surely_needs_browser(target, result.trimmed):
            if result.trimmed.outline is None:
                return None
            if (release := self._by_samples(arrival, result.trimmed.outline)) is not None:
                return release
        self._waiting.add(target.url)
        return Release([Retry(target._replace(answer=result, tries=0, losses=0))])

    def warnings(self) -> Iterator[RunWarning]:
        if self._unpressed:
            yield RunWarning(code="unpressed-control", message=_advice_on(*self._unpressed))
        if not self._missed:
            return
        message = (
            f"{self._missed:,} pages were stored unrendered before a sample showed that pages like"
            " them need a browser; a new run with --render always renders them."
        )
        yield RunWarning(code="rendered-late", message=message)

    def _surely_needs_browser(self, target: Target, trimmed: Trimmed) -> bool:
        if self._always or trimmed.is_shell or trimmed.awaits_script or "#" in target.url:
            return True
        earlier = self._recorder.past.response(target.url) if self._refresh else None
        return bool(earlier and earlier.rendering)

    def _by_samples(self, arrival: Arrival, outline: Outline) -> Release | None:
        """None if the page is to be rendered."""
        url = arrival.target.url
        samples = self._samples[host_of(url)]
        part = samples.part(_key_of(url, outline))
        if part.needs_browser:
            return None
        if part in self._held:
            self._held[part].append(arrival)
            self._waiting.add(url)
            return KEPT
        if samples.takes(part, outline):
            self._sampled[url], self._held[part] = part, []
            return None
        part.passed_over += 1
        return Release(arrivals=[arrival])

    def _after_rendering(self, arrival: Arrival, plain: Response) -> Release:
        target, request, result, job = arrival
        if isinstance(result, Failure):
            if result.kind == "browser":  # no page would fare better
                raise PagecrawlError(result.message)
            result = plain._replace(browsing=Browsing("render-failed", result.message))
        if result.browsing and result.browsing.control:
            self._unpressed = self._unpressed or [0, target.url, *result.browsing.control]
            self._unpressed[0] += 1
            self._recorder.note(_CONTROL_NOTE, json.dumps(self._unpressed).encode())
        released: list[Arrival] = []
        if part := self._sampled.pop(target.url, None):
            released = self._held.pop(part)
            self._waiting.difference_update(each.target.url for each in released)
            result = self._learn(target.url, part, plain, result)
        if result.source == "unchanged" and not self._renders_as_before(target.url, result):
            result = result._replace(source="network")
        retries: list[Retry] = []
        arrivals = [Arrival(target._replace(answer=None), request, result, job)]
        for each in released:  # they had waited for this sample, and are judged again
            release = self.answered(each) or Release(arrivals=[each])
            retries += release.retries
            arrivals += release.arrivals
        return Release(retries, arrivals)

    def _learn(self, url: str, part: Part, plain: Response, sample: Response) -> Response:
        """Returns what is to be stored: without its rendering, if that adds nothing."""
        if not (sample.rendering and sample.browsing):
            return sample
        host, browsing = host_of(url), sample.browsing
        links = self._links(url, sample) - self._links(url, plain)
        gain = Gain(frozenset(browsing.added_words), frozenset(links))
        data = [each.partition("#")[0] for each in browsing.data if host_of(each) == host]
        samples = self._samples[host]
        for promoted in samples.hear(part, gain, data):
            self._missed += promoted.passed_over
            self._recorder.note(f"{_PART_NOTE}{host} {promoted.key}", b"")
        if part.needs_browser or browsing.flaw or samples.is_worth_keeping(gain):
            return sample
        return sample._replace(rendering=None)

    def _links(self, url: str, response: Response) -> set[str]:
        """To other pages of the same host."""
        assert response.trimmed is not None
        found, host = self._parse_links(url, response.trimmed, response).urls, host_of(url)
        return {link for link in found if link != url and is_web(link) and host_of(link) == host}

    def _renders_as_before(self, url: str, response: Response) -> bool:
        earlier = self._recorder.past.response(url)
        before, now = earlier and earlier.rendering, response.rendering
        return (before and before.sha256) == (now and now.sha256)


def _advice_on(pages: int, url: str, selector: str, label: str) -> str:
    others = f", and {pages - 1:,} more have such controls" if pages > 1 else ""
    return (
        f"{url} has a control, {label!r}, that may lead to pages which no link names{others};"
        f" a new run with --click {shlex.quote(selector)} presses it."
    )


def _key_of(url: str, outline: Outline) -> str:
    folder, slash, rest = path_of(url)[1:].partition("/")
    is_folder = slash and rest and not folder.isdecimal()
    return f"{crc32(repr(outline.traits).encode()):x} /{folder if is_folder else ''}"
