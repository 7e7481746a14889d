"""The cookies and credentials of a crawl. They live in the parent, and travel with each request."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote_to_bytes, urlsplit

from pagecrawl.fetch.cookies import CookieJar, is_within, read_cookie_file
from pagecrawl.fetch.routes import basic_credentials
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import NEGOTIATING_HEADERS, Grant, Headers, Response
from pagecrawl.model.urls import (
    canonical,
    hostname_of,
    origin_of,
    registrable_domain,
    seed_url,
    site_of,
)

# With no more seeds than this, their sites count as one: an application, say, and its API.
MAX_RELATED_SEEDS = 20


class Session:
    """With credentials it has a second cookie jar, for plain http other than the seeds' own.

    Nothing that signs the user in goes there, and no cookie from there signs the user out.
    """

    def __init__(self, config: Config, seeds: Sequence[str]) -> None:
        if config.http_assumed and config.has_credentials:  # as a link check of a stored crawl may
            seeds = [seed_url(seed.removeprefix("http://"), has_credentials=True) for seed in seeds]
        self._keeps_cookies = not config.no_cookies
        self._jars: dict[bool, CookieJar] = defaultdict(CookieJar)  # by whether it is the user's
        self._by_origin = _headers_by_origin(config, seeds)
        self._is_logged_in = bool(config.login or config.cookies)
        urls = [canonical(seed_url(seed)) for seed in seeds if self.has_any_credentials()]
        self._seed_sites = set(map(_site_of, urls)) if self._is_logged_in else set()
        named = [*urls, login_url(config)] if config.login else urls
        self._clear_sites = {site_of(url) for url in named if url.startswith("http:")}
        self._related_seeds = seeds if len(seeds) <= MAX_RELATED_SEEDS else ()
        self._login: list[object] = [config.login, sorted(config.login_field)]
        for cookie in read_cookie_file(config.cookies) if config.cookies else ():
            self._jars[True].add(cookie)
            self._login.append((cookie.domain, cookie.name, cookie.value))

    def headers_for(self, url: str) -> Headers:
        headers = self._by_origin.get(origin_of(url), ()) if self._by_origin else ()
        if self._jars and (cookies := self._jars[self._is_safe(url)].header_for(url)):
            return _joined((*headers, ("Cookie", cookies)))
        return headers

    def for_browser(self, url: str) -> Grant:
        """A page of another site gets nothing of the user's, or it could act in the user's name."""
        own = registrable_domain(hostname_of(url))
        hosts = (hostname_of(canonical(seed_url(seed))) for seed in self._related_seeds)
        related = set(map(registrable_domain, hosts))
        domains = related if own in related else {own}
        is_safe = self._is_safe(url)
        is_anonymous = not (is_safe and self.has_any_credentials())
        jar = self._jars[is_safe]
        cookies = jar.within(domains)
        if is_anonymous or own in related:
            cookies = tuple(dict.fromkeys((*cookies, *jar.cross_site())))
        if is_anonymous:
            return Grant(cookies, is_partitioned=self.has_any_credentials())
        credentials = tuple(
            (origin, headers)
            for origin, headers in self._by_origin.items()
            if is_within(hostname_of(origin), domains)
        )
        hostnames = {site: hostname_of(f"http://{site}/") for site in self._clear_sites}
        sites = (site for site, hostname in hostnames.items() if is_within(hostname, domains))
        return Grant(cookies, credentials, tuple(sites), is_partitioned=True)

    def identity(self) -> str:
        """Stands for the credentials, if there are any. Slow to compute, and so to guess."""
        given = {
            origin: secrets
            for origin, headers in self._by_origin.items()
            if (secrets := [pair for pair in headers if pair[0].lower() not in NEGOTIATING_HEADERS])
        }
        if not (given or self._is_logged_in):
            return ""
        from pagecrawl.cache.keys import slow_digest  # a plain crawl does without cache/

        return slow_digest([sorted(given.items()), self._login])[:8]

    def has_any_credentials(self) -> bool:
        return self._is_logged_in or bool(self._by_origin)

    def has_credentials(self, url: str) -> bool:
        """Whether a request for the URL would, or later might, act in the user's name."""
        if origin_of(url) in self._by_origin or _site_of(url) in self._seed_sites:
            return True
        return self._is_logged_in and bool(self._jars[True].header_for(url))

    def remember(self, url: str, response: Response) -> None:
        if not self._keeps_cookies:
            return
        if response.browsing:  # its headers were heard before it went to the browser
            for cookie in response.browsing.cookies:
                self._jars[self._is_safe(url)].add(cookie)
        elif response.source != "cache":  # a cached answer has lost its cookie values
            for header in response.header_values("set-cookie"):
                self._jars[self._is_safe(url)].receive(url, header)

    def _is_safe(self, url: str) -> bool:
        """Whether the user's cookies may travel there."""
        if url.startswith("https:") or not self.has_any_credentials():
            return True
        return site_of(url) in self._clear_sites


def login_url(config: Config) -> str:
    try:
        return canonical(seed_url(config.login or "", has_credentials=True))
    except UsageError as error:
        raise UsageError(f"--login: {error}") from None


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
