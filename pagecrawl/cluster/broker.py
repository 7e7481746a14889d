"""The Redis server: its URL, its faults in words that hold no password, and its clock."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import kombu.exceptions
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from pagecrawl.model.errors import PagecrawlError, UsageError

DEFAULT_PORT = 6379
ANSWER_SECONDS = 4.0
CLOCK_SECONDS = 1.0  # between two readings of the server's clock

FAULTS = (redis.RedisError, kombu.exceptions.OperationalError, OSError)

_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_MALFORMED = (
    "--broker must be redis://[[USER]:PASSWORD@]HOST[:PORT][/NUMBER] or rediss://..., "
    "with any @ / ? or # in the password percent-encoded"
)


class Broker:
    """No message quotes the URL: in a malformed one, any part may be the password."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url.strip())
            host, port = parts.hostname or "", DEFAULT_PORT if parts.port is None else parts.port
            host.encode("idna")
        except ValueError:
            raise UsageError(_MALFORMED) from None
        database = re.fullmatch(r"/?([0-9]{0,9})", parts.path)
        is_server = port and re.fullmatch(r"[-.:\w]+", host) and not parts.fragment
        if parts.scheme not in ("redis", "rediss") or not is_server or not database:
            raise UsageError(_MALFORMED)
        self.tls = _tls_options(parts.scheme, parts.query)
        user, password = (
            quote(unquote(part or ""), safe="") for part in (parts.username, parts.password)
        )
        place = f"{f'[{host}]' if ':' in host else host}:{port}/{int(database[1] or 0)}"
        login = f"{user}:{password}@" if user or password else ""
        self.name = f"{parts.scheme}://{place}"
        self.secret_url = f"{parts.scheme}://{login}{place}"

    def client(self, seconds: float | None = None) -> Any:
        """It connects on first use, and again after a fault; it never tries a command twice."""
        return redis.Redis.from_url(
            self.secret_url,
            socket_timeout=seconds or ANSWER_SECONDS,
            socket_connect_timeout=ANSWER_SECONDS,
            retry=Retry(NoBackoff(), 0),
            **self.tls,
        )

    def explain(self, fault: Exception) -> str:
        if isinstance(fault, redis.AuthenticationError):
            return f"the broker at {self.name} wants a valid user name and password"
        cause = re.sub(r"^Error \S* ?connecting to \S+ |\s*\(_ssl\.c:\d+\)", "", str(fault))
        return f"cannot use the broker at {self.name}: {cause.rstrip('.')}"

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except FAULTS as fault:
            raise PagecrawlError(self.explain(fault)) from None


def _tls_options(scheme: str, query: str) -> dict[str, Any]:
    options: dict[str, Any] = dict(parse_qsl(query, keep_blank_values=True))
    if options.keys() - ({*_TLS_FILES, "ssl_cert_reqs"} if scheme == "rediss" else set()):
        names = ", ".join(_TLS_FILES)
        raise UsageError(f"--broker: only rediss:// takes options: {names} and ssl_cert_reqs")
    if scheme != "rediss":
        return {}
    for name in options.keys() & _TLS_FILES:
        if not os.path.isfile(options[name]):
            raise UsageError(f"--broker: {name} names no file")
    checking = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if checking not in ("required", "none"):
        raise UsageError("--broker: ssl_cert_reqs must be required or none")
    return options | {"ssl_cert_reqs": checking, "ssl_check_hostname": checking == "required"}


class BrokerClock:
    """Redis's time, which all machines share however wrong their own clocks are.

    Each translation errs toward the earlier time, by less than a round trip.
    """

    def __init__(self, client: Any) -> None:
        self._client = client
        self._asked_at = self._answered_at = -math.inf
        self._reading = 0.0

    def now(self) -> float:
        return self.from_local(monotonic())

    def from_local(self, moment: float) -> float:
        self._read_if_due()
        return self._reading + (moment - self._answered_at)

    def to_local(self, moment: float) -> float:
        self._read_if_due()
        return self._asked_at + (moment - self._reading)

    def _read_if_due(self) -> None:
        asked_at = monotonic()
        if asked_at > self._answered_at + CLOCK_SECONDS:
            seconds, microseconds = self._client.time()
            self._asked_at, self._answered_at = asked_at, monotonic()
            self._reading = seconds + microseconds / 1e6
