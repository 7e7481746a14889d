"""The counts of a run, in which every known URL stands exactly once, and what they warn of."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypedDict

from pagecrawl.model.reasons import is_transient
from pagecrawl.model.records import Visit

# These say that a URL is broken, perhaps for good. The other faults say it of its host.
_FAULTS_OF_ONE_URL = frozenset({"HTTP 500", "reset", "truncated"})
_FLAWS_OF_RENDERING = {
    "unsettled": "never settled in the browser, and may lack content (a longer --timeout may help)",
    "render-incomplete": "did not get a script or data in the browser, and may lack content",
    "render-failed": "could not be rendered, so only the server's answer is stored",
}


class RunWarning(TypedDict):
    code: str
    message: str  # one line: the cause, and the option that helps


class Summary(TypedDict):
    state: str
    complete: bool
    pages: int
    unchanged: int
    cached: int
    carried: int
    oldest_carried: float | None  # when it was fetched
    rendered: int
    files: int
    redirects: int
    failed: int
    pending: int
    skipped: dict[str, int]
    failures: dict[str, int]  # `failed`, by reason
    bounded: dict[str, int]  # pages that ran into a bound of the link parser or the browser
    bytes: int
    seconds: float
    pages_per_second: float
    warnings: list[RunWarning]


class Tally:
    def __init__(self) -> None:
        self.states: Counter[str] = Counter()
        self.bytes = 0
        self.rendered = 0
        self._reasons: Counter[tuple[str, str]] = Counter()
        self._carried_at: Counter[float] = Counter()
        self._sources: Counter[str | None] = Counter()
        self._transient_faults: Counter[str] = Counter()

    def add(
        self,
        state: str,
        reason: str | None = None,
        source: str | None = None,
        size: int = 0,
        count: int = 1,
        status: int | None = None,
        rendered: bool = False,
        fetched_at: float | None = None,
    ) -> None:
        """Count `count` URLs that ended alike; `size` is that of all their bodies."""
        self.states[state] += count
        if reason:
            self._reasons[state, reason] += count
        if state == "page":
            self._sources[source] += count
            self.bytes += size
            if source == "carried":
                self._carried_at[fetched_at or 0.0] += count
            self.rendered += count * rendered
        elif state == "failed" and is_transient(reason, status):
            self._transient_faults[f"HTTP {status}" if reason == "http" else str(reason)] += count

    def count(self, visit: Visit, times: int = 1) -> None:
        state, reason, response = visit.state, visit.reason, visit.response
        if response is None:
            self.add(state, reason, count=times)
        else:
            size, rendered = times * response.size, response.rendering is not None
            facts = response.status, rendered, response.fetched_at
            self.add(state, reason, response.source, size, times, *facts)

    @property
    def complete(self) -> bool:
        """Whether no URL is left that a resumed run would ask for, and none was cut."""
        left_out = self._reasons["skipped", "trap"] or self._reasons["skipped", "budget"]
        return not (self.states["pending"] or left_out or self._transient_faults.total())

    def summary(self, state: str, seconds: float, noted: Sequence[RunWarning] = ()) -> Summary:
        """`noted` are the warnings that the counts alone do not show."""
        pages, seconds = self.states["page"], round(seconds, 3)
        warnings = {warning["code"]: warning for warning in (*self._warnings(), *noted)}
        return Summary(
            state=state,
            complete=state == "finished" and self.complete,
            pages=pages,
            unchanged=self._sources["unchanged"],
            cached=self._sources["cache"],
            carried=self._sources["carried"],
            oldest_carried=min(+self._carried_at, default=None),
            rendered=self.rendered,
            files=self.states["file"],
            redirects=self.states["redirect"],
            failed=self.states["failed"],
            pending=self.states["pending"],
            skipped=self._by_reason("skipped"),
            failures=self._by_reason("failed"),
            bounded=self._by_reason("page"),
            bytes=self.bytes,
            seconds=seconds,
            pages_per_second=round(pages / seconds, 2) if seconds else 0.0,
            warnings=list(warnings.values()),
        )

    def _by_reason(self, wanted: str) -> dict[str, int]:
        return {
            reason: count
            for (state, reason), count in self._reasons.most_common()
            if state == wanted and count
        }

    def _warnings(self) -> Iterator[RunWarning]:
        faults = +self._transient_faults
        if count := faults.pop("wall", 0):
            message = (
                "A site gave one answer in place of its pages, such as a refusal, a challenge or a"
                f" login form, which left {_urls(count)} unloaded; --resume tries again, and"
                " --delay may help."
            )
            yield RunWarning(code="wall", message=message)
        if count := self._reasons["failed", "soft-404"]:
            message = (
                f"A site answered {_urls(count)} with success, but as it answers one that cannot"
                " exist; links says which pages name them."
            )
            yield RunWarning(code="soft-404", message=message)
        if faults:
            yield _warning_of_faults(faults)
        for code, what in _FLAWS_OF_RENDERING.items():
            if count := self._reasons["page", code]:
                message = f"Of the pages, {count:,} {what}; status --url says why for each."
                yield RunWarning(code=code, message=message)
        skipped = self._by_reason("skipped")
        # Many sites mark a few links; it is worth a word only where it may hide most of the site.
        if (count := skipped.get("nofollow", 0)) and 2 * count >= self.states["page"]:
            message = (
                f"The site marks its links to {_urls(count)} as nofollow, so it may have many more"
                " pages; --ignore-nofollow follows them."
            )
            yield RunWarning(code="nofollow", message=message)
        if count := skipped.get("action", 0):
            message = (
                f"Skipped {_urls(count)} that might change something on the site, such as an edit"
                " form or, with your credentials, a link that deletes;"
                " --follow-actions requests them."
            )
            yield RunWarning(code="actions", message=message)
        if count := skipped.get("budget", 0):
            message = f"--budget left {_urls(count)} that are new for the next update."
            yield RunWarning(code="budget", message=message)
        if count := skipped.get("trap", 0):
            message = f"Left out {_urls(count)} as a trap; --resume --ignore-traps loads them."
            yield RunWarning(code="trap", message=message)


def _warning_of_faults(faults: Counter[str]) -> RunWarning:
    urls = _urls(faults.total())
    if faults.keys() == {"not-cached"}:
        message = f"The cache lacks {urls}; --resume without --offline loads the rest."
        return RunWarning(code="not-cached", message=message)
    causes = ", ".join(f"{count:,} {cause}" for cause, count in sorted(faults.items()))
    if faults.keys() <= _FAULTS_OF_ONE_URL:
        message = f"{urls} met a transient fault ({causes}); --resume tries again."
        return RunWarning(code="faults", message=message)
    message = (
        f"A site was away or did not answer, which left {urls} unloaded ({causes});"
        " --resume tries again, and loads no page twice."
    )
    return RunWarning(code="outage", message=message)


def _urls(count: int) -> str:
    return f"{count:,} URL{'' if count == 1 else 's'}"
