"""The buttons that write the report and an export, without holding up the window."""

import os
import tkinter as tk
from functools import partial
from tkinter import filedialog, ttk

from pagecrawl.export.formats import Export
from pagecrawl.gui.statusbar import StatusBar
from pagecrawl.gui.threads import BackgroundTask
from pagecrawl.model.errors import UsageError
from pagecrawl.model.output import extension_of
from pagecrawl.model.terminal import counted
from pagecrawl.reports.html import write_report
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
        self._is_free = True
        self.writing = BackgroundTask[str](self._end, partial(self._end, style="Error.TLabel"))
        self.report = ttk.Button(self, text="Report…", command=partial(self._save, _REPORTS))
        self.export = ttk.Button(self, text="Export…", command=partial(self._save, _EXPORTS))
        for button in (self.report, self.export):
            button.pack(side="left", padx=(6, 0))
        self.begin(None)

    def begin(self, db: str | None) -> None:
        self._db = db
        self._enable(self._is_free)

    def _end(self, message: str, style: str = "TLabel") -> None:
        self._enable(True)
        self._status.say(message, style)

    def _enable(self, is_free: bool) -> None:
        self._is_free = is_free
        for button in (self.report, self.export):
            button.state(["!disabled" if self._db and is_free else "disabled"])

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
        extension = extension_of(path)
        if extension not in kinds:
            raise UsageError(f"{path}: end the name in {', '.join(kinds)}")
        self._enable(False)
        self._status.say(f"Writing {path}…")
        self.writing.ask(partial(_write, self._db, path, kinds[extension][1]))


def _write(db: str, path: str, format: str) -> str:
    """Returns what to tell the user."""
    with CrawlReader(db) as reader:
        if format == "html":
            write_report(reader, path)
            what = "the report"
        else:
            what = counted(Export(reader, ExportOptions(), path, format).write(), "page")
        return " ".join([f"Wrote {what} to {path}.", *notices(reader)])
