"""The way to a URL: its origin, and the proxy, if any, that leads there."""

import ipaddress
import itertools
import os
import re
from binascii import b2a_base64
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from pagecrawl.fetch.failures import FetchError
from pagecrawl.model.errors import UsageError
from pagecrawl.model.urls import canonical, resolve

DEFAULT_PORTS = {"http": 80, "https": 443}
PROXY_PORTS = DEFAULT_PORTS | dict.fromkeys(("socks4", "socks4a", "socks5", "socks5h"), 1080)

_READY_TO_SEND = re.compile(r'(https?://[-.:\[\]_a-z0-9]+)(/[!"$-~]*)')
_WEB_URL = re.compile(r"(https?://[^/]+)(/.*)")


class Origin(NamedTuple):
    scheme: str
    host: str  # an IPv6 address has no brackets
    port: int
    authority: str  # as the Host header spells it


class Proxy(NamedTuple):
    scheme: str
    host: str
    port: int
    user: bytes
    password: bytes

    def __repr__(self) -> str:
        """Without the password."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"the proxy {host}:{self.port}"

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def resolves_names(self) -> bool:
        return self.scheme not in ("socks4", "socks5")

    def headers(self) -> dict[str, str]:
        if not (self.user or self.password):
            return {}
        return {"Proxy-Authorization": basic_credentials(self.user + b":" + self.password)}


class Route(NamedTuple):
    origin: Origin
    proxy: Proxy | None

    @property
    def forwarder(self) -> Proxy | None:
        """The proxy, if it reads the requests and does not merely carry their bytes."""
        if self.proxy and self.origin.scheme == "http" and not self.proxy.is_socks:
            return self.proxy
        return None


class Router:
    """Chooses each request's route. Raises UsageError for an unusable proxy that no host avoids."""

    def __init__(self, proxy_urls: Sequence[str]) -> None:
        self._rotation = [parse_proxy(url, "--proxy") for url in proxy_urls]
        self._turns = itertools.count(os.getpid())  # workers begin at different proxies
        self._exemptions = _variable("no_proxy").lower().replace(",", " ").split()
        self._by_scheme: dict[str, Proxy | UsageError] = {}
        for scheme in () if proxy_urls else DEFAULT_PORTS:
            name = f"{scheme}_proxy" if _variable(f"{scheme}_proxy") else "all_proxy"
            try:
                if url := _variable(name):
                    self._by_scheme[scheme] = parse_proxy(url, f"the {name} variable")
            except UsageError as error:
                if not self._exemptions:
                    raise
                self._by_scheme[scheme] = error  # an exempt host does not need this proxy

    def route(self, origin: Origin) -> Route:
        if self._rotation:
            return Route(origin, self._rotation[next(self._turns) % len(self._rotation)])
        proxy = self._by_scheme.get(origin.scheme)
        if proxy is None or any(_exempts(entry, origin) for entry in self._exemptions):
            return Route(origin, None)
        if isinstance(proxy, UsageError):
            raise FetchError("proxy", str(proxy))
        return Route(origin, proxy)

    def hides_name(self, url: str) -> bool:
        """Whether a SOCKS proxy is to look its host up, which is how people keep that private."""
        with suppress(FetchError):
            proxy = self.route(split_url(url)[0]).proxy
            return bool(proxy and proxy.is_socks and proxy.resolves_names)
        return False


def split_url(url: str) -> tuple[Origin, str]:
    """A URL's origin, and its request target exactly as written."""
    match = _READY_TO_SEND.fullmatch(url)
    if not match:
        match = _WEB_URL.fullmatch(canonical(resolve(None, url) or ""))
    if not match:
        raise FetchError("protocol", "not a valid http or https URL")
    return _parse_origin(match[1]), match[2]


@lru_cache(maxsize=4096)
def _parse_origin(text: str) -> Origin:
    try:
        parts = urlsplit(text)
        port = DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
    except ValueError:
        raise FetchError("protocol", "not a valid http or https URL") from None
    return Origin(parts.scheme, parts.hostname or "", port, parts.netloc)


def basic_credentials(user_and_password: bytes) -> str:
    return "Basic " + b2a_base64(user_and_password, newline=False).decode()


def parse_proxy(url: str, source: str) -> Proxy:
    """No message quotes the URL: in a malformed one, any part may be the password."""
    url = re.sub("^socks:(?=//)", "socks5h:", url.strip(), flags=re.I)  # as desktops write it
    malformed = UsageError(
        f"{source} must be [SCHEME://][USER:PASSWORD@]HOST[:PORT], "
        "with any / ? or # in the password percent-encoded"
    )
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise malformed from None
    if parts.scheme not in PROXY_PORTS:
        raise UsageError(f"{source}: the scheme must be one of {', '.join(PROXY_PORTS)}")
    if not re.fullmatch(r"[-.:%\w]+", host) or parts.path.strip("/") + parts.query + parts.fragment:
        raise malformed
    user, password = (unquote_to_bytes(part or "") for part in (parts.username, parts.password))
    proxy = Proxy(parts.scheme, host, port or PROXY_PORTS[parts.scheme], user, password)
    if proxy.is_socks and find_spec("socks") is None:
        raise UsageError(f"{source}: a SOCKS proxy needs the socks extra: pip install PySocks")
    return proxy


def _variable(name: str) -> str:
    # Under CGI, HTTP_PROXY holds a header that the visitor chose.
    if name in os.environ or (name == "http_proxy" and "REQUEST_METHOD" in os.environ):
        return os.environ.get(name, "").strip()
    return os.environ.get(name.upper(), "").strip()


def _exempts(entry: str, origin: Origin) -> bool:
    """Whether one entry of no_proxy covers the origin."""
    if "/" in entry:
        try:
            return ipaddress.ip_address(origin.host) in ipaddress.ip_network(entry, strict=False)
        except ValueError:
            return False
    name = entry.removesuffix(f":{origin.port}").lstrip("*.").strip("[]")
    return entry == "*" or f".{origin.host}".endswith(f".{name}")
