"""What is wrong with each target, and which targets nobody has looked at."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from pagecrawl.content.references import anchor_of
from pagecrawl.derived.links import LinkIndex
from pagecrawl.linkcheck.answers import Checks
from pagecrawl.linkcheck.chains import Chain, Chains
from pagecrawl.model.records import HTML_TYPES, status_of
from pagecrawl.store.reader import CrawlReader

KINDS = ("broken", "loop", "invalid", "anchor", "redirect")  # in the order of a report
_CHECKABLE = ("not-a-page", "binary-extension", "pending", "nofollow", "max-depth", "trap")


class Problem(NamedTuple):
    kind: str
    target: str
    status: int | None
    source: str | None  # a page that links there; None for a seed
    text: str
    count: int  # type: ignore[assignment]  # of links
    detail: str

    @property
    def place(self) -> str:
        """Where the links are, in words."""
        if self.source is None:
            return "a seed"
        page = f'{self.source} "{self.text}"' if self.text else self.source
        return (
            f"1 link in {page}" if self.count == 1 else f"{self.count:,} links, the first in {page}"
        )


class _Fault(NamedTuple):
    target: str
    anchor: str | None
    status: int | None
    detail: str


class LinkReport:
    """Holds one small record for each faulty target. Their sources stay in the index."""

    def __init__(
        self,
        reader: CrawlReader,
        index: LinkIndex,
        checks: Checks,
        exclude: Sequence[str] = (),
        accept: Collection[int] = (),
    ) -> None:
        self.chains = Chains(reader, checks, accept)
        self.index = index
        self._faults: dict[str, list[_Fault]] = {kind: [] for kind in KINDS}
        self._unchecked: Counter[str] = Counter()
        self._exclude = [re.compile(pattern) for pattern in exclude]
        self._unanswered = set(filterfalse(self._is_excluded, self.chains.unread))
        index.add_references(checks.references())
        targets = index.targets()
        self.targets = len(targets)
        for target in targets:
            if self._is_excluded(target):
                self._unchecked["excluded"] += 1
            else:
                self._examine(target, self.chains.follow(target))
        for href in filterfalse(self._is_excluded, index.invalid_hrefs()):
            self._faults["invalid"].append(_Fault(href, None, None, "not a valid URL"))
        index.gather_referrers(each.target for faults in self._faults.values() for each in faults)
        self.unchecked = dict(self._unchecked.most_common())
        self.counts = {kind: len(faults) for kind, faults in self._faults.items()}
        self.doubt: str | None = None  # why faults may have gone unseen, though not by choice
        if not reader.run.ended:
            self.doubt = "the crawl has not ended"
        elif count := len(self._unanswered):
            more = f" and {count - 1:,} more" if count > 1 else ""
            self.doubt = f"an outage or a wall hid {min(self._unanswered)}{more}"

    @property
    def has_errors(self) -> bool:
        """A redirect that arrives is worth knowing of, but it is no error."""
        return any(count for kind, count in self.counts.items() if kind != "redirect")

    @property
    def checkable(self) -> int:
        """How many of the unchecked targets a check of the site's own hosts would ask for."""
        return sum(self._unchecked[reason] for reason in _CHECKABLE)

    def problems(self, every_source: bool = False) -> Iterator[Problem]:
        """One for each target, with its first source and all links counted; or for each source."""
        for kind, faults in self._faults.items():
            for target, anchor, status, detail in faults:
                sources = self.index.referrers(target, anchor)
                if not every_source:
                    first = next(sources)
                    total = first.count + sum(source.count for source in sources)
                    sources = iter([first._replace(count=total)])
                shown = f"{target}#{anchor}" if anchor else target
                yield from (Problem(kind, shown, status, *source, detail) for source in sources)

    def _is_excluded(self, target: str) -> bool:
        return any(pattern.search(target) for pattern in self._exclude)

    def _examine(self, target: str, chain: Chain) -> None:
        first, end = chain.visits[0], chain.end
        is_redirect = len(chain.visits) > 1
        if chain.verdict == "broken":
            why = end.message or str(end.reason)
            detail = f"{chain.route}: {why}" if is_redirect else why
            self._faults["broken"].append(_Fault(target, None, status_of(end), detail))
        elif chain.verdict == "loop" or is_redirect:
            kind = "loop" if chain.verdict == "loop" else "redirect"
            self._faults[kind].append(_Fault(target, None, status_of(first), chain.route))
        if chain.verdict == "unchecked":
            self._unchecked[chain.why_unchecked] += 1
            if self.chains.is_unanswered(end):
                self._unanswered.add(end.url)
        elif chain.verdict == "fine":
            self._examine_anchors(target, chain)

    def _examine_anchors(self, target: str, chain: Chain) -> None:
        end, wanted = chain.end, self.index.doubtful_anchors(target)
        wanted = [anchor for anchor in wanted if not self._is_excluded(f"{target}#{anchor}")]
        if not wanted:
            return
        if end.response is None or end.kind == "check" or end.state == "failed":
            self._unchecked["anchor-in-unread-page"] += len(wanted)
        elif end.response.content_type in HTML_TYPES:
            for anchor in wanted:
                sought = _anchor_at_end(anchor, chain)
                if sought and not self.index.has_anchor(end.url, sought):
                    detail = f"no such id or name in {end.url}"
                    self._faults["anchor"].append(_Fault(target, anchor, status_of(end), detail))


def _anchor_at_end(anchor: str, chain: Chain) -> str:
    """A link's fragment outlives a redirect, unless the Location brings its own."""
    for visit in chain.visits[:-1]:
        location = (visit.response and visit.response.header("location")) or ""
        if "#" in location:
            anchor = anchor_of(location.partition("#")[2])
    return anchor
