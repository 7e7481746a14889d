"""The warnings of a run that its counts alone do not show. summary.py has the others."""

from collections.abc import Callable, Iterable, Iterator

from pagecrawl.model.recorder import Recorder
from pagecrawl.model.records import Visit
from pagecrawl.model.summary import RunWarning, Tally

SHARE_OF_SHELLS = 0.2  # a few nearly empty pages are normal on any site
LINKS_OF_A_MENU = 4  # a page that has its menu was built on the server, and is merely short
_SHELLS_NOTE = "shells"


class Warnings:
    def __init__(self, recorder: Recorder, tally: Tally) -> None:
        self._recorder = recorder
        self._tally = tally
        self._shells = int(recorder.noted(_SHELLS_NOTE, b"0"))
        self._sources: list[Callable[[], Iterable[RunWarning]]] = [self._of_shells]
        self._saved: list[RunWarning] | None = None

    def add_source(self, source: Callable[[], Iterable[RunWarning]]) -> None:
        self._sources.append(source)

    def hear(self, visit: Visit) -> None:
        trimmed = visit.response and visit.response.trimmed
        if not (trimmed and trimmed.is_shell) or visit.reason == "render-failed":
            return
        if visit.state == "page" and trimmed.link_tags.lower().count(b"<a ") < LINKS_OF_A_MENU:
            self._shells += 1
            self._recorder.note(_SHELLS_NOTE, b"%d" % self._shells)

    def current(self) -> list[RunWarning]:
        warnings = (warning for source in self._sources for warning in source())
        return sorted(warnings, key=lambda warning: warning["code"])

    def save(self) -> None:
        if (warnings := self.current()) != self._saved:
            self._recorder.warn(warnings)
            self._saved = warnings

    def _of_shells(self) -> Iterator[RunWarning]:
        pages = self._tally.states["page"]
        if not self._shells or self._shells < SHARE_OF_SHELLS * pages:
            return
        message = (
            f"{min(self._shells, pages):,} of {pages:,} pages had a script and next to no text,"
            " so the site may need JavaScript; --render auto runs it."
        )
        yield RunWarning(code="needs-javascript", message=message)
