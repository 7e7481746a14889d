"""The buttons that write the report and an export, without holding up the window."""

import os
import tkinter as tk
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from tkinter import filedialog, ttk

from pagecrawl.export.formats import Export
from pagecrawl.gui.statusbar import StatusBar
from pagecrawl.gui.threads import explain
from pagecrawl.model.errors import UsageError
from pagecrawl.model.output import open_output
from pagecrawl.reports.html import render_report
from pagecrawl.selection.options import ExportOptions
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader

# By extension: the name in the dialog, and the format. The first is the default.
_REPORTS = {".html": ("Web page", "html")}
_EXPORTS = {
    ".jsonl": ("JSON Lines", "jsonl"),
    ".csv": ("CSV", "csv"),
    ".json": ("JSON", "json"),
    ".parquet": ("Parquet", "parquet"),
    ".txt": ("List of URLs", "urls"),
    ".warc": ("Web archive", "warc"),
    ".xml": ("Sitemap", "sitemap"),
}


class Saving(ttk.Frame):
    def __init__(self, parent: tk.Misc, status: StatusBar) -> None:
        super().__init__(parent)
        self._status = status
        self._db: str | None = None
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[str] | None = None
        self.report = self._button("Report…", lambda: self._save(_REPORTS))
        self.export = self._button("Export…", lambda: self._save(_EXPORTS))
        self._enable()

    def begin(self, db: str | None) -> None:
        self._db = db
        self._enable()

    def poll(self) -> None:
        if self._writing and self._writing.done():
            written, self._writing = self._writing, None
            self._enable()
            if error := written.exception():
                self._status.complain(explain(error))
            else:
                self._status.say(written.result())

    def finish(self) -> None:
        """Wait for a file that is being written."""
        self._writer.shutdown()

    def _button(self, label: str, command: Callable[[], None]) -> ttk.Button:
        button = ttk.Button(self, text=label, command=command)
        button.pack(side="left", padx=(6, 0))
        return button

    def _enable(self) -> None:
        for button in (self.report, self.export):
            button.state(["!disabled" if self._db and not self._writing else "disabled"])

    def _save(self, kinds: dict[str, tuple[str, str]]) -> None:
        assert self._db is not None
        usual = next(iter(kinds))
        path = filedialog.asksaveasfilename(
            parent=self.winfo_toplevel(),
            initialfile=os.path.basename(self._db).removesuffix(".crawl") + usual,
            defaultextension=usual,
            filetypes=[(name, extension) for extension, (name, _) in kinds.items()],
        )
        if not path:
            return
        extension = os.path.splitext(path.lower().removesuffix(".gz"))[1]
        if extension not in kinds:
            raise UsageError(f"{path}: end the name in {', '.join(kinds)}")
        self._writing = self._writer.submit(_write, self._db, path, kinds[extension][1])
        self._enable()
        self._status.say(f"Writing {path}…")


def _write(db: str, path: str, format: str) -> str:
    """Returns what to tell the user."""
    with CrawlReader(db) as reader:
        if format == "html":
            with open_output(path) as file:
                file.write(render_report(reader).encode())
            what = "the report"
        else:
            pages = Export(reader, ExportOptions(), path, format).write()
            what = f"{pages:,} page{'' if pages == 1 else 's'}"
        return " ".join([f"Wrote {what} to {path}.", *notices(reader)])
