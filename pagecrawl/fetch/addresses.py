"""Host names, their addresses, and which of those are public."""

import ipaddress
import socket
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic

from pagecrawl.fetch.failures import Deadline, FetchError, cause_of
from pagecrawl.model.urls import hostname_of

MAX_CACHED_NAMES = 4096
CACHE_SECONDS = 300.0
SEED_CHECK_SECONDS = 3.0
SEED_CHECK_THREADS = 32

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


def look_up(name: str) -> list[str]:
    """Ask the system's resolver, which may block for any length of time."""
    found = socket.getaddrinfo(name.encode(), None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


def literal_address(host: str) -> str | None:
    """The address that `host` spells, in any of the ways that systems accept (0x7f.1)."""
    try:
        if ":" in host:
            return str(ipaddress.IPv6Address(host.strip("[]")))
        return socket.inet_ntoa(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def evident_addresses(host: str) -> list[str]:
    """The addresses of a host that needs no look-up; empty for any other."""
    if address := literal_address(host):
        return [address]
    if host.rstrip(".").rpartition(".")[2] == "localhost":  # RFC 6761, section 6.3
        return ["127.0.0.1", "::1"]
    return []


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return False
        # An IPv6 address that embeds an IPv4 one leads where the IPv4 address does.
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def only_public(host: str, addresses: list[str]) -> list[str]:
    """Those of a host's addresses that are public. Raises FetchError if none is."""
    public = [address for address in addresses if is_public(address)]
    if addresses and not public:
        which = "is" if host == addresses[0] else f"is at {addresses[0]},"
        message = f"{host} {which} a private address (--allow-private allows it)"
        raise FetchError("private-address", message)
    return public


def private_among(urls: Sequence[str], may_look_up: Callable[[str], bool] = bool) -> set[str]:
    """The URLs whose hosts have only private addresses, as far as a few seconds can tell."""
    evident = {host: evident_addresses(host) for host in map(hostname_of, urls)}
    private = [host for host, addresses in evident.items() if _all_private(addresses)]
    unknown = (url for url in urls if not evident[hostname_of(url)] and may_look_up(url))
    names = deque(dict.fromkeys(map(hostname_of, unknown)))

    def check_names() -> None:
        with suppress(IndexError):  # no name is left
            while name := names.popleft():
                with suppress(OSError, ValueError):
                    if _all_private(look_up(name)):
                        private.append(name)

    count = min(len(names), SEED_CHECK_THREADS)
    threads = [threading.Thread(target=check_names, daemon=True) for _ in range(count)]
    for thread in threads:
        thread.start()
    found: set[str] = set()
    while True:  # a long list of intranet names gets as long as it keeps bringing more of them
        known, end = len(found), monotonic() + SEED_CHECK_SECONDS
        for thread in threads:
            thread.join(max(0.0, end - monotonic()))
        if len(found := set(private)) == known:
            names.clear()
            return {url for url in urls if hostname_of(url) in found}


def _all_private(addresses: list[str]) -> bool:
    return bool(addresses) and not any(map(is_public, addresses))


class DnsCache:
    """A bounded DNS cache. Threads that want the same name share one look-up."""

    def __init__(self) -> None:
        self._look_ups: dict[str, _LookUp] = {}
        self._lock = threading.Lock()

    def resolve(self, host: str, deadline: Deadline) -> list[str]:
        return evident_addresses(host) or self._look_up_for(host).wait(deadline)

    def _look_up_for(self, name: str) -> "_LookUp":
        with self._lock:
            entry = self._look_ups.pop(name, None)
            if entry is None or entry.expires <= monotonic():
                entry = _LookUp(name)
                entry.start()
            self._look_ups[name] = entry
            if len(self._look_ups) > MAX_CACHED_NAMES:
                del self._look_ups[next(iter(self._look_ups))]
            return entry


class _LookUp(threading.Thread):
    """getaddrinfo has no time-out, so it runs on a thread that can be left behind."""

    def __init__(self, host: str) -> None:
        super().__init__(daemon=True)
        self.expires = monotonic() + CACHE_SECONDS
        self._host = host
        self._addresses: list[str] = []
        self._problem = "the look-up timed out"

    def run(self) -> None:
        try:
            # IPv4 first: a missing IPv4 route fails at once, while broken IPv6 tends to hang.
            self._addresses = sorted(look_up(self._host), key=lambda address: ":" in address)
        except (OSError, ValueError) as error:
            self._problem = cause_of(error)
            self.expires = 0.0

    def wait(self, deadline: Deadline) -> list[str]:
        self.join(deadline.remaining())
        if not self._addresses:
            raise FetchError("dns", f"cannot find the address of {self._host}: {self._problem}")
        return self._addresses
