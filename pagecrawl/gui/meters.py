"""The counters, and the chart of pages a second."""

import tkinter as tk
from collections import deque
from tkinter import ttk

from pagecrawl.gui import theme
from pagecrawl.reports.charts import Axis

COUNTERS = ("pages", "pending", "failed", "redirects", "skipped", "links")
SMOOTHING_SECONDS = 1.0
MOST_POINTS = 400


class Counters(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent, style="Card.TFrame", padding=10)
        self.labels = {}
        for number, name in enumerate(COUNTERS):
            row, column = 2 * (number // 3), number % 3
            label = ttk.Label(self, text="–", style="Count.TLabel", width=-7, anchor="center")
            label.grid(row=row, column=column, sticky="s")
            caption = ttk.Label(self, text=name, style="Caption.TLabel")
            caption.grid(row=row + 1, column=column, sticky="n")
            self.rowconfigure((row, row + 1), weight=1)
            self.labels[name] = label

    def show(self, counts: dict[str, int]) -> None:
        for name, label in self.labels.items():
            label.configure(text=f"{counts[name]:,}" if name in counts else "–")


class Trace:
    """One run's speed over its own time, in which pauses do not count."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.points = [(0.0, 0.0)]
        self._recent = deque([(0.0, 0)])  # seconds and pages so far
        self._spacing = 0.0

    def add(self, more_seconds: float, pages: int) -> None:
        now = self._recent[-1][0] + more_seconds
        self._recent.append((now, pages))
        while now - self._recent[1][0] >= max(SMOOTHING_SECONDS, self._spacing):
            self._recent.popleft()
        then, pages_then = self._recent[0]
        if now > self.points[-1][0] + self._spacing:
            self.points.append((now, (pages - pages_then) / (now - then)))
        if len(self.points) > MOST_POINTS:
            self.points = self.points[::2]
            self._spacing = 2 * now / MOST_POINTS

    def legend(self) -> str:
        seconds, pages = self._recent[-1]
        return f"{self.name}: {pages / seconds if seconds else 0:,.1f}/s"


class SpeedChart(tk.Canvas):
    """This run's line over the previous run's."""

    def __init__(self, parent: tk.Misc) -> None:
        self._unit = theme.line_height(parent)
        super().__init__(parent, height=9 * self._unit, background=theme.PAPER)
        self.configure(highlightthickness=1, highlightbackground=theme.RULE)
        self.traces: deque[Trace] = deque(maxlen=2)
        self.bind("<Configure>", lambda _: self._draw())

    def begin(self, name: str) -> None:
        self.traces.append(Trace(name))

    def add(self, more_seconds: float, pages: int) -> None:
        self.traces[-1].add(more_seconds, pages)
        self._draw()

    def _draw(self) -> None:
        unit = self._unit
        left, right = 3 * unit, self.winfo_width() - 1.5 * unit
        top, bottom = 2.2 * unit, self.winfo_height() - 1.6 * unit
        points = [(1.0, 1.0), *(point for trace in self.traces for point in trace.points)]
        across = Axis(max(x for x, _ in points), left, right)
        up = Axis(max(y for _, y in points), bottom, top)
        self.delete("all")
        self.create_text(unit / 2, unit, text="Pages a second", anchor="w", fill=theme.FAINT)
        for tick in up.ticks:
            y = up.place(tick)
            self.create_line(left, y, right, y, fill=theme.GROUND)
            self.create_text(left - 6, y, text=f"{tick:,g}", anchor="e", fill=theme.FAINT)
        for tick in across.ticks:
            x = across.place(tick)
            self.create_text(x, bottom + 4, text=f"{tick:,g} s", anchor="n", fill=theme.FAINT)
        for trace, colour in zip(reversed(self.traces), (theme.MAIN, theme.FAINT), strict=False):
            if len(trace.points) > 1:
                path = [(across.place(x), up.place(y)) for x, y in trace.points]
                self.create_line(path, fill=colour, width=2, tags="trace")
            name = self.create_text(right, unit, text=trace.legend(), anchor="e", fill=colour)
            right = self.bbox(name)[0] - 1.5 * unit
