"""Opening urllib3's connections: straight to a site, or through a proxy."""

import http.client
import socket
import ssl
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig
from urllib3.util import Url

from pagecrawl.fetch.addresses import DnsCache, evident_addresses, only_public
from pagecrawl.fetch.deadline import Deadline
from pagecrawl.fetch.failures import FetchError, cause_of
from pagecrawl.fetch.incoming import IncomingResponse
from pagecrawl.fetch.routes import Proxy, Route
from pagecrawl.fetch.tls import TlsSocket, advice_on, make_context
from pagecrawl.model.config import Config


class Connection(HTTPConnection):
    """urllib3's connection, on a socket that the Connector opens."""

    open_socket: Callable[[], socket.socket]
    address: tuple[str, int]  # of the site; behind a proxy, its name stands for that
    _buffer: list[bytes]  # the lines of the request that is being written
    _last_headers: tuple[dict[str, str], list[bytes]] | None = None  # and their lines

    def ask(
        self,
        method: str,
        target: str,
        headers: dict[str, str],
        body: bytes | None,
        deadline: Deadline,
    ) -> IncomingResponse:
        """Send a request and read the answer's headers. A failure closes the connection."""
        try:
            self.obey(deadline)
            self._send(method, target, headers, body)
            # urllib3's getresponse would only wrap ours, and parse its headers again.
            return http.client.HTTPConnection.getresponse(self)  # type: ignore[return-value]
        except BaseException:
            self.close()
            raise

    def obey(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self.timeout = deadline.remaining()

    def response_class(self, sock: socket.socket, method: str | None) -> IncomingResponse:  # type: ignore[override]
        return IncomingResponse(sock, method, self._deadline)

    def _send(self, method: str, target: str, headers: dict[str, str], body: bytes | None) -> None:
        try:
            if body is None and method in ("GET", "HEAD"):
                self._send_head(method, target, headers)
            else:
                self.request(method, target, body, headers)
        except ValueError:  # whose message quotes the header
            raise FetchError("internal", "a request header is not valid HTTP") from None

    def _send_head(self, method: str, target: str, headers: dict[str, str]) -> None:
        """Most requests repeat the headers of the last, which need no second check."""
        self.putrequest(method, target, skip_host=True, skip_accept_encoding=True)
        if self._last_headers and self._last_headers[0] == headers:
            self._buffer += self._last_headers[1]
        else:
            for name, value in headers.items():
                self.putheader(name, value)
            self._last_headers = headers, self._buffer[1:]
        if self.sock is not None:
            self._deadline.bind(self.sock)
        self.endheaders()

    def _new_conn(self) -> socket.socket:
        return self.open_socket()


class TlsConnection(Connection, HTTPSConnection):
    _to_proxy: TlsSocket | None = None

    def obey(self, deadline: Deadline) -> None:
        super().obey(deadline)
        if self._to_proxy:
            self._to_proxy.deadline = deadline

    def _connect_tls_proxy(self, hostname: str, sock: socket.socket) -> ssl.SSLSocket:
        self._to_proxy = cast(TlsSocket, super()._connect_tls_proxy(hostname, sock))
        self._to_proxy.deadline = self._deadline
        return self._to_proxy


class Connector:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._private_hosts = frozenset(config.private_hosts)
        self._dns = DnsCache()
        self._contexts: dict[bool, ssl.SSLContext] = {}  # by whether they offer DHE
        self._context_lock = threading.Lock()

    def connect(self, route: Route, deadline: Deadline, offer_dhe: bool = True) -> Connection:
        connection = self._unconnected(route, partial(self._tls, offer_dhe))
        connection.open_socket = partial(self._open_socket, route, deadline)
        connection.obey(deadline)
        try:
            connection.connect()
            peer = None if route.proxy else connection.sock
            where = peer.getpeername()[0] if peer else route.origin.host
            connection.address = where, route.origin.port
        except (OSError, ValueError, http.client.HTTPException) as error:
            failure = _explain(error, route, connection.has_connected_to_proxy)
            connection.close()
            if offer_dhe and getattr(error, "reason", None) == "DH_KEY_TOO_SMALL":
                # Browsers never offer DHE, so the server is likely to have something else.
                return self.connect(route, deadline, offer_dhe=False)
            raise failure from None
        return connection

    def _unconnected(self, route: Route, tls: Callable[[], ssl.SSLContext]) -> Connection:
        origin, proxy = route
        if proxy is None or proxy.is_socks:
            if origin.scheme == "http":
                return Connection(origin.host, origin.port)
            return TlsConnection(origin.host, origin.port, ssl_context=tls())
        if origin.scheme == proxy.scheme == "http":
            return Connection(proxy.host, proxy.port)
        connection = TlsConnection(
            proxy.host,
            proxy.port,
            ssl_context=tls(),
            proxy=Url(proxy.scheme, host=proxy.host, port=proxy.port),
            proxy_config=ProxyConfig(tls(), False, None, None),
        )
        if origin.scheme == "https":
            connection.set_tunnel(origin.host, origin.port, proxy.headers(), proxy.scheme)
        return connection

    def _tls(self, offer_dhe: bool) -> ssl.SSLContext:
        with self._context_lock:
            if offer_dhe not in self._contexts:
                self._contexts[offer_dhe] = make_context(self._config, offer_dhe)
            return self._contexts[offer_dhe]

    def _open_socket(self, route: Route, deadline: Deadline) -> socket.socket:
        origin, proxy = route
        if proxy and proxy.resolves_names:
            addresses = evident_addresses(origin.host)
        else:
            addresses = self._dns.resolve(origin.host, deadline)
        if not (self._config.allow_private or origin.authority in self._private_hosts):
            addresses = only_public(origin.host, addresses)
        if proxy is None:
            return _first_to_accept(addresses, partial(_dial, origin.port), deadline)
        dial = partial(_dial, proxy.port)
        if proxy.is_socks:
            host = origin.host if proxy.resolves_names else addresses[0]
            dial = partial(_dial_socks, proxy, host, origin.port)
        try:
            return _first_to_accept(self._dns.resolve(proxy.host, deadline), dial, deadline)
        except FetchError as error:
            raise FetchError("proxy", f"cannot use {proxy}: {error}") from None


def _first_to_accept(
    addresses: list[str], dial: Callable[[str, float], socket.socket], deadline: Deadline
) -> socket.socket:
    errors = []
    for address in addresses:
        share = 1.0 if address == addresses[-1] else 0.5  # a silent address leaves time for others
        try:
            sock = dial(address, deadline.remaining() * share)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(deadline.remaining())
            return sock
        except OSError as error:
            errors.append(error)
    raise errors[0]


def _dial(port: int, address: str, seconds: float) -> socket.socket:
    """socket.create_connection would look the address up once more."""
    sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    try:
        sock.settimeout(seconds)
        sock.connect((address, port))
    except BaseException:
        sock.close()
        raise
    return sock


def _dial_socks(proxy: Proxy, host: str, port: int, address: str, seconds: float) -> socket.socket:
    import socks
    from urllib3.contrib.socks import SOCKSConnection
    from urllib3.exceptions import HTTPError

    options: Any = {
        "socks_version": socks.SOCKS5 if proxy.scheme.startswith("socks5") else socks.SOCKS4,
        "proxy_host": address,
        "proxy_port": proxy.port,
        "username": proxy.user.decode(errors="replace"),
        "password": proxy.password.decode(errors="replace"),
        "rdns": proxy.resolves_names,
    }
    try:
        return cast(
            socket.socket, SOCKSConnection(options, host, port, timeout=seconds)._new_conn()
        )
    except HTTPError as error:
        cause = error.__context__ or error
        raise OSError(cause_of(getattr(cause, "socket_err", None) or cause)) from None


def _explain(error: Exception, route: Route, reached_proxy: bool) -> FetchError:
    site, proxy, cause = route.origin.authority, route.proxy, cause_of(error)
    if isinstance(error, http.client.HTTPException):
        cause = "its answer is not HTTP"
    if isinstance(error, ssl.SSLCertVerificationError):
        cause += f" ({advice_on(error)})"
    if isinstance(error, ssl.SSLError) and (not proxy or proxy.is_socks or reached_proxy):
        # A handshake that was merely cut off may well work the next time.
        if isinstance(error, ssl.SSLEOFError | ssl.SSLZeroReturnError):
            return FetchError("reset", f"{site} closed the connection during the TLS handshake")
        return FetchError("tls", f"no secure connection to {site}: {cause}")
    if proxy:
        return FetchError("proxy", f"cannot reach {site} through {proxy}: {cause}")
    return FetchError("connect", f"cannot connect to {site}: {cause}")
