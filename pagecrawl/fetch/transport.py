"""One request over the network, on a kept-alive connection where there is one."""

from pagecrawl.fetch.codings import ACCEPT_ENCODING
from pagecrawl.fetch.connections import Connection, Connector, Message
from pagecrawl.fetch.failures import Deadline, FetchError, cause_of
from pagecrawl.fetch.incoming import IncomingResponse, NoResponse
from pagecrawl.fetch.keepalive import IdleConnections
from pagecrawl.fetch.reading import read_response
from pagecrawl.fetch.routes import Route, Router, split_url
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.reasons import SLOW_DOWN_STATUSES
from pagecrawl.model.records import MAX_IDLE_TO_A_SERVER, Failure, Request, Response, Result

ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"
# Some servers never answer HEAD. This and a whole time-out for GET must fit in a job's deadline.
HEAD_SECONDS = 3.0
# Some servers deny that a page exists unless the request has what a browser's always has.
CHECK_HEADERS = {
    "Accept-Language": "en-US,en;q=0.9,*;q=0.5",
    "Connection": "keep-alive",
    "Sec-Fetch-Dest": "document",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Site": "none",
    "Sec-Fetch-User": "?1",
    "Upgrade-Insecure-Requests": "1",
}


class Transport:
    def __init__(self, config: Config, workers: int = 1) -> None:
        self._config = config
        self._router = Router(config.proxy)
        private_hosts = None if config.allow_private else frozenset(config.private_hosts)
        self._connector = Connector(config.ca_bundle, config.insecure, private_hosts)
        # Each worker has its share. Where even one each is too many, the coordinator sees to it.
        most_idle = max(MAX_IDLE_TO_A_SERVER, config.per_host or 0)
        self._idle = IdleConnections(max(1, most_idle // max(1, workers)))
        self._default_headers = {
            "User-Agent": _sendable(config.user_agent),
            "Accept": ACCEPT,
            "Accept-Encoding": ACCEPT_ENCODING,
            "Accept-Language": "*",  # present, for the same reason, but with no preference
        }

    def fetch(self, request: Request) -> Result:
        if KINDS[request.kind].body == "none":
            seconds = min(HEAD_SECONDS, self._config.timeout)
            deadline = Deadline(seconds)
            result = self._try("HEAD", request, deadline)
            if not _needs_get(result, timed_out=deadline.elapsed() >= seconds):
                return result
        method = request.method or ("GET" if request.form is None else "POST")
        return self._try(method, request, Deadline(self._config.timeout))

    def close(self) -> None:
        self._idle.close()

    def _try(self, method: str, request: Request, deadline: Deadline) -> Result:
        try:
            return self._exchange(method, request, deadline)
        except FetchError as error:
            return error.failure
        except TimeoutError:
            return Failure("timeout", f"no whole answer within {self._config.timeout:g} s")
        except OSError as error:
            return Failure("reset", f"the connection broke: {cause_of(error)}")

    def _exchange(self, method: str, request: Request, deadline: Deadline) -> Response:
        origin, target = split_url(request.url)
        route = self._router.route(origin)
        headers = self._headers(request, route)
        if route.forwarder:
            target = f"http://{origin.authority}{target}"
            headers |= route.forwarder.headers()
        message = Message(method, target, headers, request.form)
        connection, incoming = self._ask(route, message, deadline)
        reusable = False
        try:
            if incoming.status == 407 and route.forwarder:
                raise FetchError("proxy", f"{route.proxy} wants a valid user name and password")
            response = read_response(incoming, request, self._config, deadline)
            reusable = request.keep_alive and incoming.drain()
            return response
        finally:
            if reusable:
                self._idle.keep(connection)
            else:
                connection.close()

    def _ask(
        self, route: Route, message: Message, deadline: Deadline
    ) -> tuple[Connection, IncomingResponse]:
        # A form may not be sent twice, so it does not risk a stale connection.
        if message.body is None and (connection := self._idle.take(route)):
            try:
                return connection, connection.ask(message, deadline)
            except TimeoutError:
                raise
            except (NoResponse, OSError):
                pass  # the server gave the connection up just as we took it
        connection = self._connector.connect(route, deadline)
        return connection, connection.ask(message, deadline)

    def _headers(self, request: Request, route: Route) -> dict[str, str]:
        headers = {"Host": route.origin.authority, **self._default_headers}
        if request.kind == "check":
            headers |= CHECK_HEADERS
        if request.form is not None and request.method is None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        if request.headers:
            spellings = {name.lower(): name for name in headers}
            for name, value in request.headers:
                headers[spellings.setdefault(name.lower(), name)] = _sendable(value)
        return headers


def _needs_get(result: Result, timed_out: bool) -> bool:
    """Servers that dislike HEAD show it with all sorts of errors, 404 among them."""
    if isinstance(result, Failure):
        return timed_out or result.kind in ("timeout", "reset", "protocol")
    return result.status >= 400 and result.status not in SLOW_DOWN_STATUSES


def _sendable(value: str) -> str:
    """Headers go out as Latin-1. A value that does not fit goes out as its UTF-8 bytes."""
    if value.isascii() or max(value) <= "\xff":
        return value
    return value.encode("utf-8", "surrogateescape").decode("latin-1")
