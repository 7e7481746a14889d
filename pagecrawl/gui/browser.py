"""What was crawled: the pages, the skipped URLs, the search box, and the selected page."""

import time
import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from tkinter import ttk
from typing import NamedTuple

from pagecrawl.coordinator.outcomes.ledger import COMMIT_SECONDS
from pagecrawl.gui import theme
from pagecrawl.gui.crawlers import Row
from pagecrawl.gui.table import Column, Table
from pagecrawl.gui.threads import BackgroundTask
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.reasons import in_words
from pagecrawl.model.records import Visit
from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import canonical, origin_of, seed_url
from pagecrawl.search.engine import Hit, Results, search
from pagecrawl.store.reader import CrawlReader

# Tk lays out text on its own thread, so more would make the window stutter.
MOST_CHARACTERS = 50_000
MOST_LINKS = 2_000
MOST_SKIPS = 100_000
MOST_HITS = 200
COMMITS_TO_WAIT = 20
LEAD_CHARACTERS = 16

PAGE_COLUMNS = (
    Column("Address", 17),
    Column("Status", 4, numeric=True),
    Column("Size", 5, numeric=True),
    Column("Error", 11),
)
SKIP_COLUMNS = (Column("Address", 12), Column("Reason", 8), Column("Why", 17))
HIT_COLUMNS = (Column("Page", 15), Column("Where it matches", 22))


class View(NamedTuple):
    title: str
    text: str
    links: Sequence[str] = ()


_NO_VIEW = View("", "Select a row to read its page.")


class Browser(ttk.PanedWindow):
    def __init__(self, parent: tk.Misc, on_error: Callable[[str], None]) -> None:
        super().__init__(parent, orient="horizontal")
        self._on_error = on_error
        self._file = self._home = ""
        self._listing_skips = BackgroundTask(self._show_skips, on_error)
        self._reading = BackgroundTask(
            self._show, lambda error: self._show(View("Cannot be read", error))
        )
        self._searching = BackgroundTask(self._show_results, self._show_failed_search)
        self._tasks = self._listing_skips, self._reading, self._searching
        self.add(self._lists(), weight=3)
        self.add(self._page(), weight=2)
        self._show(_NO_VIEW)

    def begin(self, file: str, seed: str) -> None:
        self._file = file
        self._home = origin_of(canonical(seed_url(seed))) + "/"
        for task in self._tasks:
            task.cancel()
        self.pages.show([])
        self._show_skips([])
        self._show_hits([], "Found")
        self._list_tabs.select(self.pages)  # type: ignore[no-untyped-call]
        self._show(_NO_VIEW)

    def list_skips(self) -> None:
        if self._file:
            self._listing_skips.ask(partial(_skips, self._file))

    def poll(self) -> None:
        for task in self._tasks:
            task.poll()

    def _lists(self) -> ttk.Frame:
        side = ttk.Frame(self)
        row = ttk.Frame(side)
        row.pack(fill="x", pady=(0, 6))
        self.query = ttk.Entry(row)
        self.query.pack(side="left", fill="x", expand=True)
        self.query.bind("<Return>", lambda _: self._search())
        ttk.Button(row, text="Search", command=self._search).pack(side="left", padx=(6, 0))
        self._list_tabs = tabs = ttk.Notebook(side)
        tabs.pack(fill="both", expand=True)
        self.pages = Table(tabs, PAGE_COLUMNS, self._page_cells, self._open_row)
        self.hits = Table(
            tabs, HIT_COLUMNS, _hit_cells, lambda hit: self._open(hit.url, hit.section)
        )
        self.skips = Table(tabs, SKIP_COLUMNS, self._skip_cells, self._open_skip)
        self.skips.bind("<Map>", lambda _: self.list_skips())
        tabs.add(self.pages, text="Pages")
        tabs.add(self.skips, text="Skipped")
        tabs.add(self.hits, text="Found")
        return side

    def _page(self) -> ttk.Frame:
        side = ttk.Frame(self)
        self.heading = ttk.Label(side, style="Title.TLabel", width=1, padding=(0, 5))
        self.heading.pack(fill="x", pady=(0, 6))
        self._page_tabs = ttk.Notebook(side)
        self._page_tabs.pack(fill="both", expand=True)
        self.text = _text_tab(self._page_tabs, "Text")
        self.links = _text_tab(self._page_tabs, "Links")
        return side

    def _address(self, url: str) -> str:
        """A page of the seed's own site goes by its path."""
        return url[len(self._home) - 1 :] if url.startswith(self._home) else url

    def _skip_cells(self, skip: Visit) -> list[str]:
        return [self._address(skip.url), str(skip.reason), in_words(str(skip.reason))]

    def _page_cells(self, row: Row) -> list[str]:
        size = "" if row.size is None else f"{row.size / 1000:,.1f} kB"
        return [self._address(row.url), str(row.status or ""), size, row.error]

    def _search(self) -> None:
        query = self.query.get().strip()
        if not query:
            self._list_tabs.select(self.pages)  # type: ignore[no-untyped-call]
        elif not self._file:
            self._on_error("There is nothing to search yet: start a crawl.")
        else:
            self._searching.ask(partial(_search, self._file, query))
            self._show_hits([], "Searching…")
            self._list_tabs.select(self.hits)  # type: ignore[no-untyped-call]

    def _open_row(self, row: Row) -> None:
        if row.size is None:
            self._reading.cancel()
            self._show(View("Not loaded", f"{row.url}\n\n{row.error}"))
        else:
            self._open(row.url)

    def _open_skip(self, skip: Visit) -> None:
        self._reading.cancel()
        source = skip.referrer and f"Linked from {skip.referrer}"
        paragraphs = filter(None, (skip.url, in_words(str(skip.reason)), skip.message, source))
        self._show(View(f"Skipped: {skip.reason}", "\n\n".join(paragraphs)))

    def _open(self, url: str, section: str | None = None) -> None:
        self._reading.ask(partial(_read, self._file, url, section))

    def _show_skips(self, skips: list[Visit]) -> None:
        if skips != self.skips.items:
            self.skips.show(skips)
            label = f"Skipped {_count(skips, MOST_SKIPS)}" if skips else "Skipped"
            self._list_tabs.tab(self.skips, text=label)  # type: ignore[no-untyped-call]

    def _show_results(self, results: Results) -> None:
        used = [f", {word} → {'/'.join(near)}" for word, near in results.corrections.items()]
        self._show_hits(results.hits, f"Found {_count(results.hits, MOST_HITS)}{''.join(used)}")

    def _show_failed_search(self, error: str) -> None:
        self._show_hits([], "Found")
        self._on_error(error)

    def _show_hits(self, hits: list[Hit], label: str) -> None:
        self.hits.show(hits)
        self._list_tabs.tab(self.hits, text=label)  # type: ignore[no-untyped-call]

    def _show(self, view: View) -> None:
        self.heading.configure(text=printable(view.title[:200]))
        links = "\n".join(url[:500] for url in view.links[:MOST_LINKS])
        _fill(
            self.text, view.text[:MOST_CHARACTERS], len(view.text) - MOST_CHARACTERS, "characters"
        )
        _fill(self.links, links, len(view.links) - MOST_LINKS, "links")
        label = f"Links {len(view.links):,}" if view.links else "Links"
        self._page_tabs.tab(1, text=label)  # type: ignore[no-untyped-call]


