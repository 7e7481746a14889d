"""The window: it puts the parts together, and shows what the driver has done."""

import time
import tkinter as tk
from collections import deque
from contextlib import ExitStack, suppress
from tkinter import ttk
from types import TracebackType

from pagecrawl.gui import theme
from pagecrawl.gui.browser import Browser
from pagecrawl.gui.controls import Controls
from pagecrawl.gui.crawlers import CrawlerAdapter, Plan, UnfinishedCrawl
from pagecrawl.gui.meters import Counters, SpeedChart
from pagecrawl.gui.saving import Saving
from pagecrawl.gui.statusbar import StatusBar, Warnings
from pagecrawl.gui.threads import Driver, explain
from pagecrawl.model.terminal import logging_to

POLL_MILLISECONDS = 100
CLOSING_SECONDS = 5.0  # past this a crawler is stuck, and its file is safe in any case


class Window(tk.Tk):
    def __init__(self, adapter: CrawlerAdapter, seed: str = "") -> None:
        super().__init__(className="pagecrawl")
        self.driver: Driver | None = None
        self._adapter = adapter
        self._begun = False  # whether the table and the chart show the driver's crawl yet
        self._looked_at = time.monotonic()
        self._notice: deque[str] = deque(maxlen=1)  # such as that a host asks for a delay
        self._logging = ExitStack()
        self._logging.enter_context(logging_to(self._notice.append))
        self._lay_out(adapter.first_plan._replace(url=seed))
        self._connect()
        self.status.say("Press Start." if seed else "Type an address and press Start.")
        self._next_poll = self.after(POLL_MILLISECONDS, self._poll)

    def start(self, anew: bool = False, may_drop: bool = False) -> None:
        plan = self.controls.plan()._replace(anew=anew, may_drop=may_drop)
        self.driver, self._begun = Driver(self._adapter, plan), False
        self._looked_at = time.monotonic()
        self.driver.start()
        self.controls.show(crawling=True)
        self.status.say("Starting…")

    def toggle_pause(self) -> None:
        if self.driver:
            self.driver.toggle_pause()
            self.controls.show(crawling=True, paused=self.driver.paused)
            self.status.say("Paused." if self.driver.paused else "Crawling.")

    def stop(self) -> None:
        if self.driver:
            self.driver.stop()
            self.status.say("Stopping…")

    def close(self) -> None:
        """Vanish at once, then wait for the crawl to commit and let its workers go."""
        self._logging.close()
        with suppress(tk.TclError):  # destroyed already, from outside
            self.after_cancel(self._next_poll)
            self.destroy()
        if self.driver:
            self.driver.stop()
            self.driver.join(CLOSING_SECONDS)
        self.saving.writing.finish()

    def report_callback_exception(
        self, kind: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        if not isinstance(error, Exception):
            raise error  # Ctrl-C ends the main loop
        self.status.complain(explain(error))

    def _lay_out(self, plan: Plan) -> None:
        self.title("pagecrawl")
        theme.apply_theme(self)
        unit = theme.line_height(self)
        self.geometry(f"{66 * unit}x{46 * unit}")
        self.minsize(44 * unit, 38 * unit)
        body = ttk.Frame(self, padding=12)
        body.pack(fill="both", expand=True)
        self.controls = Controls(body, plan)
        self.counters = Counters(body)
        self.chart = SpeedChart(body)
        self.warnings = Warnings(body)
        foot = ttk.Frame(body)
        self.status = StatusBar(foot)
        self.saving = Saving(foot, self.status)
        self.saving.pack(side="right")
        self.status.pack(side="left", fill="x", expand=True)
        self.browser = Browser(body, self.status.complain)
        self.controls.grid(columnspan=2, sticky="ew")
        self.counters.grid(row=1, column=0, sticky="ns", padx=(0, 10), pady=12)
        self.chart.grid(row=1, column=1, sticky="nsew", pady=12)
        self.warnings.grid(row=2, columnspan=2, sticky="ew", pady=(0, 12))
        self.warnings.grid_remove()
        self.browser.grid(row=3, columnspan=2, sticky="nsew")
        foot.grid(row=4, columnspan=2, sticky="ew", pady=(8, 0))
        body.columnconfigure(1, weight=1)
        body.rowconfigure(3, weight=1)

    def _connect(self) -> None:
        self.controls.start.configure(command=self.start)
        self.controls.pause.configure(command=self.toggle_pause)
        self.controls.stop.configure(command=self.stop)
        self.controls.start_over.configure(command=lambda: self.start(anew=True))
        self.status.drop.configure(command=lambda: self.start(anew=True, may_drop=True))
        self.bind("<Control-p>", lambda _: self.toggle_pause())
        self.bind("<Escape>", lambda _: self.stop())
        self.bind("<Control-f>", lambda _: self.browser.query.focus_set())
        self.bind("<Control-q>", lambda _: self.quit())
        self.protocol("WM_DELETE_WINDOW", self.quit)
        self.controls.address.focus_set()

    def _poll(self) -> None:
        self._next_poll = self.after(POLL_MILLISECONDS, self._poll)
        self.browser.poll()
        self.saving.writing.poll()
        if driver := self.driver:
            ended = not driver.is_alive()  # asked first, so that its last rows are not missed
            if driver.counts:
                self._show_progress(driver)
            if ended:
                self.driver = None
                self._show_ending(driver)

    def _show_progress(self, driver: Driver) -> None:
        if not self._begun:
            self._begun = True
            self._show_beginning(driver)
        if driver.rows:
            self.browser.pages.add([driver.rows.popleft() for _ in range(len(driver.rows))])
        counts = driver.counts
        self.counters.show(counts)
        self.warnings.show(driver.warnings)
        before, self._looked_at = self._looked_at, time.monotonic()
        if not driver.paused:
            self.chart.add(self._looked_at - before, counts["pages"] - driver.pages_before)
        if self._notice:
            self.status.say(self._notice.pop())

    def _show_beginning(self, driver: Driver) -> None:
        adapter, processes = self._adapter, driver.plan.processes
        modes = {None: "mean", 0: "sequential", 1: "1 process"}
        self.chart.begin(modes.get(processes, f"{processes} processes"))
        self.browser.begin(adapter.file, driver.plan.url)
        self.saving.begin(adapter.db)
        if driver.paused:
            return
        if adapter.resumed:
            self.status.say(f"Resuming {adapter.db}; pages loaded before: {driver.pages_before:,}.")
        else:
            self.status.say(f"Crawling into {adapter.db}." if adapter.db else "Crawling.")

    def _show_ending(self, driver: Driver) -> None:
        self.controls.show(crawling=False)
        self.browser.list_skips()
        rows = self.browser.pages.items
        if isinstance(driver.error, UnfinishedCrawl):
            self.status.ask_to_drop(str(driver.error))
        elif driver.error:
            self.status.complain(explain(driver.error))
        elif rows and not driver.counts["pages"]:
            self.status.complain(f"No page loaded. {rows[0].url}: {rows[0].error}")
        else:
            style = "Error.TLabel" if driver.ending == "incomplete" else "TLabel"
            self.status.say(_last_words(driver.ending, self._adapter.db), style)


def _last_words(ending: str, db: str | None) -> str:
    saved = f" Saved in {db}." if db else ""
    if ending == "finished":
        return f"Finished.{saved}"
    if ending == "incomplete":
        return f"Finished, but incomplete.{saved}"
    if ending == "limit":
        return f"Reached the limit.{saved}{' Raise it and press Start to go on.' if db else ''}"
    return f"Stopped.{saved} {'Start resumes.' if db else 'With no crawl file, Start begins anew.'}"
