"""Lets lxml read the next large pages on threads of the coordinator, while it settles this one."""

from collections import deque
from collections.abc import Iterable
from concurrent import futures
from contextlib import suppress

from pagecrawl.bodies import unpack
from pagecrawl.crawl.retries import Answer
from pagecrawl.parse.links import LinkFinder
from pagecrawl.parse.scanner import Findings
from pagecrawl.records import Response

THREADS = 2  # more would only wait for the GIL
PAGES_AHEAD = 32


class ReadAhead:
    def __init__(self, finder: LinkFinder) -> None:
        self._finder = finder
        self._threads: futures.Executor | None = None
        self._waiting: deque[tuple[Answer, Response]] = deque()
        self._readings: deque[futures.Future[Findings | None]] = deque()  # of the first that wait

    def expect(self, answers: Iterable[Answer]) -> None:
        """They will be settled in this order."""
        for answer in answers:
            job, _, result = answer
            if job.kind == "page" and isinstance(result, Response) and self._is_worth_it(result):
                self._waiting.append((answer, result))
        self._start_readings()

    def take(self, answer: Answer) -> Findings | None:
        """What the page says, or None if it is still to be read."""
        if not self._waiting or self._waiting[0][0] is not answer:
            return None
        self._waiting.popleft()
        reading = self._readings.popleft() if self._readings else None
        self._start_readings()
        return reading.result() if reading else None

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown(cancel_futures=True)

    def _is_worth_it(self, response: Response) -> bool:
        return 200 <= response.status < 300 and self._finder.can_read_ahead(response)

    def _start_readings(self) -> None:
        with suppress(RuntimeError):  # no thread is to be had once the main thread has ended
            while len(self._readings) < min(len(self._waiting), PAGES_AHEAD):
                if self._threads is None:
                    self._threads = futures.ThreadPoolExecutor(THREADS, "pagecrawl-parser")
                _, response = self._waiting[len(self._readings)]
                self._readings.append(self._threads.submit(self._read, response))

    def _read(self, response: Response) -> Findings | None:
        assert response.packed is not None
        return self._finder.read_ahead(unpack(response.packed), response)
