"""The work that must not hold up the window. These threads never touch Tk: it polls them."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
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
            self.warnings = self._adapter.warnings()
        except Exception as error:
            self.error = error

    def _crawl(self) -> None:
        adapter = self._adapter
        self.pages_before = adapter.counts()["pages"]
        self.counts = adapter.counts()
        self.rows.extend(adapter.earlier_rows())
        warned_at = time.monotonic()
        while not self._stopping.is_set():
            if time.monotonic() > warned_at + SECONDS_BETWEEN_WARNINGS:
                self.warnings, warned_at = adapter.warnings(), time.monotonic()
            if self.paused:
                adapter.pause()
                self._going.wait()
                continue
            rows = adapter.step()
            self.counts = adapter.counts()
            if rows is None:
                self.ending = adapter.ending()
                return
            self.rows.extend(rows)
            if not rows:
                self._stopping.wait(IDLE_SECONDS)


class BackgroundTask(Generic[Value]):
    """Questions answered in the background, one at a time. Only the latest one counts."""

    def __init__(self, on_answer: Callable[[Value], None], on_error: Callable[[str], None]) -> None:
        self._on_answer, self._on_error = on_answer, on_error
        self._waiting: Callable[[], Value] | None = None
        self._running: Future[Value] | None = None

    def ask(self, question: Callable[[], Value]) -> None:
        self._waiting = question
        self.poll()

    def cancel(self) -> None:
        self._waiting = self._running = None

    def finish(self) -> None:
        wait(filter(None, [self._running]))

    def poll(self) -> None:
        if (done := self._running) and not done.done():
            return
        question = self._waiting
        self.cancel()
        if question:
            self._running = Future()
            threading.Thread(target=_answer, args=(question, self._running), daemon=True).start()
        elif done and (error := done.exception()):
            self._on_error(explain(error))
        elif done:
            self._on_answer(done.result())


def explain(error: BaseException) -> str:
    return str(error) if isinstance(error, PagecrawlError) else f"{type(error).__name__}: {error}"


def _answer(question: Callable[[], Value], future: Future[Value]) -> None:
    try:
        future.set_result(question())
    except Exception as error:
        future.set_exception(error)
