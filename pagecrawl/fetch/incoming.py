"""An HTTP response while it is being read from the socket: its framing and deadline."""

import http.client
import io
import socket
from collections.abc import Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from pagecrawl.fetch.codings import decode
from pagecrawl.fetch.deadline import Deadline
from pagecrawl.fetch.failures import FetchError
from pagecrawl.fetch.heads import read_head
from pagecrawl.model.records import Headers

PIECE_SIZE = 256 * 1024
BUFFER_SIZE = 64 * 1024
MAX_DRAIN_SIZE = 64 * 1024
MAX_DRAIN_SECONDS = 0.05

_NO_FILE_YET: Any = SimpleNamespace(makefile=lambda mode: None)


class IncomingResponse(http.client.HTTPResponse):
    """A connection's response_class. Unlike its base it obeys a deadline, passes over 1xx
    answers, notices cut headers, takes any number of them, and needs no e-mail parser."""

    header_pairs: Headers
    fields: dict[str, str]  # see Head
    keeps_alive: bool

    def __init__(self, sock: socket.socket, method: str | None, deadline: Deadline) -> None:
        super().__init__(_NO_FILE_YET, method=method)
        self._sock = sock
        self._has_body = method != "HEAD"
        self._deadline = deadline
        self._unread = b""  # received, and neither read nor handed to a file
        self._has_file = False

    def begin(self) -> None:
        version, self.status, self.header_pairs, self.fields, self._unread = read_head(
            self._receive
        )
        self._find_framing()
        wish = self.fields.get("connection", "").lower()
        stays_open = "close" not in wish and (version != b"1.0" or "keep-alive" in wish)
        self.keeps_alive = stays_open and (self.chunked or self.length is not None)
        self.will_close = False  # the Transport closes the socket, once the body is read

    def peek_at_body(self) -> bytes:
        """Its start as it was sent, before any of it is read."""
        self._unread = self._unread or self._receive()
        return self._unread

    def pieces(self, first_size: int = PIECE_SIZE) -> Iterator[bytes]:
        """The body, with its Transfer-Encoding undone but not its Content-Encoding."""
        pieces = self._raw_pieces(first_size)
        codings = self.fields.get("transfer-encoding", "chunked")
        return pieces if codings == "chunked" else decode(pieces, codings, self._deadline)

    def _raw_pieces(self, size: int) -> Iterator[bytes]:
        """Every piece but the last has its full size at least."""
        if self._has_rest_at_hand():
            piece, self.length = self._unread[: self.length], 0
            if piece:
                yield piece
            return
        self._open_file()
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
        if self._has_rest_at_hand():
            return True
        self._open_file()
        if not self.isclosed():
            self._deadline.shorten(MAX_DRAIN_SECONDS)
            with suppress(http.client.HTTPException, OSError):
                self.read(MAX_DRAIN_SIZE)
                return self.isclosed() and not self.length
            return False
        return not self.length

    def _has_rest_at_hand(self) -> bool:
        """Most small bodies arrive with their head, which spares making a file of the socket."""
        return self.length is not None and self.length <= len(self._unread)

    def _open_file(self) -> None:
        if not self._has_file:
            reader = _TimedReader(self._sock, self._deadline, self._unread)
            self.fp = io.BufferedReader(reader, BUFFER_SIZE)
            self._unread, self._has_file = b"", True

    def _receive(self) -> bytes:
        self._deadline.bind(self._sock)
        return self._sock.recv(BUFFER_SIZE)

    def _find_framing(self) -> None:
        """RFC 9112, section 6.3."""
        self.chunked, self.chunk_left, self.length = False, None, None
        if not self._has_body or self.status in (204, 304):
            self.length = 0
        elif (codings := self.fields.get("transfer-encoding", "").lower()) not in ("", "identity"):
            self.chunked = "chunked" in codings  # otherwise the body ends with the connection
        elif length := self.fields.get("content-length"):
            if not length.isdecimal():
                length, *others = {each.strip() for each in length.split(",")}
                if others:
                    raise FetchError("protocol", "the Content-Length headers contradict each other")
            if length.isdecimal() and len(length) < 20:
                self.length = int(length)

    def _read_status(self) -> Any:
        """http.client reads a proxy's answer to CONNECT by itself, and begins with this."""
        self._open_file()
        return super()._read_status()  # type: ignore[misc]

    def _read_next_chunk_size(self) -> int:
        size: int = super()._read_next_chunk_size()  # type: ignore[misc]
        if size < 0:  # the base class would read without a limit
            raise ValueError("negative chunk size")
        return size


class _TimedReader(io.RawIOBase):
    """What was received already, and then the socket, with only the time that is left."""

    def __init__(self, sock: socket.socket, deadline: Deadline, received: bytes) -> None:
        self._sock = sock
        self._deadline = deadline
        self._received = io.BytesIO(received)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._received.readinto(buffer):
            return size
        self._deadline.bind(self._sock)
        return self._sock.recv_into(buffer)
