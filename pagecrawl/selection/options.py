"""The options that choose an output's pages, their text, and what an export makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pagecrawl.content.document import KINDS
from pagecrawl.content.selectors import css_to_xpath
from pagecrawl.model.errors import UsageError
from pagecrawl.model.options import Options, Use, option
from pagecrawl.model.values import PATTERNS, RUN, SWITCH, count, listed, text, texts

COLUMNS = (
    *("url", "status", "content_type", "depth", "referrer"),
    *("fetched_at", "title", "lang", "text"),
)
EXTRA_FIELDS = ("markdown", "metadata", "headings", "links", "rendered", "problem")

SELECTORS = texts("CSS", check=css_to_xpath)
_KINDS, _FIELDS = ", ".join(KINDS), ", ".join(EXTRA_FIELDS)


def _day(value: object) -> str:
    try:
        return datetime.fromisoformat(str(value)).date().isoformat()
    except ValueError:
        raise UsageError(f"{value!r} is not a date such as 2026-01-31") from None


@dataclass(frozen=True, kw_only=True)
class Filters(Options):
    include: tuple[str, ...] = option(Use.PAGES, PATTERNS, "only URLs that match")
    exclude: tuple[str, ...] = option(Use.PAGES, PATTERNS, "no URLs that match")
    status: tuple[str, ...] = option(
        Use.PAGES,
        listed("CODES", "[1-9][0-9x]{2}", "a status such as 200, or a class such as 4xx"),
        "only these answers: 200, 404,410 or 3xx",
    )
    kind: tuple[str, ...] = option(
        Use.PAGES,
        listed("KINDS", "|".join(KINDS), f"a kind; choose from {_KINDS}"),
        f"only these kinds of page: {_KINDS}",
    )
    published_since: str | None = option(
        Use.PAGES, text("DATE", _day), "only pages published on this day or later"
    )
    processes: int | None = option(
        Use.SPEED, count(0), "size of the Pool (default: one a core; 0 for none)"
    )


@dataclass(frozen=True, kw_only=True)
class TextChoice(Options):
    keep: tuple[str, ...] = option(
        Use.TEXT, SELECTORS, "only these elements are content", excludes=("full_text",)
    )
    full_text: bool = option(Use.TEXT, SWITCH, "all visible text, with menus, headers and footers")
    drop: tuple[str, ...] = option(Use.TEXT, SELECTORS, "leave these elements out")
    comments: bool = option(Use.TEXT, SWITCH, "keep the comments below an article")


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Filters, TextChoice):
    dedupe: bool = option(
        Use.PAGES, SWITCH, "leave out a page whose text is, or nearly is, an earlier one's"
    )
    changed: bool = option(Use.PAGES, SWITCH, "only what differs from the last export")
    since: int | None = option(Use.PAGES, RUN, "or else from this run", needs="changed")
    prune: bool = option(
        Use.OUTPUT, SWITCH, "remove the files of what is gone; among rows, list it as deleted"
    )
    fields: tuple[str, ...] = option(
        Use.OUTPUT,
        listed("NAMES", "|".join(COLUMNS + EXTRA_FIELDS), f"a field; choose from {_FIELDS}"),
        f"more fields in each row: {_FIELDS}",
    )
    chunk_size: int = option(Use.OUTPUT, count(20), "characters in a chunk", 2000)
    no_link_urls: bool = option(
        Use.OUTPUT, SWITCH, "in Markdown and chunks, write links as their text"
    )
    base_url: str | None = option(
        Use.OUTPUT, text("URL"), "where the parts of a split sitemap will be served"
    )

    def columns(self, usual: Sequence[str]) -> list[str]:
        return list(dict.fromkeys((*usual, *self.fields)))
