"""Which request belongs to which capture. Either may come first, and either may name the other."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pagecrawl.archive.importing.framing import Record
from pagecrawl.model.records import Response, Result
from pagecrawl.model.urls import canonical, resolve

MAX_REQUEST_SIZE = 64 * 1024
# Writers put a request near its capture, and many archives have none, so the wait is bounded.
MAX_WAITING, MAX_WAITING_BYTES = 1000, 32 * 2**20

_REFERER = re.compile(rb"\nreferer:[ \t]*(\S+)", re.I)


class ArchivedRequest(NamedTuple):
    method: bytes = b"GET"
    referrer: str | None = None


class Capture(NamedTuple):
    url: str
    record: Record
    result: Result
    date: float


@dataclass(slots=True)
class _Exchange:
    keys: tuple[str, ...]
    request: ArchivedRequest | None = None


class Pairing:
    """Hands each capture to `take` with its request, in the order of the archive."""

    def __init__(self, take: Callable[[Capture, ArchivedRequest], None]) -> None:
        self._take = take
        self._lone_requests: dict[str, _Exchange] = {}  # by each of their keys
        self._lone_captures: dict[str, _Exchange] = {}
        self._waiting: deque[tuple[Capture, _Exchange]] = deque()
        self._waiting_bytes = 0

    def add_request(self, record: Record) -> None:
        request = _request_in(record)
        _meet(record, self._lone_captures, self._lone_requests).request = request
        self._pass_on(MAX_WAITING)

    def add_capture(self, capture: Capture) -> None:
        exchange = _meet(capture.record, self._lone_requests, self._lone_captures)
        self._waiting.append((capture, exchange))
        self._waiting_bytes += _size_of(capture)
        self._pass_on(MAX_WAITING)

    def finish(self) -> None:
        self._pass_on(0)

    def _pass_on(self, room: int) -> None:
        while self._waiting:
            capture, exchange = self._waiting[0]
            is_full = len(self._waiting) > room or self._waiting_bytes > MAX_WAITING_BYTES
            if not (exchange.request or is_full):
                return
            self._waiting.popleft()
            self._waiting_bytes -= _size_of(capture)
            _forget(exchange, self._lone_captures)
            self._take(capture, exchange.request or ArchivedRequest())


def _meet(record: Record, partners: dict[str, _Exchange], lone: dict[str, _Exchange]) -> _Exchange:
    """The exchange that the record's partner began, or else a new one, which joins `lone`."""
    # Two records of which neither names another belong together if they have the same URL.
    links = record.concurrent or (record.fields.get("warc-target-uri"),)
    keys = tuple(filter(None, (record.fields.get("warc-record-id"), *links)))
    if exchange := next(filter(None, map(partners.get, keys)), None):
        _forget(exchange, partners)
        return exchange
    exchange = _Exchange(keys)
    lone.update(dict.fromkeys(keys, exchange))
    return exchange


def _forget(exchange: _Exchange, lone: dict[str, _Exchange]) -> None:
    for key in exchange.keys:
        if lone.get(key) is exchange:
            del lone[key]


def _size_of(capture: Capture) -> int:
    return len(capture.result.packed or b"") if isinstance(capture.result, Response) else 0


def _request_in(record: Record) -> ArchivedRequest:
    head = record.block.read(MAX_REQUEST_SIZE) or b""
    record.block.finish()
    found = _REFERER.search(head)
    referrer = found and resolve(None, found[1].decode(errors="replace"))
    return ArchivedRequest(
        head.partition(b" ")[0] or b"GET", canonical(referrer) if referrer else None
    )
