"""An HTTP response while it is being read: its head, and its body without the framing.

http.client's obeys no deadline, takes a 103 for the answer and a cut head for a whole one, refuses
more than 100 headers, and parses them as e-mail.
"""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pagecrawl.fetch.codings import PIECE_SIZE, Pieces, decode
from pagecrawl.fetch.failures import Deadline, FetchError
from pagecrawl.model.records import Headers

BUFFER_SIZE = 64 * 1024
MAX_HEAD_SIZE = 256 * 1024  # with any interim answers
MAX_DRAIN_SIZE = 64 * 1024
MAX_DRAIN_SECONDS = 0.05

CHUNK_SIZE = re.compile(rb"[ \t]*(?:0[xX])?([0-9a-fA-F]{1,16})[ \t\r]*(?:;[^\n]*)?\n")
_STATUS_LINE = re.compile(rb"[ \t]*HTTP/(\d(?:\.\d)?) +([1-9]\d\d)(?!\d)")
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\n[ \t]+")

Receive = Callable[[int], bytes]  # as socket.recv


class IncomingResponse:
    """Reads the head at once."""

    def __init__(self, receive: Receive, deadline: Deadline, has_body: bool = True) -> None:
        version, self.status, self.header_pairs, self.fields, rest = read_head(receive)
        self._receive = receive
        self._deadline = deadline
        self._buffer = io.BytesIO(rest)
        has_body = has_body and self.status not in (204, 304)
        # `length` is what is left of the body or of its chunk; None if that is not known.
        self.chunked, self.length = _framing(self.fields) if has_body else (False, 0)
        wish = self.fields.get("connection", "").lower()
        stays_open = "close" not in wish and (version != b"1.0" or "keep-alive" in wish)
        self._keeps_alive = stays_open and (self.chunked or self.length is not None)

    def peek_at_body(self) -> bytes:
        """Its start as it was sent, before any of it is read."""
        return self._buffer.getvalue() or self._refill()

    def pieces(self, first_size: int = PIECE_SIZE) -> Pieces:
        """The body, with its Transfer-Encoding undone but not its Content-Encoding."""
        pieces = self._raw_pieces(first_size)
        codings = self.fields.get("transfer-encoding", "chunked")
        return pieces if codings == "chunked" else decode(pieces, codings, self._deadline)

    def drain(self) -> bool:
        """Read past a small unwanted body. True if the connection can take another request."""
        if not self._keeps_alive or (self.length or 0) > MAX_DRAIN_SIZE:
            return False
        if self.length == 0 and not self.chunked:
            return True
        self._deadline.shorten(MAX_DRAIN_SECONDS)
        with suppress(FetchError, TimeoutError):
            return len(next(self._raw_pieces(MAX_DRAIN_SIZE + 1), b"")) <= MAX_DRAIN_SIZE
        return False

    def _raw_pieces(self, size: int) -> Pieces:
        """Every piece but the last has its full size at least."""
        parts = []
        try:
            while part := self._read():
                parts.append(part)
                if (size := size - len(part)) <= 0:
                    yield b"".join(parts)
                    parts, size = [], PIECE_SIZE
        except TimeoutError:
            raise
        except (EOFError, OSError):
            lack = f" by {self.length:,} bytes" if self.length and not self.chunked else ""
            raise FetchError("truncated", f"the body was cut short{lack}") from None
        if parts:
            yield b"".join(parts)

    def _read(self) -> bytes:
        """Some more of the body, or nothing at its end."""
        if self.chunked and not self.length:
            self._begin_chunk()
        if self.length == 0:
            return b""
        size = min(self.length or BUFFER_SIZE, BUFFER_SIZE)
        part = self._buffer.read(size) or (self._refill() and self._buffer.read(size))
        if self.length:
            if not part:
                raise EOFError
            self.length -= len(part)
        return part

    def _begin_chunk(self) -> None:
        is_overlong = self.length == 0 and self._read_line().strip()  # the chunk before this one
        if is_overlong or not (size := CHUNK_SIZE.fullmatch(self._read_line())):
            raise EOFError
        self.length = int(size[1], 16)
        if self.length == 0:
            self.chunked = False
            while self._read_line().strip():
                pass  # a trailer

    def _read_line(self) -> bytes:
        line = self._buffer.readline()
        while not line.endswith(b"\n") and len(line) < BUFFER_SIZE and self._refill():
            line += self._buffer.readline()
        return line

    def _refill(self) -> bytes:
        self._buffer = io.BytesIO(received := self._receive(BUFFER_SIZE))
        return received


def _framing(fields: dict[str, str]) -> tuple[bool, int | None]:
    """RFC 9112, section 6.3. With neither chunks nor a length, a body ends with the connection."""
    if (codings := fields.get("transfer-encoding", "").lower()) not in ("", "identity"):
        return "chunked" in codings, None
    length = fields.get("content-length", "")
    if not length.isdecimal():
        length, *others = {each.strip() for each in length.split(",")}
        if others:
            raise FetchError("protocol", "the Content-Length headers contradict each other")
    return False, int(length) if length.isdecimal() and len(length) < 20 else None


class NoResponse(FetchError):
    """Nothing like HTTP came back. On a connection used before, that says nothing of the URL."""


class Head(NamedTuple):
    version: bytes
    status: int
    pairs: Headers
    fields: dict[str, str]  # by lower-case name; repeated fields are joined with commas
    rest: bytes  # what was received after it


def read_head(receive: Receive) -> Head:
    """Passes over 1xx answers. What is not HTTP is refused once its first line is there."""
    data, room, searched = b"", MAX_HEAD_SIZE, 0
    while more := receive(BUFFER_SIZE):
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
