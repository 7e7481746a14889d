"""How one page differs between two runs, for a person to read."""

from collections.abc import Iterator, Sequence

from pagecrawl.content.lines import text_of
from pagecrawl.derived.readables import LinkRules
from pagecrawl.derived.versions import version_without
from pagecrawl.reports.unified import unified_diff
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun


def diff_page(
    reader: CrawlReader, url: str, old_run: StoredRun, drop: Sequence[str] = ()
) -> Iterator[str]:
    """A unified diff of a changed page's text, or of its source if the text is the same."""
    old, new = reader.page(url, old_run.id), reader.page(url)
    assert old and new
    rules = LinkRules.of(reader.run)
    before, after = (text_of(version_without(page, drop, rules).lines) for page in (old, new))
    what = "text"
    if before == after:
        if not (new.is_html or new.content_type.startswith("text/")):
            return iter([f"{url} differs, but not in its text"])
        what, before, after = "source", old.html, new.html
    was, now = (f"{url}\t{what}, run {run.id}" for run in (old_run, reader.run))
    if before.splitlines() == after.splitlines():
        return iter([f"{url} differs only in its line ends or its encoding"])
    return unified_diff(before.splitlines(), after.splitlines(), was, now)
