"""A cookie jar by RFC 6265, and the cookies that Set-Cookie headers and a cookies.txt put in it.

http.cookiejar walks every domain that it knows for each request, which the coordinator of a
wide crawl cannot afford. This jar looks only at the host and its parents.
"""

import re
import time
from collections.abc import Collection, Iterator
from math import inf
from pathlib import Path

from pagecrawl.fetch.addresses import literal_address
from pagecrawl.fetch.failures import cause_of
from pagecrawl.model.backoff import timestamp
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Cookie
from pagecrawl.model.urls import hostname_of, is_public_suffix, path_of, resolve
from pagecrawl.parse.textfile import read_lines, require_utf8

MAX_COOKIE_SIZE = 4096
MAX_COOKIES_PER_DOMAIN = 180
MAX_CROSS_SITE_DOMAINS = 50  # the latest; a browser is handed their cookies anew for each page

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_LINE = re.compile(
    r"(?P<domain>[^\s/@?#]+)\s+(?P<subdomains>true|false)\s+(?P<path>/[^\t]*?)\s+"
    r"(?P<secure>true|false)\s+(?:(?P<expires>-?[0-9]+(?:\.[0-9]*)?)|(?<=\t))\s(?P<pair>.+)",
    re.IGNORECASE,
)
_FIELDS = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value"


class CookieJar:
    def __init__(self) -> None:
        self._by_domain: dict[str, dict[tuple[str, str, bool], Cookie]] = {}
        self._cross_site: dict[str, None] = {}  # the domains that have set one with SameSite=None

    def add(self, cookie: Cookie) -> None:
        cookies = self._by_domain.setdefault(cookie.domain, {})
        key = (cookie.name, cookie.path, cookie.host_only)
        cookies[key] = cookie
        if cookie.expires <= time.time():
            del cookies[key]
        elif len(cookies) > MAX_COOKIES_PER_DOMAIN:
            del cookies[next(iter(cookies))]
        if cookie.same_site == "none":
            self._cross_site[cookie.domain] = self._cross_site.pop(cookie.domain, None)
            if len(self._cross_site) > MAX_CROSS_SITE_DOMAINS:
                del self._cross_site[next(iter(self._cross_site))]

    def receive(self, url: str, set_cookie: str) -> None:
        if cookie := _parse_set_cookie(url, set_cookie):
            self.add(cookie)

    def within(self, domains: Collection[str]) -> tuple[Cookie, ...]:
        """The cookies of these domains and of every host below them."""
        now = time.time()
        return tuple(
            cookie
            for domain, cookies in self._by_domain.items()
            if is_within(domain, domains)
            for cookie in cookies.values()
            if cookie.expires > now
        )

    def cross_site(self) -> Iterator[Cookie]:
        """Those that their sites want sent from other sites' pages too."""
        for domain in self._cross_site:
            yield from (
                each for each in self._by_domain[domain].values() if each.same_site == "none"
            )

    def header_for(self, url: str) -> str:
        """The value of the Cookie header; empty if there is nothing to send."""
        host = hostname_of(url)
        cookies = [
            cookie
            for domain in _host_and_parents(host)
            if domain in self._by_domain
            for cookie in self._by_domain[domain].values()
            if domain == host or not cookie.host_only
        ]
        if not cookies:
            return ""
        path, now = path_of(url), time.time()
        cookies.sort(key=lambda cookie: -len(cookie.path))
        return "; ".join(
            f"{cookie.name}={cookie.value}" if cookie.name else cookie.value
            for cookie in cookies
            if cookie.expires > now
            and _path_matches(path, cookie.path)
            and (not cookie.secure or url.startswith("https:"))
        )


def is_within(host: str, domains: Collection[str]) -> bool:
    return any(domain in domains for domain in _host_and_parents(host))


def _parse_set_cookie(url: str, header: str) -> Cookie | None:
    pair, *rest = header.split(";")
    name, value = _split(pair) if "=" in pair else ("", pair.strip(" \t"))
    if not (name or value) or len(pair) > MAX_COOKIE_SIZE or _CONTROL.search(header):
        return None
    attributes = {key.lower(): text for key, text in map(_split, rest)}
    host, secure = hostname_of(url), "secure" in attributes
    domain = attributes.get("domain", "").lower().removeprefix(".")
    if domain and domain not in _host_and_parents(host):
        return None
    if domain and ("." not in domain or is_public_suffix(domain)):
        if domain != host:
            return None
        domain = ""
    if secure and not url.startswith("https:"):
        return None
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = path_of(url).rpartition("/")[0] or "/"
    expires, http_only = _expiry(attributes), "httponly" in attributes
    cookie = Cookie(name, value, domain or host, not domain, path, secure, expires, http_only)
    same_site = attributes.get("samesite", "").lower()
    is_valid = same_site in ("strict", "lax") or (same_site == "none" and secure)
    return cookie._replace(same_site=same_site) if is_valid else cookie


def _split(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return name.strip(" \t"), value.strip(" \t")


def _expiry(attributes: dict[str, str]) -> float:
    if re.fullmatch(r"-?[0-9]+", attributes.get("max-age", "")):
        return time.time() + float(attributes["max-age"])
    expires = timestamp(attributes.get("expires", ""))
    return inf if expires is None else expires


def _host_and_parents(host: str) -> Iterator[str]:
    yield host
    if host[-1].isdigit() and literal_address(host):
        return
    while host := host.partition(".")[2]:
        yield host


def _path_matches(path: str, cookie_path: str) -> bool:
    return path == cookie_path or path.startswith(cookie_path.removesuffix("/") + "/")


def read_cookie_file(path: str) -> list[Cookie]:
    """In Netscape's format, as browsers export it and as people then save it."""
    try:
        lines = read_lines(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise UsageError(f"--cookies: cannot read {path}: {cause_of(error)}") from None
    cookies = []
    for number, line in enumerate(lines, 1):
        http_only = line.lstrip().startswith("#HttpOnly_")
        line = line.lstrip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        require_utf8(line, f"--cookies: {path}", number)
        cookie = _parse_line(line)
        if cookie is None:
            problem = f"not a Netscape cookies.txt line ({_FIELDS}, with tabs between)"
            raise UsageError(f"--cookies: {path}, line {number}: {problem}")
        cookies.append(cookie._replace(http_only=http_only))
    return cookies


def _parse_line(line: str) -> Cookie | None:
    match = _LINE.fullmatch(line)
    if not match or _CONTROL.search(line):
        return None
    domain = match["domain"].lstrip(".")
    url = resolve(None, f"http://{domain}/") or resolve(None, f"http://[{domain}]/")
    name, value = _name_and_value(match["pair"])
    if url is None or "\t" in value or not (name or value):
        return None
    expires = float(match["expires"] or 0)
    return Cookie(
        name.encode().decode("latin-1"),
        value.encode().decode("latin-1"),
        hostname_of(url),
        host_only=match["subdomains"].lower() == "false",
        path=match["path"],
        secure=match["secure"].lower() == "true",
        expires=expires if expires > 0 else inf,  # a session cookie
        same_site="unknown",
    )


def _name_and_value(pair: str) -> tuple[str, str]:
    """Editors strip the tab before an empty value, and turn tabs into spaces."""
    pair = pair.lstrip(" ").rstrip()
    name, _, value = pair.partition("\t" if "\t" in pair else " ")
    return name.strip(), value.strip()
