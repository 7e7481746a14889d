"""The fields that a page's row can have."""

from collections.abc import Sequence

from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner

COLUMNS = (
    *("url", "status", "content_type", "depth", "referrer"),
    *("fetched_at", "title", "lang", "text"),
)
EXTRA_FIELDS = ("markdown", "metadata", "headings", "links", "rendered", "problem")


def row_of(names: Sequence[str], cleaner: Cleaner, page: Page) -> dict[str, object]:
    return {name: _value(cleaner, name, page) for name in names}


def _value(cleaner: Cleaner, name: str, page: Page) -> object:
    if name in ("text", "headings"):
        return getattr(cleaner.read(page), name)
    if name == "markdown":
        return cleaner.markdown(page)
    if name == "fetched_at":
        return page.fetched_at.isoformat(timespec="seconds")
    return getattr(page, name)
