"""A small HTTP/1.1 server, kept cheap because it shares the machine with the crawler it serves."""

import asyncio
import socket
import ssl
import time
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from ipaddress import IPv4Address
from typing import NamedTuple, Protocol, cast

HTML = "text/html; charset=utf-8"

_LOOPBACK = IPv4Address("127.0.0.1")
_BACKLOG = 4096
_MAX_UNREAD = 2**16
_REASONS = {status.value: status.phrase for status in HTTPStatus}


class Answer(NamedTuple):
    status: int
    content_type: str
    body: bytes
    delay: float = 0.0


class Site(Protocol):
    """What the server can serve. It is pickled into the server's process."""

    @property
    def hosts(self) -> int: ...

    def answer(self, origins: Sequence[str], host: int, path: str) -> Answer: ...


class Hit(NamedTuple):
    """One request."""

    host: int  # an index into the server's origins
    path: str
    time: float  # of arrival, by time.monotonic()
    status: int
    delay: float  # the answer left this much later


class Listener:
    """Serves one site on a socket for each of its hosts."""

    def __init__(self, site: Site, port: int, certificate: str | None) -> None:
        self.site = site
        # Plain tuples with the fields of Hit: the garbage collector stops tracking those.
        self.log: list[tuple[int, str, float, int, float]] = []
        self._tls = _tls_context(certificate) if certificate else None
        self._sockets = [_bind(host, port) for host in range(site.hosts)]
        scheme = "https" if certificate else "http"
        self.origins = ["{}://{}:{}".format(scheme, *each.getsockname()) for each in self._sockets]

    async def start(self) -> None:
        for host, sock in enumerate(self._sockets):
            await asyncio.get_running_loop().create_server(
                partial(_Connection, self, host), sock=sock, ssl=self._tls, backlog=_BACKLOG
            )

    def answer(self, host: int, path: str) -> Answer:
        arrived = time.monotonic()
        answer = self.site.answer(self.origins, host, path)
        self.log.append((host, path, arrived, answer.status, answer.delay))
        return answer


class _Connection(asyncio.Protocol):
    def __init__(self, listener: Listener, host: int) -> None:
        self._listener = listener
        self._host = host
        self._loop = asyncio.get_running_loop()
        self._unread = b""
        self._answering = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        # Otherwise the end of an answer can wait 40 ms for the client's delayed ACK.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if len(self._unread) > _MAX_UNREAD:
            self._transport.abort()
        else:
            self._take_request()

    def _take_request(self) -> None:
        if self._answering or b"\r\n\r\n" not in self._unread:
            return
        head, _, self._unread = self._unread.partition(b"\r\n\r\n")
        words = head.partition(b"\r\n")[0].decode("latin-1").split()
        if len(words) == 3 and words[0] in ("GET", "HEAD"):
            answer = self._listener.answer(self._host, words[1])
            keep_open = words[2] == "HTTP/1.1" and b"\nconnection: close" not in head.lower()
        else:
            answer = Answer(400, "text/plain", b"This server knows GET and HEAD.\n")
            keep_open = False
        message = _head(answer, keep_open) + (b"" if head.startswith(b"HEAD ") else answer.body)
        self._answering = True
        if answer.delay:
            self._loop.call_later(answer.delay, self._send, message, keep_open)
        else:
            self._send(message, keep_open)

    def _send(self, message: bytes, keep_open: bool) -> None:
        if self._transport.is_closing():
            return
        self._transport.write(message)
        if not keep_open:
            self._transport.close()
            return
        self._answering = False
        if self._unread:
            self._loop.call_soon(self._take_request)


def _head(answer: Answer, keep_open: bool) -> bytes:
    return (
        f"HTTP/1.1 {answer.status} {_REASONS[answer.status]}\r\n"
        f"Content-Type: {answer.content_type}\r\n"
        f"Content-Length: {len(answer.body)}\r\n"
        f"Connection: {'keep-alive' if keep_open else 'close'}\r\n\r\n"
    ).encode()


def _bind(host: int, port: int) -> socket.socket:
    try:
        return socket.create_server((str(_LOOPBACK + host), port))
    except OSError:
        if host == 0:
            raise
        # macOS has one loopback address, so there the hosts differ by port alone.
        return socket.create_server((str(_LOOPBACK), 0))


def _tls_context(certificate: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context
