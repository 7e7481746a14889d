"""The crawl's warnings, in a box that takes room only while there are some."""

import tkinter as tk

from pagecrawl.gui import theme
from pagecrawl.model.terminal import printable

MOST_LINES = 5


class Warnings(tk.Text):
    """A text, not a label, so that an option can be selected and copied."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent, width=1, height=1, wrap="word", font="TkDefaultFont")
        self.configure(background=theme.WARNING_PAPER, foreground=theme.INK, padx=10, pady=6)
        self.configure(relief="flat", highlightthickness=1, highlightbackground=theme.WARNING)
        self.bind("<Configure>", lambda _: self._fit())
        self.bind("<Button-1>", lambda _: self.focus_set())
        self.messages: list[str] = []

    def show(self, messages: list[str]) -> None:
        if messages == self.messages:
            return
        self.messages = messages
        self.configure(state="normal")
        self.replace("1.0", "end", "\n".join(f"• {printable(each)}" for each in messages))
        self.configure(state="disabled")
        if messages:
            self.grid()
            self._fit()
        else:
            self.grid_remove()

    def _fit(self) -> None:
        lines = self.tk.call(self, "count", "-update", "-displaylines", "1.0", "end")
        self.configure(height=min(MOST_LINES, int(lines)))
