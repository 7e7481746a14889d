"""What was crawled: the pages, the skipped URLs, the search box, and the selected page."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk
from typing import NamedTuple

from pagecrawl.gui import theme
from pagecrawl.gui.crawlers import MOST_SKIPS, Row, Skip, skips_in
from pagecrawl.gui.loaded_pages import MOST_HITS, Findings, Found, LoadedPages
from pagecrawl.gui.table import Column, Table
from pagecrawl.gui.threads import Errand, explain
from pagecrawl.model.reasons import in_words
from pagecrawl.model.terminal import printable
from pagecrawl.model.urls import canonical, origin_of, seed_url

# Tk lays out text on its own thread, so more would make the window stutter.
MOST_CHARACTERS = 50_000
MOST_LINKS = 2_000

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
    links: list[str]


class Browser(ttk.PanedWindow):
    def __init__(self, parent: tk.Misc, on_error: Callable[[str], None]) -> None:
        super().__init__(parent, orient="horizontal")
        self._on_error = on_error
        self._loaded: LoadedPages | None = None
        self._home = ""
        self._db: str | None = None
        self._listing_skips: Errand[list[Skip]] = Errand()
        self._reading: Errand[View] = Errand()
        self._searching: Errand[Findings] = Errand()
        self.add(self._lists(), weight=3)
        self.add(self._page(), weight=2)
        self._show(View("", "Select a row to read its page.", []))

    def begin(self, loaded: LoadedPages, seed: str, db: str | None) -> None:
        self._loaded, self._db = loaded, db
        self._home = origin_of(canonical(seed_url(seed))) + "/"
        self._reading.cancel()
        self._searching.cancel()
        self._listing_skips.cancel()
        self.pages.clear()
        self._show_skips([])
        self._show_hits([], "Found")
        self._list_tabs.select(self.pages)  # type: ignore[no-untyped-call]
        self._show(View("", "Select a row to read its page.", []))

    def list_skips(self) -> None:
        if self._db:
            self._listing_skips.ask(partial(skips_in, self._db))

    def poll(self) -> None:
        if listing := self._listing_skips.poll():
            if error := listing.exception():
                self._on_error(explain(error))
            else:
                self._show_skips(listing.result())
        if reading := self._reading.poll():
            error = reading.exception()
            self._show(View("Cannot be read", explain(error), []) if error else reading.result())
        if searching := self._searching.poll():
            if error := searching.exception():
                self._show_hits([], "Found")
                self._on_error(explain(error))
            else:
                hits, corrections = searching.result()
                more = " or more" if len(hits) == MOST_HITS else ""
                used = [f", {word} → {'/'.join(near)}" for word, near in corrections.items()]
                self._show_hits(hits, f"Found {len(hits)}{more}{''.join(used)}")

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
        self.hits = Table(tabs, HIT_COLUMNS, _hit_cells, self._open_hit)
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

    def _skip_cells(self, skip: Skip) -> list[str]:
        return [self._address(skip.url), skip.reason, in_words(skip.reason)]

    def _page_cells(self, row: Row) -> list[str]:
        size = "" if row.size is None else f"{row.size / 1000:,.1f} kB"
        return [self._address(row.url), str(row.status or ""), size, row.error]

    def _search(self) -> None:
        query = self.query.get().strip()
        if not query:
            self._list_tabs.select(self.pages)  # type: ignore[no-untyped-call]
        elif self._loaded is None:
            self._on_error("There is nothing to search yet: start a crawl.")
        else:
            self._searching.ask(partial(self._loaded.search, query))
            self._show_hits([], "Searching…")
            self._list_tabs.select(self.hits)  # type: ignore[no-untyped-call]

    def _open_row(self, row: Row) -> None:
        if row.size is None:
            self._reading.cancel()
            self._show(View("Not loaded", f"{row.url}\n\n{row.error}", []))
        else:
            self._open(row.url)

    def _open_skip(self, skip: Skip) -> None:
        self._reading.cancel()
        source = skip.referrer and f"Linked from {skip.referrer}"
        paragraphs = filter(None, (skip.url, in_words(skip.reason), skip.message, source))
        self._show(View(f"Skipped: {skip.reason}", "\n\n".join(paragraphs), []))

    def _show_skips(self, skips: list[Skip]) -> None:
        if skips == self.skips.items:
            return
        self.skips.clear()
        self.skips.add(skips)
        self.skips.scroll_to(0)
        count = f"{len(skips):,}{' or more' if len(skips) == MOST_SKIPS else ''}"
        label = f"Skipped {count}" if skips else "Skipped"
        self._list_tabs.tab(self.skips, text=label)  # type: ignore[no-untyped-call]

    def _open_hit(self, hit: Found) -> None:
        self._open(hit.url, hit.section)

    def _open(self, url: str, section: str | None = None) -> None:
        assert self._loaded is not None
        self._reading.ask(partial(_read, self._loaded, url, section))

    def _show_hits(self, hits: list[Found], label: str) -> None:
        self.hits.clear()
        self.hits.add(hits)
        self.hits.scroll_to(0)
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


def _read(loaded: LoadedPages, url: str, section: str | None) -> View:
    page = loaded.page(url)
    # From the last such line, since a table of contents comes before what it lists.
    start = page.text.rfind(f"\n{section}\n") if section and section not in page.title else -1
    text = page.text if start < 0 else "…" + page.text[start:]
    return View(page.title or "No title", f"{url}\n\n{text}", page.links)


def _hit_cells(hit: Found) -> list[str]:
    return [hit.title or hit.url, hit.snippet]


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
