"""How often each page has changed, and so which to ask for first. Time is counted in runs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagecrawl.model.reasons import DENIALS
from pagecrawl.model.recorder import HISTORY_NOTE, Recorder
from pagecrawl.model.records import Response, Target, Visit
from pagecrawl.model.urls import host_of

# Until a page's own history says otherwise, it is taken to change once in a hundred runs.
PRIOR_CHANGES, PRIOR_RUNS = 0.02, 2.0
CLAIMS_TO_JUDGE = 5
SHARE_OF_TRUE_CLAIMS = 0.25
CLAIMS_REMEMBERED = 50
_START_NOTE, _CLAIMS_NOTE = HISTORY_NOTE + "start", HISTORY_NOTE + "claims"


class Record(NamedTuple):
    asked_in: int  # the latest run that did
    changes: int = 0
    runs: int = 0  # over which those were seen
    is_claimed: bool = False  # a sitemap or a feed has since said that it changed
    is_in_doubt: bool = False  # it was a page, and has since been neither loaded nor denied


class Schedule:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._now = recorder.run_number
        self.earlier = {row[0]: row[1:] for row in recorder.past.urls()}
        notes = dict(recorder.notes(HISTORY_NOTE))
        self._unknown = Record(int(notes.pop(_START_NOTE, self._now - 1)))
        recorder.note(_START_NOTE, b"%d" % self._unknown.asked_in)
        # For each host, whether its latest claims were true.
        self._claims = defaultdict[str, list[bool]](list, json.loads(notes.pop(_CLAIMS_NOTE, "{}")))
        values = json.loads(b"[%b]" % b",".join(notes.values()))
        urls = (key.removeprefix(HISTORY_NOTE) for key in notes)
        self._records = dict(zip(urls, map(Record._make, values), strict=True))

    def pages(self) -> Iterator[tuple[Target, bool]]:
        """The earlier ones that the site has not denied, and whether each was part of a trap."""
        for url, (state, depth, referrer, kind, _, is_dull) in self.earlier.items():
            if state in ("page", "file") and kind != "asset":
                yield Target(url, max(1, depth), referrer), is_dull
        yield from ((Target(url, 1), False) for url, x in self._records.items() if x.is_in_doubt)

    def hear(self, visit: Visit) -> None:
        url, status = visit.url, visit.response and visit.response.status
        was_page = url in self.earlier and self.earlier[url][0] in ("page", "file")
        may_be_page = (was_page and visit.kind != "asset") or self._record_of(url).is_in_doubt
        if visit.response:
            self._count(visit, visit.response)
        is_settled = visit.state in ("page", "file") or status in DENIALS or visit.reason == "trap"
        if may_be_page and not is_settled:
            self._set(url, self._record_of(url)._replace(is_in_doubt=True))

    def _count(self, visit: Visit, response: Response) -> None:
        if visit.url not in self.earlier:
            self._set(visit.url, Record(self._now))
            return
        asked_in, changes, runs, is_claimed, _ = self._record_of(visit.url)
        has_changed = response.sha256 != self.earlier[visit.url][4]
        self._set(visit.url, Record(self._now, changes + has_changed, runs + self._now - asked_in))
        if is_claimed:
            claims = self._claims[host_of(visit.url)]
            claims[:] = [*claims, has_changed][-CLAIMS_REMEMBERED:]
            self._recorder.note(_CLAIMS_NOTE, json.dumps(self._claims).encode())

    def claim(self, urls: Iterable[str]) -> None:
        for url in self.unasked(urls):
            if url in self.earlier:
                self._set(url, self._record_of(url)._replace(is_claimed=True))

    def unasked(self, urls: Iterable[str]) -> list[str]:
        """In this run; the longest unasked first."""
        asked_in = {url: self._record_of(url).asked_in for url in urls}
        return sorted(
            (url for url in asked_in if asked_in[url] < self._now), key=asked_in.__getitem__
        )

    def claimed(self) -> list[str]:
        """By a host whose word has not proved worthless."""
        trusted = {
            host: len(claims) < CLAIMS_TO_JUDGE or sum(claims) >= SHARE_OF_TRUE_CLAIMS * len(claims)
            for host, claims in self._claims.items()
        }
        urls = (url for url, record in self._records.items() if record.is_claimed)
        return self.unasked(
            url for url in urls if url in self.earlier and trusted.get(host_of(url), True)
        )

    def changes_expected(self, url: str) -> float:
        asked_in, changes, runs, *_ = self._record_of(url)
        return (self._now - asked_in) * (changes + PRIOR_CHANGES) / (runs + PRIOR_RUNS)

    def _record_of(self, url: str) -> Record:
        return self._records.get(url, self._unknown)

    def _set(self, url: str, record: Record) -> None:
        self._records[url] = record
        self._recorder.note(HISTORY_NOTE + url, b"[%d,%d,%d,%d,%d]" % record)
