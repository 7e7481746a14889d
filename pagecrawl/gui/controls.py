"""The address field, the buttons and the switches."""

import shlex
import tkinter as tk
from tkinter import ttk

from pagecrawl.gui.crawlers import Plan
from pagecrawl.model.config import RENDER_MODES, Config
from pagecrawl.model.errors import UsageError


class Controls(ttk.Frame):
    def __init__(self, parent: tk.Misc, plan: Plan) -> None:
        super().__init__(parent)
        self._has_modes = plan.processes is not None
        self.url = tk.StringVar(self, plan.url)
        self.domain = tk.BooleanVar(self, plan.domain)
        self.noquery = tk.BooleanVar(self, plan.noquery)
        self.sequential = tk.BooleanVar(self, plan.processes == 0)
        self.processes = tk.StringVar(self, str(plan.processes or Config.processes))
        self.limit = tk.StringVar(self, str(plan.limit or ""))
        self.exclude = tk.StringVar(self, shlex.join(plan.exclude))
        self.render = tk.StringVar(self, plan.render)
        self._switches: list[ttk.Widget] = []
        self._add_buttons()
        self._add_switches()
        if self._has_modes:
            self._add_exclusions_and_scripts()
        self.show(crawling=False)

    def plan(self) -> Plan:
        processes = limit = None
        if self._has_modes:
            processes = 0 if self.sequential.get() else _number(self.processes, "processes")
        if self.limit.get().strip():
            limit = _number(self.limit, "pages")
        if not self.url.get().strip():
            raise UsageError("Type the address to start from.")
        return Plan(
            self.url.get(),
            self.domain.get(),
            self.noquery.get(),
            processes,
            limit,
            _patterns(self.exclude.get()),
            self.render.get(),
        )

    def show(self, crawling: bool, paused: bool = False) -> None:
        for widget in (self.address, self.start, self.start_over, *self._switches):
            widget.state(["disabled" if crawling else "!disabled"])
        for button in (self.pause, self.stop):
            button.state(["!disabled" if crawling else "disabled"])
        self.pause.configure(text="Resume" if paused else "Pause")

    def _add_buttons(self) -> None:
        row = ttk.Frame(self)
        row.pack(fill="x")
        ttk.Label(row, text="Address", width=7).pack(side="left", padx=(0, 8))
        self.address = ttk.Entry(row, textvariable=self.url)
        self.address.pack(side="left", fill="x", expand=True)
        self.start = ttk.Button(row, text="Start", style="Main.TButton")
        self.pause = ttk.Button(row, text="Pause")
        self.stop = ttk.Button(row, text="Stop")
        self.start_over = ttk.Button(row, text="Start over")
        for button in (self.start, self.pause, self.stop, self.start_over):
            button.pack(side="left", padx=(6, 0))
        self.address.bind("<Return>", lambda _: self.start.invoke())

    def _add_switches(self) -> None:
        row = ttk.Frame(self)
        row.pack(fill="x", pady=(8, 0))

        def add(widget: ttk.Widget, gap: int) -> None:
            widget.pack(side="left", padx=(0, gap))
            self._switches.append(widget)

        add(ttk.Checkbutton(row, text="Same domain", variable=self.domain), 10)
        add(ttk.Checkbutton(row, text="No query", variable=self.noquery), 28)
        if self._has_modes:
            add(ttk.Radiobutton(row, text="Sequential", variable=self.sequential, value=True), 10)
            add(ttk.Radiobutton(row, text="Processes", variable=self.sequential, value=False), 4)
            add(ttk.Spinbox(row, from_=1, to=256, width=4, textvariable=self.processes), 28)
        add(ttk.Label(row, text="Page limit"), 6)
        add(ttk.Spinbox(row, from_=100, to=1e9, increment=100, width=8, textvariable=self.limit), 0)

    def _add_exclusions_and_scripts(self) -> None:
        row = ttk.Frame(self)
        row.pack(fill="x", pady=(8, 0))
        ttk.Label(row, text="Exclude", width=7).pack(side="left", padx=(0, 8))
        exclude = ttk.Entry(row, textvariable=self.exclude)
        exclude.pack(side="left", fill="x", expand=True)
        exclude.bind("<Return>", lambda _: self.start.invoke())
        ttk.Label(row, text="Run scripts").pack(side="left", padx=(28, 6))
        render = ttk.Combobox(
            row, values=RENDER_MODES, width=7, textvariable=self.render, state="readonly"
        )
        render.pack(side="left")
        self._switches += [exclude, render]


def _patterns(text: str) -> tuple[str, ...]:
    """Words as in a shell, so that a warning's option can be pasted, but backslashes stay."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return tuple(word for word in words if word not in ("", "--exclude"))
    except ValueError:
        raise UsageError("A quotation mark under Exclude is not closed.") from None


def _number(field: tk.StringVar, unit: str) -> int:
    text = field.get().strip()
    if not text.isdecimal() or not int(text):
        raise UsageError(f"The number of {unit} must be a whole number, 1 or more: {text!r}")
    return int(text)
