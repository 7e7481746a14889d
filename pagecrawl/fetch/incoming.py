"""An HTTP response while it is being read from the socket: its head, framing and deadline."""

import http.client
import io
import re
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pagecrawl.fetch.codings import decode
from pagecrawl.fetch.deadline import Deadline
from pagecrawl.fetch.failures import FetchError
from pagecrawl.records import Headers

MAX_HEAD_SIZE = 256 * 1024
PIECE_SIZE = 256 * 1024
BUFFER_SIZE = 64 * 1024
MAX_DRAIN_SIZE = 64 * 1024
MAX_DRAIN_SECONDS = 0.05

_STATUS_LINE = re.compile(rb"\s*HTTP/(\d(?:\.\d)?) +([1-9]\d\d)(?!\d)")
_FOLD = re.compile(r"\n[ \t]+")


class NoResponse(FetchError):
    """Nothing like HTTP came back. On a connection used before, that says nothing of the URL."""


class IncomingResponse(http.client.HTTPResponse):
    """A connection's response_class. Unlike its base it obeys a deadline, passes over 1xx
    answers, notices cut headers, takes any number of them, and needs no e-mail parser."""

    header_pairs: Headers
    fields: dict[str, str]  # by lower-case name; repeated fields are joined with commas
    keeps_alive: bool

    def __init__(self, sock: socket.socket, method: str | None, deadline: Deadline) -> None:
        reader: Any = _TimedReader(sock, deadline)
        super().__init__(reader, method=method)
        self._has_body = method != "HEAD"
        self._deadline = deadline
        self._head_room = MAX_HEAD_SIZE

    def begin(self) -> None:
        self.status = 100
        while self.status < 200:
            version, self.status = self._read_status_line()
            self.header_pairs = self._read_header_pairs()
        self.fields = {}
        for name, value in self.header_pairs:
            name = name.lower()
            self.fields[name] = f"{self.fields[name]}, {value}" if name in self.fields else value
        self._find_framing()
        wish = self.fields.get("connection", "").lower()
        stays_open = "close" not in wish and (version != b"1.0" or "keep-alive" in wish)
        self.keeps_alive = stays_open and (self.chunked or self.length is not None)
        self.will_close = False  # the Transport closes the socket, once the body is read

    def pieces(self, first_size: int = PIECE_SIZE) -> Iterator[bytes]:
        """The body, with its Transfer-Encoding undone but not its Content-Encoding."""
        pieces = self._raw_pieces(first_size)
        codings = self.fields.get("transfer-encoding", "chunked")
        return pieces if codings == "chunked" else decode(pieces, codings, self._deadline)

    def _raw_pieces(self, size: int) -> Iterator[bytes]:
        """Every piece but the last has its full size."""
        try:
            while piece := self.read(size):
                yield piece
                size = PIECE_SIZE
        except TimeoutError:
            raise
        except (http.client.HTTPException, OSError):
            raise FetchError("truncated", "the body was cut short") from None
        if self.length:
            raise FetchError("truncated", f"the body was cut short by {self.length:,} bytes")

    def finish(self) -> bool:
        """Read past a small unwanted body. True if the connection can take another request."""
        if not self.keeps_alive or (self.length or 0) > MAX_DRAIN_SIZE:
            return False
        if not self.isclosed():
            self._deadline.shorten(MAX_DRAIN_SECONDS)
            with suppress(http.client.HTTPException, OSError):
                self.read(MAX_DRAIN_SIZE)
                return self.isclosed() and not self.length
            return False
        return not self.length

    def _read_status_line(self) -> tuple[bytes, int]:
        line = self._read_line()
        while line in (b"\r\n", b"\n"):
            line = self._read_line()
        if match := _STATUS_LINE.match(line):
            return match[1], int(match[2])
        if not line.endswith(b"\n") and b"HTTP/".startswith(line[:5]):
            raise NoResponse("reset", "the server closed the connection without an answer")
        raise NoResponse("protocol", "the answer is not HTTP")

    def _read_header_pairs(self) -> Headers:
        lines = []
        while (line := self._read_line()) not in (b"\r\n", b"\n"):
            if not line:
                raise FetchError("reset", "the connection ended in the middle of the headers")
            lines.append(line)
        text = b"".join(lines).decode("latin-1").replace("\r", " ").replace("\0", " ")
        parts = [each.partition(":") for each in _FOLD.sub(" ", text).split("\n")]
        return tuple(
            [(name.strip(" \t"), value.strip(" \t")) for name, colon, value in parts if colon]
        )

    def _read_line(self) -> bytes:
        line = self.fp.readline(self._head_room)
        self._head_room -= len(line)
        if not self._head_room:
            raise FetchError("protocol", f"the headers are over {MAX_HEAD_SIZE // 1024} KiB long")
        return line

    def _find_framing(self) -> None:
        """RFC 9112, section 6.3."""
        self.chunked, self.chunk_left, self.length = False, None, None
        if not self._has_body or self.status in (204, 304):
            self.length = 0
        elif (codings := self.fields.get("transfer-encoding", "").lower()) not in ("", "identity"):
            self.chunked = "chunked" in codings  # otherwise the body ends with the connection
        elif "content-length" in self.fields:
            length, *others = {each.strip() for each in self.fields["content-length"].split(",")}
            if others:
                raise FetchError("protocol", "the Content-Length headers contradict each other")
            if length.isdecimal() and len(length) < 20:
                self.length = int(length)

    def _read_next_chunk_size(self) -> int:
        size: int = super()._read_next_chunk_size()  # type: ignore[misc]
        if size < 0:  # the base class would read without a limit
            raise ValueError("negative chunk size")
        return size


class _TimedReader(io.RawIOBase):
    """Stands in for the socket, and gives each read only the time that is left."""

    def __init__(self, sock: socket.socket, deadline: Deadline) -> None:
        self._sock = sock
        self._deadline = deadline

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, BUFFER_SIZE)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._sock.settimeout(self._deadline.remaining())
        return self._sock.recv_into(buffer)
