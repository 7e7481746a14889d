"""Lets lxml read the next large pages on threads of the coordinator, while it settles this one."""

from collections import deque
from collections.abc import Iterable
from concurrent import futures
from contextlib import suppress

from pagecrawl.bodies import unpack
from pagecrawl.coordinator.retries import Answer
from pagecrawl.parse.links import LinkFinder
from pagecrawl.parse.scanner import Findings
from pagecrawl.records import Response

THREADS = 2  # each holds a whole tree in memory
PAGES_AHEAD = 32


class ReadAhead:
    def __init__(self, finder: LinkFinder) -> None:
        self._finder = finder
        self._threads: futures.Executor | None = None
        self._waiting: deque[Answer] = deque()
        self._readings: deque[futures.Future[Findings | None]] = deque()  # of the first that wait

    def expect(self, answers: Iterable[Answer]) -> None:
        """They will be settled in this order."""
        self._waiting.extend(filter(self._is_worth_it, answers))
        self._start_readings()

    def take(self, answer: Answer) -> Findings | None:
        """What the page says, or None if it is still to be read."""
        if not self._waiting or self._waiting[0] is not answer:
            return None
        self._waiting.popleft()
        reading = self._readings.popleft() if self._readings else None
        self._start_readings()
        return reading.result() if reading else None

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown(cancel_futures=True)

    def _is_worth_it(self, answer: Answer) -> bool:
        job, _, result = answer
        if job.kind != "page" or not isinstance(result, Response):
            return False
        return 200 <= result.status < 300 and self._finder.can_read_ahead(result)

    def _start_readings(self) -> None:
        with suppress(RuntimeError):  # no thread is to be had once the main thread has ended
            while len(self._readings) < min(len(self._waiting), PAGES_AHEAD):
                if self._threads is None:
                    self._threads = futures.ThreadPoolExecutor(THREADS, "pagecrawl-parser")
                answer = self._waiting[len(self._readings)]
                self._readings.append(self._threads.submit(self._read, answer))

    def _read(self, answer: Answer) -> Findings | None:
        response = answer.result
        assert isinstance(response, Response) and response.packed is not None
        return self._finder.read_ahead(unpack(response.packed), response)
