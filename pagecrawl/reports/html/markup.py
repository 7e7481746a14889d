"""Building HTML in which every plain string is escaped, whoever wrote it."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import is_web

MOST_ROWS = 100
MOST_CHARACTERS = 300
ROWS_UNFOLDED = 10


class Html(str):
    """Markup, as opposed to text."""


class Section(NamedTuple):
    title: str
    body: Html
    total: int | None = None


class Home(NamedTuple):
    """The origin whose URLs go by their paths."""

    origin: str

    def short(self, url: str) -> str:
        path = url.removeprefix(self.origin)
        return path if path.startswith("/") and not path.startswith("//") else url

    def link(self, url: str) -> Html:
        return link(url, self.short(url))


Row = tuple[str, str]  # what it is, and a figure


_HEAD = Html("""
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
""")


def document(title: str, style: str, *children: str) -> str:
    """A page that runs no script and loads nothing."""
    head = tag("head", _HEAD, tag("title", title), tag("style", Html(style)))
    return f"<!doctype html>\n{tag('html', head, tag('body', *children), lang='en')}\n"


def whole(text: str) -> Html:
    """Any other long text is clipped."""
    return Html(escape(printable(text, keep="\n\t")))


def join(*parts: str) -> Html:
    return Html("".join(part if isinstance(part, Html) else _escaped(part) for part in parts))


def tag(name: str, *children: str, **attributes: str) -> Html:
    """`class_` stands for the attribute `class`."""
    pairs = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{pairs}>{join(*children)}</{name}>")


def link(url: str, shown: str = "") -> Html:
    """Only an http(s) URL can be followed. On a narrow screen it wraps after a slash."""
    if not is_web(url):
        return join(url)
    return tag("a", Html(_escaped(shown or url).replace("/", "/<wbr>")), href=printable(url))


def aside(*children: str) -> Html:
    """A lesser line within a cell."""
    return tag("small", *children)


def note(text: str) -> Html:
    return tag("p", text, class_="note")


def table(headings: Row, rows: Sequence[Row], total: int | None = None, empty: str = "") -> Html:
    """Two columns fit a phone. `total` counts the rows that there are, given or not."""
    if not rows:
        return note(empty or "None.")
    shown, total = rows[:MOST_ROWS], total or len(rows)
    parts = [tag("table", tag("thead", _row("th", headings)), _body(shown[:ROWS_UNFOLDED]))]
    if folded := shown[ROWS_UNFOLDED:]:
        more = tag("summary", f"{len(folded)} more")
        parts.append(tag("details", more, tag("table", _body(folded))))
    if total > len(shown):
        parts.append(note(f"Only the first {len(shown)} of {total:,} are listed."))
    return join(*parts)


def _body(rows: Sequence[Row]) -> Html:
    return tag("tbody", *(_row("td", row) for row in rows))


def _row(cell: str, row: Row) -> Html:
    return tag("tr", *(tag(cell, content) for content in row))


def _escaped(text: str) -> str:
    clipped = text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
    return escape(printable(clipped))
