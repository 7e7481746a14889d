"""The work that must not hold up the window. These threads never touch Tk: it polls them."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from pagecrawl.gui.crawlers import CrawlerAdapter, Plan, Row
from pagecrawl.model.errors import PagecrawlError

IDLE_SECONDS = 0.005
SECONDS_BETWEEN_WARNINGS = 1.0

Value = TypeVar("Value")


class Driver(threading.Thread):
    """One crawl, from Start until it ends or is stopped."""

    def __init__(self, adapter: CrawlerAdapter, plan: Plan) -> None:
        super().__init__(name="pagecrawl-window", daemon=True)
        self.plan = plan
        self.rows: deque[Row] = deque()  # that the window has yet to take
        self.counts: dict[str, int] = {}  # empty until the crawl has begun
        self.pages_before = 0
        self.ending = "stopped"
        self.warnings: list[str] = []
        self.error: Exception | None = None
        self._adapter = adapter
        self._going = threading.Event()
        self._going.set()
        self._stopping = threading.Event()

    @property
    def paused(self) -> bool:
        return not self._going.is_set()

    def toggle_pause(self) -> None:
        if self.paused:
            self._going.set()
        elif not self._stopping.is_set():
            self._going.clear()

    def stop(self) -> None:
        self._stopping.set()
        self._going.set()

    def run(self) -> None:
        try:
            self._adapter.start(self.plan)
            try:
                self._crawl()
            finally:
                self._adapter.stop()
            self.warnings = self._adapter.shortfalls()
            if self.ending == "finished" and not self._adapter.is_complete():
                self.ending = "incomplete"
        except Exception as error:
            self.error = error

    def _crawl(self) -> None:
        adapter = self._adapter
        self.pages_before = adapter.counts()["pages"]
        self.counts = adapter.counts()
        for row in adapter.earlier_rows():
            self.rows.append(row)
        warned_at = time.monotonic()
        while not self._stopping.is_set():
            if time.monotonic() > warned_at + SECONDS_BETWEEN_WARNINGS:
                self.warnings, warned_at = adapter.shortfalls(), time.monotonic()
            if self.paused:
                adapter.pause()
                self._going.wait()
                continue
            rows = adapter.step()
            self.counts = adapter.counts()
            if rows is None:
                self.ending = "limit" if adapter.at_limit() else "finished"
                return
            self.rows.extend(rows)
            if not rows:
                self._stopping.wait(IDLE_SECONDS)


class Errand(Generic[Value]):
    """Questions answered in the background, one at a time. Only the latest one counts."""

    def __init__(self) -> None:
        self._waiting: Callable[[], Value] | None = None
        self._running: Future[Value] | None = None

    def ask(self, question: Callable[[], Value]) -> None:
        self._waiting = question

    def cancel(self) -> None:
        self._waiting = self._running = None

    def poll(self) -> Future[Value] | None:
        """The answer, once, when it is there."""
        if self._running and not self._running.done():
            return None
        answer, self._running = self._running, None
        if self._waiting is None:
            return answer
        self._running = Future()
        threading.Thread(target=_answer, args=(self._waiting, self._running), daemon=True).start()
        self._waiting = None
        return None


class Notices(logging.Handler):
    """The latest line of the package's log, such as that a host asks for a delay."""

    latest = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.latest = record.getMessage()


def explain(error: BaseException) -> str:
    return str(error) if isinstance(error, PagecrawlError) else f"{type(error).__name__}: {error}"


def _answer(question: Callable[[], Value], future: Future[Value]) -> None:
    try:
        future.set_result(question())
    except Exception as error:
        future.set_exception(error)
