"""Opening urllib3's connections: straight to a site, or through a proxy."""

import socket
import ssl
import threading
from collections.abc import Callable, Container
from functools import cache, partial
from http.client import responses
from typing import NamedTuple

from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig
from urllib3.util import Url

from pagecrawl.fetch.addresses import DnsCache, evident_addresses, only_public
from pagecrawl.fetch.failures import Deadline, FetchError, cause_of
from pagecrawl.fetch.incoming import IncomingResponse
from pagecrawl.fetch.routes import Proxy, Route
from pagecrawl.fetch.tls import TlsSocket, advice_on, make_context


class Message(NamedTuple):
    """A request as it is sent."""

    method: str
    target: str
    headers: dict[str, str]
    body: bytes | None = None

    def encode(self) -> bytes:
        method, target, headers, body = self
        if body is not None:
            headers = headers | {"Content-Length": str(len(body))}
        head = "\r\n".join([f"{method} {target} HTTP/1.1", *map(": ".join, headers.items())])
        if not head.count("\r") == head.count("\n") == len(headers):
            raise FetchError("internal", "a request header is not valid HTTP")
        return head.encode("latin-1") + b"\r\n\r\n" + (body or b"")


class Connection(HTTPConnection):
    """urllib3's connection. Correctness needs the two private methods that this replaces."""

    sock: socket.socket
    route: Route
    address: tuple[str, int]  # of the site; behind a proxy, its name stands for that
    deadline: Deadline  # of the request in hand
    open_socket: Callable[[], socket.socket]
    _to_proxy: TlsSocket | None = None

    def ask(self, message: Message, deadline: Deadline) -> IncomingResponse:
        """Send a request and read the answer's head. A failure closes the connection.

        With request() and getresponse(), a worker of `throughput` needs a third more CPU.
        """
        self.deadline = deadline
        if self._to_proxy:
            self._to_proxy.deadline = deadline
        try:
            deadline.bind(self.sock)
            self.sock.sendall(message.encode())
            return IncomingResponse(self._receive, deadline, has_body=message.method != "HEAD")
        except BaseException:
            self.close()
            raise

    def _receive(self, size: int) -> bytes:
        self.deadline.bind(self.sock)
        return self.sock.recv(size)

    def _new_conn(self) -> socket.socket:
        """urllib3 would look the name up again, with no time-out, and may get a private address."""
        return self.open_socket()

    def _tunnel(self) -> None:
        """urllib3 would wait for a dripping proxy beyond the deadline."""
        origin, proxy = self.route
        assert proxy
        if isinstance(self.sock, TlsSocket):
            self._to_proxy = self.sock
        target = f"{origin.authority.removesuffix(f':{origin.port}')}:{origin.port}"
        message = Message("CONNECT", target, {"Host": target, **proxy.headers()})
        try:
            status = self.ask(message, self.deadline).status
        except FetchError as error:
            raise OSError(str(error)) from None
        if status != 200:
            raise OSError(f"it refuses a tunnel: {status} {responses.get(status, '')}".rstrip())


class TlsConnection(Connection, HTTPSConnection):
    pass


class Connector:
    """With `private_hosts` None, any host may be at a private address."""

    def __init__(
        self, ca_bundle: str | None, insecure: bool, private_hosts: Container[str] | None
    ) -> None:
        self._private_hosts = private_hosts
        self._dns = DnsCache()
        self._context = cache(partial(make_context, ca_bundle, insecure))
        self._context_lock = threading.Lock()

    def connect(self, route: Route, deadline: Deadline, offer_dhe: bool = True) -> Connection:
        connection = self._unconnected(route, partial(self._tls, offer_dhe))
        connection.open_socket = partial(self._open_socket, route, deadline)
        connection.route, connection.deadline = route, deadline
        try:
            connection.connect()
            peer = None if route.proxy else connection.sock
            where = peer.getpeername()[0] if peer else route.origin.host
            connection.address = where, route.origin.port
        except (OSError, ValueError) as error:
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
            connection.set_tunnel(origin.host, origin.port, scheme=proxy.scheme)
        return connection

    def _tls(self, offer_dhe: bool) -> ssl.SSLContext:
        with self._context_lock:
            return self._context(offer_dhe)

    def _open_socket(self, route: Route, deadline: Deadline) -> socket.socket:
        origin, proxy = route
        if proxy and proxy.resolves_names:
            addresses = evident_addresses(origin.host)
        else:
            addresses = self._dns.resolve(origin.host, deadline)
        if self._private_hosts is not None and origin.authority not in self._private_hosts:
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
    return socket.create_connection((address, port), seconds)


def _dial_socks(proxy: Proxy, host: str, port: int, address: str, seconds: float) -> socket.socket:
    import socks  # an extra

    try:
        sock: socket.socket = socks.create_connection(
            (host, port),
            seconds,
            proxy_type=socks.SOCKS5 if proxy.scheme.startswith("socks5") else socks.SOCKS4,
            proxy_addr=address,
            proxy_port=proxy.port,
            proxy_rdns=proxy.resolves_names,
            proxy_username=proxy.user.decode(errors="replace"),
            proxy_password=proxy.password.decode(errors="replace"),
        )
    except socks.ProxyError as error:
        raise OSError(cause_of(error.socket_err or error)) from None
    return sock


def _explain(error: Exception, route: Route, reached_proxy: bool) -> FetchError:
    site, proxy, cause = route.origin.authority, route.proxy, cause_of(error)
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
