"""The foot of the window: the crawl's warnings, and a line on what is happening or went wrong."""

import tkinter as tk
from tkinter import ttk

from pagecrawl.gui import theme
from pagecrawl.model.terminal import printable

MOST_CHARACTERS = 1200
MOST_LINES = 5


class StatusBar(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self.label = ttk.Label(self, width=1)
        self.label.pack(side="left", fill="x", expand=True)
        self.label.bind("<Configure>", lambda event: self.label.configure(wraplength=event.width))
        self.drop = ttk.Button(self, text="Drop it and start anew")
        self.keep = ttk.Button(
            self,
            text="Keep it",
            command=lambda: self.say("Kept. Start with its address and switches to resume it."),
        )

    def say(self, message: str, style: str = "TLabel") -> None:
        self.label.configure(text=printable(message[:MOST_CHARACTERS]), style=style)
        self.drop.pack_forget()
        self.keep.pack_forget()

    def complain(self, message: str) -> None:
        self.say(message, "Error.TLabel")

    def ask_to_drop(self, unfinished: str) -> None:
        self.complain(unfinished)
        for button in (self.drop, self.keep):
            button.pack(side="left", padx=(6, 0))


class Warnings(tk.Text):
    """Takes room only while there are some. A text, so that an option can be copied from it."""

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
