"""The head of an HTTP answer: its status line and its headers."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pagecrawl.fetch.failures import FetchError
from pagecrawl.model.records import Headers

MAX_HEAD_SIZE = 256 * 1024  # with any interim answers

_STATUS_LINE = re.compile(rb"[ \t]*HTTP/(\d(?:\.\d)?) +([1-9]\d\d)(?!\d)")
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\n[ \t]+")


class NoResponse(FetchError):
    """Nothing like HTTP came back. On a connection used before, that says nothing of the URL."""


class Head(NamedTuple):
    version: bytes
    status: int
    pairs: Headers
    fields: dict[str, str]  # by lower-case name; repeated fields are joined with commas
    rest: bytes  # what was received after it


def read_head(receive: Callable[[], bytes]) -> Head:
    """Passes over 1xx answers. What is not HTTP is refused once its first line is there."""
    data, room, searched = b"", MAX_HEAD_SIZE, 0
    while more := receive():
        data += more
        while True:
            room -= len(data) - len(data := data.lstrip(b"\r\n"))
            status_line = _STATUS_LINE.match(data)
            if not (status_line and (end := _END_OF_HEAD.search(data, searched, room))):
                break
            lines, data = data[: end.start()], data[end.end() :]
            if (status := int(status_line[2])) >= 200:
                return Head(status_line[1], status, *_parse_headers(lines), data)
            room, searched = room - end.end(), 0
        if not status_line and b"\n" in data:
            break
        if len(data) >= room:
            raise FetchError("protocol", f"the headers are over {MAX_HEAD_SIZE // 1024} KiB long")
        searched = max(len(data) - 2, 0)
    raise _fault_of(data)


def _parse_headers(lines: bytes) -> tuple[Headers, dict[str, str]]:
    text = lines.decode("latin-1").partition("\n")[2].replace("\r", " ").replace("\0", " ")
    if "\n " in text or "\n\t" in text:
        text = _FOLD.sub(" ", text)
    pairs = []
    fields: dict[str, str] = {}
    for line in text.split("\n"):
        name, colon, value = line.partition(":")
        if colon:
            name, value = name.strip(" \t"), value.strip(" \t")
            pairs.append((name, value))
            name = name.lower()
            fields[name] = f"{fields[name]}, {value}" if name in fields else value
    return tuple(pairs), fields


def _fault_of(start: bytes) -> FetchError:
    if _STATUS_LINE.match(start):
        return FetchError("reset", "the connection ended in the middle of the headers")
    if b"\n" not in start and b"HTTP/".startswith(start[:5]):
        return NoResponse("reset", "the server closed the connection without an answer")
    return NoResponse("protocol", "the answer is not HTTP")