def _read(file: str, url: str, section: str | None) -> View:
    for _ in range(COMMITS_TO_WAIT):  # a row can show a moment before its commit
        with CrawlReader(file, "last") as reader:
            if page := reader.page(url):
                break
        time.sleep(COMMIT_SECONDS)
    else:
        raise PagecrawlError(f"{file} does not hold this page")
    # From the last such line, since a table of contents comes before what it lists.
    start = page.text.rfind(f"\n{section}\n") if section and section not in page.title else -1
    text = page.text if start < 0 else "…" + page.text[start:]
    return View(page.title or "No title", f"{url}\n\n{text}", page.links)


def _search(file: str, query: str) -> Results:
    with CrawlReader(file) as reader:
        return search(reader, query, limit=MOST_HITS)


def _skips(file: str) -> list[Visit]:
    with CrawlReader(file, "last") as reader:
        skips = islice(reader.visits("skipped"), MOST_SKIPS)
        return sorted(skips, key=lambda skip: str(skip.reason))


def _count(items: Sequence[object], most: int) -> str:
    return f"{len(items):,}{' or more' if len(items) == most else ''}"


def _hit_cells(hit: Hit) -> list[str]:
    """The snippet starts just before its first match, which a narrow column then shows."""
    lead = min((start for start, _ in hit.highlights), default=0) - LEAD_CHARACTERS
    start = max(lead, hit.snippet.find(" ", lead, lead + LEAD_CHARACTERS)) if lead > 0 else 0
    return [hit.label or hit.url, ("… " if start else "") + " ".join(hit.snippet[start:].split())]


def _text_tab(tabs: ttk.Notebook, name: str) -> tk.Text:
    frame = ttk.Frame(tabs)
    text = tk.Text(frame, width=42, height=1, wrap="word", font="TkDefaultFont", spacing1=3)
    text.configure(background=theme.PAPER, foreground=theme.INK, padx=10, pady=6)
    text.configure(relief="flat", highlightthickness=0)
    bar = ttk.Scrollbar(frame, command=text.yview)
    text.configure(yscrollcommand=bar.set)
    bar.pack(side="right", fill="y")
    text.pack(fill="both", expand=True)
    tabs.add(frame, text=name)
    return text


def _fill(text: tk.Text, content: str, left_out: int, unit: str) -> None:
    if left_out > 0:
        content += f"\n\n… and {left_out:,} more {unit}"
    text.configure(state="normal")
    text.replace("1.0", "end", printable(content, keep="\n\t"))
    text.configure(state="disabled")
