"""The plain, frozen data that passes between the parts of the crawler."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Headers = tuple[tuple[str, str], ...]

# kinds.py says what each means.
Kind = Literal[
    "page", "sitemap", "robots", "document", "check", "probe", "file", "asset", "resource"
]
State = Literal["pending", "page", "file", "redirect", "failed", "skipped"]
Source = Literal["network", "cache", "unchanged", "carried"]

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
PAGE_TYPES = HTML_TYPES | {"text/plain"}
TYPES_WITH_ASSETS = HTML_TYPES | {
    "text/css",
    "image/svg+xml",
    "application/manifest+json",
    "application/json",
    "text/javascript",
    "application/javascript",
    "application/x-javascript",
}
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
NEGOTIATING_HEADERS = ("user-agent", "accept", "accept-language")
MAX_IDLE_TO_A_SERVER = 50  # connections of a whole Pool; a third of the workers of a stock Apache
MAX_REDIRECTS = 20
MAX_ROBOTS_SIZE = 500 * 1024  # RFC 9309, section 2.5
TAG_SEPARATOR = b"\0"  # HTML reads this byte as U+FFFD, so no tag needs to hold it


class Target(NamedTuple):
    """A URL that the coordinator has yet to settle."""

    url: str
    depth: int = 0
    referrer: str | None = None
    kind: Kind = "page"
    redirects: int = 0  # how many led here
    tries: int = 0  # failed ones so far
    losses: int = 0  # how often it was in flight when a worker was lost
    in_last_round: bool = False  # see coordinator/holds/outages.py
    answer: "Response | None" = None  # of a page that is loaded, and is yet to be rendered

    def ends(self, state: State, reason: str | None = None, **details: Any) -> "Visit":
        return Visit(self.url, state, self.depth, self.referrer, self.kind, reason, **details)


class Request(NamedTuple):
    """What a worker needs to load one URL. Workers keep no cookies and no credentials."""

    url: str
    kind: Kind = "page"
    headers: Headers = ()  # added to the defaults; one of the same name replaces its default
    from_cache: bool = False  # ask the cache and never the network
    form: bytes | None = None  # POST this urlencoded body
    stored: "Response | None" = None  # the earlier answer that a 304 would stand for
    method: str | None = None  # if neither the kind nor `form` is to decide
    render: "RenderOrder | None" = None  # do not load the URL, but render this
    partition: str = ""  # the origin of the page that asks, if the answer is for it alone
    keep_alive: bool = True  # the connection may wait for another request
    heeds_labels: bool = False  # the crawl has credentials, so a link may act by its label

    def header(self, name: str) -> str:
        """The values of a header, whose name is given in lower case; empty if it has none."""
        return "; ".join(value for key, value in self.headers if key.lower() == name)


class Outline(NamedTuple):
    """Digests of a page's scripts, and of the empty containers that they might fill."""

    traits: tuple[int, ...]
    hints: tuple[int, ...]  # those of the traits that suggest data to come


class Trimmed(NamedTuple):
    """What a worker makes of a page for the coordinator, which never reads the body."""

    link_tags: bytes  # see html/trimming.py
    is_cut: bool = False  # the page has more tags than the parent may be given
    is_shell: bool = False  # it has a script and next to no text
    title: int = 0  # its gist; see html/fingerprint.py
    # For --render auto.
    outline: Outline | None = None
    awaits_script: bool = False  # it is empty, has the element of --click, or lacks --wait-for's


class Rendering(NamedTuple):
    """A page as a browser had it once its scripts had run: HTML in UTF-8."""

    packed: bytes | None  # None where the body was not asked for
    sha256: bytes
    size: int
    settled: bool  # False if the page was still changing at the deadline


class Cookie(NamedTuple):
    name: str
    value: str  # its bytes, as Latin-1
    domain: str
    host_only: bool
    path: str
    secure: bool
    expires: float
    http_only: bool = False
    same_site: str = ""  # "strict", "lax" or "none"; "unknown" from a file, which does not say

    def __repr__(self) -> str:
        return f"<cookie for {self.domain}>"


class Grant(NamedTuple):
    """What the scripts of one page may use of the crawl's session."""

    cookies: tuple[Cookie, ...] = ()
    credentials: tuple[tuple[str, Headers], ...] = ()  # by origin
    # The sites to which cookies may go over plain http; None if none of them is the user's.
    clear_sites: tuple[str, ...] | None = None
    is_partitioned: bool = False  # the crawl has credentials, so origins share nothing they load

    @property
    def is_signed_in(self) -> bool:
        return self.clear_sites is not None and bool(self.cookies or self.credentials)


class RenderOrder(NamedTuple):
    """What a worker needs to render one page."""

    page: "Response"
    grant: Grant = Grant()
    guards_actions: bool = False
    at_once: int = 1  # requests to one host
    delay: float = 0.0  # between those to the page's own host

    @property
    def delay_allowance(self) -> float:
        """How much waiting for a host does not count against --timeout."""
        return 50 * self.delay

    @property
    def overtime(self) -> float:
        """How long the job may outlast --timeout. It may have to start or stop a browser."""
        return self.delay_allowance + 60


