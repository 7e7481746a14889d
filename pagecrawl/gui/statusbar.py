"""The line at the foot of the window: what is happening, what went wrong, or a question."""

import tkinter as tk
from tkinter import ttk

from pagecrawl.model.terminal import printable

MOST_CHARACTERS = 1200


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
