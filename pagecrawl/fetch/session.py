"""The cookies and credentials of a crawl. They live in the parent, and travel with each request."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes, urlsplit

from pagecrawl.config import Config
from pagecrawl.fetch.routes import basic_credentials
from pagecrawl.records import Cookie, Headers, Response
from pagecrawl.urls import canonical, hostname_of, origin_of, seed_url

if TYPE_CHECKING:
    from pagecrawl.fetch.cookies import CookieJar

# With no more seeds than this, their sites count as one: an application, say, and its API.
MAX_RELATED_SEEDS = 20


class Session:
    def __init__(self, config: Config, seeds: Sequence[str]) -> None:
        self._keeps_cookies = not config.no_cookies
        self._jar: CookieJar | None = None
        self._by_origin = _headers_by_origin(config, seeds)
        self._related_seeds = seeds if len(seeds) <= MAX_RELATED_SEEDS else ()
        self._is_logged_in = bool(config.login or config.cookies)
        self._seed_sites = (
            {_site_of(canonical(seed_url(seed))) for seed in seeds} if self._is_logged_in else set()
        )
        if config.cookies:
            from pagecrawl.fetch.cookiefile import read_cookie_file

            for cookie in read_cookie_file(config.cookies):
                self._cookie_jar().add(cookie)

    def headers_for(self, url: str) -> Headers:
        headers = self._by_origin.get(origin_of(url), ()) if self._by_origin else ()
        if self._jar is not None and (cookies := self._jar.header_for(url)):
            return _joined((*headers, ("Cookie", cookies)))
        return headers

    def for_browser(self, url: str) -> tuple[tuple[Cookie, ...], tuple[tuple[str, Headers], ...]]:
        """The cookies, and the credentials by origin, that a page's scripts may make use of.

        A page of another site gets nothing of the seeds', or it could act in the user's name.
        """
        from pagecrawl.fetch.cookies import is_within, registrable_domain

        own = registrable_domain(hostname_of(url))
        hosts = (hostname_of(canonical(seed_url(seed))) for seed in self._related_seeds)
        related = set(map(registrable_domain, hosts))
        domains = related if own in related else {own}
        credentials = tuple(
            (origin, headers)
            for origin, headers in self._by_origin.items()
            if is_within(hostname_of(origin), domains)
        )
        return self._jar.within(domains) if self._jar else (), credentials

    def has_any_credentials(self) -> bool:
        return self._is_logged_in or bool(self._by_origin)

    def has_credentials(self, url: str) -> bool:
        """Whether a request for the URL would, or later might, act in the user's name."""
        if origin_of(url) in self._by_origin or _site_of(url) in self._seed_sites:
            return True
        return bool(self._is_logged_in and self._jar is not None and self._jar.header_for(url))

    def remember(self, url: str, response: Response) -> None:
        if not self._keeps_cookies:
            return
        if response.browsing:  # its headers were heard before it went to the browser
            for cookie in response.browsing.cookies:
                self._cookie_jar().add(cookie)
        elif response.source != "cache":  # a cached answer has lost its cookie values
            for header in response.header_values("set-cookie"):
                self._cookie_jar().receive(url, header)

    def _cookie_jar(self) -> "CookieJar":
        if self._jar is None:
            from pagecrawl.fetch.cookies import CookieJar

            self._jar = CookieJar()
        return self._jar


def _headers_by_origin(config: Config, seeds: Sequence[str]) -> dict[str, Headers]:
    """A seed's own password comes before --auth, and an Authorization header before both."""
    if not (config.header or config.auth):
        seeds = [seed for seed in seeds if "@" in seed]
    auth = config.auth.encode("utf-8", "surrogateescape") if config.auth else None
    passwords: dict[str, bytes | None] = {}
    for url in map(seed_url, seeds):
        origin, own = origin_of(canonical(url)), _user_and_password(url)
        for each in (origin, _upgraded(origin)):
            passwords[each] = own or passwords.get(each, auth)
    custom = _joined(config.header)
    if any(name.lower() == "authorization" for name, _ in custom):
        return dict.fromkeys(passwords, custom)
    return {
        origin: (*custom, ("Authorization", basic_credentials(password))) if password else custom
        for origin, password in passwords.items()
    }


def _user_and_password(url: str) -> bytes | None:
    parts = urlsplit(url)
    if parts.username is None:
        return None
    return unquote_to_bytes(f"{parts.username}:{parts.password or ''}")


def _site_of(url: str) -> str:
    return hostname_of(url).removeprefix("www.")


def _upgraded(origin: str) -> str:
    return "https:" + origin.partition(":")[2].removesuffix(":443")


def _joined(headers: Headers) -> Headers:
    """One header of each name, with all of its values."""
    merged: dict[str, tuple[str, str]] = {}
    for name, value in headers:
        key = name.lower()
        if key in merged:
            value = merged[key][1] + ("; " if key == "cookie" else ", ") + value
        merged[key] = (name, value)
    return tuple(merged.values())