class Browsing(NamedTuple):
    """What a worker tells the coordinator of a rendering."""

    flaw: str | None = None  # "unsettled", "render-incomplete" or "render-failed"
    message: str | None = None
    cookies: tuple[Cookie, ...] = ()  # that were set or removed
    resources: tuple[str, ...] = ()  # the URLs that the page loaded
    data: tuple[str, ...] = ()  # those of them that a script asked for
    added_words: tuple[str, ...] = ()  # that the source lacks
    slow_down: "Response | None" = None  # a 429 of the page's host
    control: tuple[str, str] | None = None  # the selector and label of one that seems to lead on


class Response(NamedTuple):
    """An HTTP answer of any status."""

    status: int
    headers: Headers = ()  # as received: in order, decoded as Latin-1
    content_type: str = ""  # lower case, without parameters; sniffed if the site named none
    encoding: str = ""  # the WHATWG name of a text body's charset
    packed: bytes | None = None  # see bodies.py; None if the body was not wanted or not 2xx
    sha256: bytes | None = None  # of the body
    size: int = 0  # of the body, after Content-Encoding is undone
    fetched_at: float = 0.0  # Unix time
    seconds: float = 0.0
    source: Source = "network"
    rendering: Rendering | None = None
    # These exist only on the way from a worker to the coordinator.
    trimmed: Trimmed | None = None
    browsing: Browsing | None = None
    assets: tuple[str, ...] = ()  # the URLs of what the body needs in order to be shown
    spool: str | None = None  # the file that holds a body too large for `packed`
    body: bytes | None = None  # only within a worker, until the page is trimmed

    def header(self, name: str) -> str | None:
        """The first value of a header, whose name is given in lower case."""
        for key, value in self.headers:
            if key.lower() == name:
                return value
        return None

    def header_values(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key.lower() == name]

    def varies_by(self) -> set[str]:
        """The request headers that its Vary names, but for the one that decoding has undone."""
        names = ",".join(self.header_values("vary")).lower().split(",")
        return set(map(str.strip, names)) - {"", "accept-encoding"}

    def without_cookie_values(self) -> "Response":
        """The form in which an answer may be written to a file or a cache."""
        if self.header("set-cookie") is None:
            return self
        headers = tuple(
            (key, _redact_cookie(value) if key.lower() == "set-cookie" else value)
            for key, value in self.headers
        )
        return self._replace(headers=headers)


def _redact_cookie(header: str) -> str:
    pair, semicolon, attributes = header.partition(";")
    name, equals, _ = pair.partition("=")
    return f"{name if equals else ''}=REDACTED{semicolon}{attributes}"


class Failure(NamedTuple):
    """Why there is no page. Never an exception object: those do not all survive pickling."""

    kind: str  # see reasons.py
    message: str

    def __str__(self) -> str:
        return self.message


Result = Response | Failure


class Link(NamedTuple):
    """One reference in a page, as the passes over a crawl file see it."""

    href: str  # as written
    url: str | None  # as the crawl knows it (no fragment); None if the href is invalid
    fragment: str
    text: str
    tag: str
    navigates: bool = False  # leads to another page, unlike an image, a script or a style sheet
    nofollow: bool = False
    action: int = 0  # a click sends another method than GET (1), or asks "Are you sure?" (2)


class Visit(NamedTuple):
    """What became of one URL."""

    url: str
    state: State
    depth: int = 0
    referrer: str | None = None
    kind: Kind = "page"
    reason: str | None = None  # of a skip or failure; on a page, the bound that it ran into
    message: str | None = None
    response: Response | None = None
    location: str | None = None  # where a redirect leads
    noindex: bool = False

    def target(self) -> Target:
        return Target(self.url, self.depth, self.referrer, self.kind)


# What a resumed run needs of each URL: url, state, depth, referrer, kind, reason, location,
# and the status of an HTTP error. A bare row, since there may be millions.
KnownUrl = tuple[str, State, int, str | None, Kind, str | None, str | None, int | None]


def problem_of(visit: Visit) -> str:
    """Why a URL failed or was skipped, in words."""
    if visit.reason == "robots":
        return "forbidden by robots.txt"
    if visit.reason == "off-site" and visit.depth == 0 and visit.kind == "page":
        return (
            f"{visit.referrer} redirects to this other site;"
            " give it as the seed, or use --scope domain or --scope any"
        )
    return visit.message or f"skipped: {visit.reason}"


def status_of(visit: Visit) -> int | None:
    return visit.response.status if visit.response else None


def follow(visit: Visit, look_up: Callable[[str], Visit | None]) -> list[Visit]:
    """The visit, and that of each URL to which it redirects in turn.

    The last one still has a `location` if the redirects loop, are too many, or lead to a URL
    that `look_up` does not know.
    """
    chain = [visit]
    while (location := chain[-1].location) and len(chain) <= MAX_REDIRECTS:
        if any(location == seen.url for seen in chain) or not (following := look_up(location)):
            break
        chain.append(following)
    return chain
