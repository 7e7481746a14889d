"""What `changes` reports: which pages differ between two runs, and how."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse
from typing import Any

from pagecrawl.content.lines import text_of
from pagecrawl.derived.changes import Changes, compare
from pagecrawl.derived.edits import describe
from pagecrawl.derived.presence import count_unanswered
from pagecrawl.derived.readables import LinkRules
from pagecrawl.derived.versions import version_without
from pagecrawl.model.options import Options, Use, option
from pagecrawl.model.output import Formats, open_output
from pagecrawl.model.terminal import printable
from pagecrawl.model.values import RUN, SWITCH
from pagecrawl.reports.changelog import Entry, render_feed, render_page
from pagecrawl.reports.unified import unified_diff
from pagecrawl.selection.options import SELECTORS
from pagecrawl.selection.pages import is_loaded
from pagecrawl.selection.pruning import is_denied
from pagecrawl.store.listings import unlinked_urls
from pagecrawl.store.reader import CrawlReader

FORMATS = Formats(
    ("text", "json", "atom", "html"),
    {".json": "json", ".atom": "atom", ".xml": "atom", ".html": "html", ".htm": "html"},
)


@dataclass(frozen=True, kw_only=True)
class ChangeOptions(Options):
    since: int | None = option(Use.PAGES, RUN, "the run to compare with (default: the one before)")
    text: bool = option(Use.PAGES, SWITCH, "count a change only of the title, text or links")
    drop: tuple[str, ...] = option(Use.PAGES, SELECTORS, "--text, less these elements")
    diff: bool = option(Use.OUTPUT, SWITCH, "show how the text of each changed page differs")


class ChangeReport:
    """The reader's run against the one before it."""

    def __init__(self, reader: CrawlReader, options: ChangeOptions, progress: bool = False) -> None:
        self.reader, self._drop, self._wants_diffs = reader, options.drop, options.diff
        self.baseline, self.changes, self.site_changes = compare(
            reader, options.drop, progress=progress, since=options.since
        )
        self._before = reader.at(self.baseline.id) if self.baseline else reader
        if options.text or options.drop:
            self.changes = self.changes._replace(changed=self.changes.edited)

    @property
    def has_changes(self) -> bool:
        return any(self.changes)

    def as_dict(self) -> dict[str, Any]:
        report: dict[str, Any] = self.changes._asdict()
        report["unlinked"] = unlinked_urls(self.reader)
        if sites := self.site_changes:
            report["site"] = [{"origin": key, **each._asdict()} for key, each in sites.items()]
        if self._wants_diffs:
            report["diffs"] = {url: "\n".join(lines) for url, lines in self.diffs()}
        return report

    def news(self) -> dict[str, Any]:
        """As `as_dict`, but a page is compared with the last run that had the site's word on it.

        So what a partial run saw is not told again, and is told if it has been undone.
        """
        for run in self.reader.runs():
            if self.baseline and self.baseline.id < run.id < self.reader.run.id:
                heard = partial(_has_word_on, self.reader.at(run.id))
                since = compare(self.reader, since=run.id).changes
                self.changes = Changes._make(
                    sorted([*filterfalse(heard, old), *filter(heard, new)])
                    for old, new in zip(self.changes, since, strict=True)
                )
        return self.as_dict()

    def diffs(self) -> Iterator[tuple[str, Iterator[str]]]:
        return ((url, self._diff(url)) for url in self.changes.changed if self._wants_diffs)

    def summary(self) -> Iterator[str]:
        """Sentences: what was compared, and what the lists do not show."""
        reader, old, (added, changed, gone, edited) = self.reader, self.baseline, self.changes
        if old is None:
            which = (
                "only one run" if len(reader.runs()) == 1 else "no earlier run that loaded a page"
            )
            yield f"{reader.path} has {which}: crawl again, with --refresh, to have two to compare."
            return
        counts = f"{len(added):,} added, {len(changed):,} changed, {len(gone):,} gone"
        yield f"From run {old.id} to run {reader.run.id}: {counts}; {len(edited):,} edited."
        for origin, change in self.site_changes.items():
            yield f"One change of the site, counted as no page's edit: {describe(origin, change)}."
        if 2 * len(edited) < len(changed):
            yield (
                f"Of the changed pages, {len(changed) - len(edited):,} differ only in their markup"
                " or in what the whole site shares; --text leaves them out."
            )
        if unlinked := unlinked_urls(reader):
            yield f"Nothing links to {len(unlinked):,} of the pages any more; --json lists them."
        for each, verdict in ((old, "added"), (reader.run, "gone")):
            if unanswered := count_unanswered(reader, each):
                yield (
                    f"Run {each.id} got no usable answer for {unanswered:,} of its URLs;"
                    f" a page that it did not reach is not counted as {verdict}."
                )

    def write(self, output: str | None, format: str | None) -> None:
        path = None if output == "-" else output
        format = FORMATS.choose(path, format)
        with open_output(path) as file:
            if format == "atom":
                file.write(render_feed(self.reader.run, self._entries(), path))
            elif format == "html":
                file.write(render_page(self.reader.run, self.summary(), self._entries()))
            else:
                lines = [json.dumps(self.as_dict())] if format == "json" else self._lines()
                file.writelines(f"{line}\n".encode() for line in lines)

    def _lines(self) -> Iterator[str]:
        for name in ("added", "changed", "gone"):
            yield from (printable(f"{name:8} {url}") for url in getattr(self.changes, name))
        for _, lines in self.diffs():
            yield from (printable(line, keep="\t") for line in ("", *lines))

    def _entries(self) -> Iterator[Entry]:
        """What matters least comes last: the pages that differ only in their markup."""
        added, changed, gone, edited = self.changes
        others = sorted(set(changed).difference(edited))
        for name, urls in ("edited", edited), ("added", added), ("gone", gone), ("changed", others):
            for url in urls:
                page = (self._before if name == "gone" else self.reader).page(url)
                diff = () if name in ("added", "gone") else self._diff(url)
                yield Entry(name, url, page.title if page else "", diff)

    def _diff(self, url: str) -> Iterator[str]:
        """A unified diff of a changed page's text, or of its source if the text is the same."""
        runs, rules = (self._before.run.id, self.reader.run.id), LinkRules.of(self.reader.run)
        old, new = self._before.page(url), self.reader.page(url)
        assert old and new
        before, after = (
            text_of(version_without(page, self._drop, rules).lines) for page in (old, new)
        )
        what = "text"
        if before == after:
            if not (new.is_html or new.content_type.startswith("text/")):
                return iter([f"{url} differs, but not in its text"])
            what, before, after = "source", old.html, new.html
        if before.splitlines() == after.splitlines():
            return iter([f"{url} differs only in its line ends or its encoding"])
        was, now = (f"{url}\t{what}, run {run}" for run in runs)
        return unified_diff(before.splitlines(), after.splitlines(), was, now)


def _has_word_on(reader: CrawlReader, url: str) -> bool:
    visit = reader.visit(url)
    return visit is not None and (is_loaded(visit) or is_denied(reader, visit))
