"""What `changes` reports: which pages differ between two runs, and how."""

from collections.abc import Iterator, Sequence
from typing import Any

from pagecrawl.content.lines import text_of
from pagecrawl.content.selectors import css_to_xpath
from pagecrawl.derived.changes import compare
from pagecrawl.derived.readables import LinkRules
from pagecrawl.derived.versions import version_without
from pagecrawl.reports.unified import unified_diff
from pagecrawl.store.reader import CrawlReader


class ChangeReport:
    """The reader's run against the one before it. The parameters are the command's options."""

    def __init__(
        self,
        reader: CrawlReader,
        text: bool = False,
        drop: Sequence[str] = (),
        diff: bool = False,
        processes: int | None = None,
        progress: bool = False,
    ) -> None:
        for selector in drop:
            css_to_xpath(selector)  # refuses a bad one, also if no page has changed
        self.reader, self._drop, self._wants_diffs = reader, drop, diff
        self.baseline, self.changes, self.site_changes = compare(reader, drop, processes, progress)
        if text or drop:
            self.changes = self.changes._replace(changed=self.changes.edited)

    def as_dict(self) -> dict[str, Any]:
        report: dict[str, Any] = self.changes._asdict()
        if sites := self.site_changes:
            report["site"] = [{"origin": key, **each._asdict()} for key, each in sites.items()]
        if self._wants_diffs:
            report["diffs"] = {url: "\n".join(lines) for url, lines in self.diffs()}
        return report

    def diffs(self) -> Iterator[tuple[str, Iterator[str]]]:
        return ((url, self._diff(url)) for url in self.changes.changed if self._wants_diffs)

    def _diff(self, url: str) -> Iterator[str]:
        """A unified diff of a changed page's text, or of its source if the text is the same."""
        assert self.baseline
        runs, rules = (self.baseline.id, self.reader.run.id), LinkRules.of(self.reader.run)
        old, new = (self.reader.page(url, run) for run in runs)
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
