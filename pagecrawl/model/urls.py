"""URL rules: resolving as a browser does, and the form under which a crawl knows a URL."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote_from_bytes

import webencodings
from ada_url import join_url, normalize_url

from pagecrawl.model.errors import UsageError

_BLANKS = "".join(map(chr, range(0x21)))  # what the URL Standard strips from both ends
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_UTF8_QUERIES = frozenset({"", "utf-8", "utf-16le", "utf-16be", "replacement"})
_SCHEMES_WITH_ENCODED_QUERY = ("http:", "https:", "ftp:", "file:")
_PARAMETER_END = re.compile("[&;]")
_USERINFO = re.compile(r"^([^:/?]+://)[^/?]*@")

# Only names that never choose content: "sid", "s" and "sessionid" do on some sites.
_SESSION_NAMES = "jsessionid|phpsessid|aspsessionid[a-z]*|cftoken|oscsid|zenid|sessid"
_SESSION_HINT = re.compile("sess|cftoken|oscsid|zenid")
_SESSION_IN_PATH = f"(?i);(?:{_SESSION_NAMES})=[^/;]*"
_SESSION_IN_QUERY = f"(?i)[&;](?:{_SESSION_NAMES}|cfid(?==\\d+&cftoken=))=[^&;]*"

# "localhost:8000" and "user:password@host" name no scheme, though they look as if they did.
_SCHEME = re.compile(
    r"(https?|mailto|tel|data|javascript):|([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$)|[^/]*@)", re.I
)
_LOOPBACK = re.compile(r"(?:.+\.)?localhost\.?|127(?:\.\d+){3}|::1")
# Up to the last "@", or what follows a colon where a port should be.
_PASSWORD = re.compile(r"^(\w+:/+|)(?:.*(?=@)|(?<=/)[^/:\[]*:(?!\d*(?:/|$))[^/]*)", re.S)


def resolve(base: str | None, href: str, encoding: str = "utf-8") -> str | None:
    """The absolute URL that a browser makes of `href` on a page in `encoding`; None if invalid."""
    if href.isascii():
        return _join(base, href)
    href = _SURROGATE.sub("\ufffd", href)
    url = _join(base, href)
    if url and encoding not in _UTF8_QUERIES and url.startswith(_SCHEMES_WITH_ENCODED_QUERY):
        return _join(base, _with_encoded_query(href, encoding))
    return url


def canonical(url: str) -> str:
    """A resolved URL without its fragment, user name, password and session id."""
    if "#" in url:
        url = url[: url.index("#")]
    if "@" in url:
        url = _USERINFO.sub(r"\1", url)
    if "=" in url and _SESSION_HINT.search(url.lower()) and is_web(url):
        url = _without_session_id(url)
    return url


def route_of(url: str) -> str:
    """The "#/route" or "#!route" of a resolved URL; empty if it has none, or just "#/"."""
    fragment = url.partition("#")[2].partition("#")[0]  # a second "#" names a section of the route
    return "#" + fragment if fragment.startswith(("/", "!")) and fragment.strip("/!") else ""


def page_url(url: str) -> str:
    """The canonical URL for a crawl that renders, to which a route is a page of its own."""
    return canonical(url) + route_of(url) if is_web(url) else canonical(url)


def seed_url(text: str, has_credentials: bool = False) -> str:
    """The http(s) URL that a person means by `text`, with its user name and password.

    Without a scheme it is http, unless credentials, its own included, would then travel in clear.
    """
    text = text.strip()
    if not text:
        raise UsageError("a seed is empty")
    scheme = _SCHEME.match(text)
    if scheme and scheme[0].lower() not in ("http:", "https:"):
        raise UsageError(f"{_shown(text)} is not an http or https URL")
    if not scheme and re.match(r"/(?!/)|[.\\~]|https?//", text):
        raise UsageError(
            f"{_shown(text)} is not a URL: it does not start with http:// or a host name"
        )
    url = resolve(None, text if scheme else "http://" + text)
    if url is None or not re.fullmatch(r"[\w.:-]*\w[\w.:-]*", hostname_of(canonical(url))):
        raise UsageError(f"{_shown(text)} is not a URL: its host or port is missing or invalid")
    if scheme or not (has_credentials or _USERINFO.match(url)):
        return url
    secure = normalize_url("https://" + text)
    # A port on loopback is how a test server is reached. One of these two names even port 80.
    has_port = port_of(canonical(url)) or port_of(canonical(secure))
    return url if has_port and _LOOPBACK.fullmatch(hostname_of(canonical(url))) else secure


def names_scheme(seed: str) -> bool:
    return _SCHEME.match(seed.strip()) is not None


def redirect_target(base: str, location: str) -> str | None:
    """Where a Location header leads. Its bytes, which arrive as Latin-1, are kept as they are."""
    try:
        location = _NON_ASCII.sub(lambda run: quote_from_bytes(run[0].encode("latin-1")), location)
    except UnicodeEncodeError:
        return None
    url = resolve(base, location)
    return url and canonical(url)


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def origin_of(url: str) -> str:
    """The scheme, host and port of a canonical http(s) URL."""
    return url[: url.find("/", 8)]


def host_of(url: str) -> str:
    """The host of a canonical http(s) URL, with its port if it names one."""
    return url.split("/", 3)[2]


def site_of(url: str) -> str:
    """What a host and port share with their www and https twins."""
    return host_of(url).removeprefix("www.")


def hostname_of(url: str) -> str:
    """The host with no port and no brackets."""
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def port_of(url: str) -> str:
    """The port that a URL names, or an empty string."""
    return host_of(url).rpartition("]")[2].partition(":")[2]


@lru_cache(maxsize=10_000)
def registrable_domain(hostname: str) -> str:
    """example.co.uk for shop.example.co.uk. An address, or a public suffix, stands for itself."""
    if ":" in hostname or hostname.rpartition(".")[2].isdigit():
        return hostname
    return _public_suffixes("xn--" in hostname).privatesuffix(hostname) or hostname


def is_public_suffix(name: str) -> bool:
    return bool(_public_suffixes("xn--" in name).is_public(name))


def server_of(url: str) -> str:
    """The registrable domain, with the URL's port if it names one."""
    domain, port = registrable_domain(hostname_of(url)), port_of(url)
    return f"{domain}:{port}" if port else domain


@cache
def _public_suffixes(in_punycode: bool) -> Any:
    """Encoding the list's names is most of the time that it takes to load."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=in_punycode)


def path_of(url: str) -> str:
    """The path of a canonical http(s) URL, without its query."""
    return url[url.find("/", 8) :].partition("?")[0]


def parameters_of(url: str) -> list[tuple[str, str]]:
    """The names and values of the query, as written. ";" parts them as "&" does."""
    parts = _PARAMETER_END.split(url.partition("?")[2])
    return [part.partition("=")[::2] for part in parts if part]


def parameter_stripper(patterns: Sequence[str]) -> Callable[[str], str]:
    """A function that takes the parameters with such names out of a URL. "*" matches anything."""
    names = "|".join(re.escape(pattern).replace(r"\*", "[^=&;]*") for pattern in patterns)
    unwanted = re.compile(f"[&;](?:{names})(?:=[^&;]*)?(?=[&;]|$)")

    def strip(url: str) -> str:
        address, _, query = url.partition("?")
        kept, count = unwanted.subn("", "&" + query) if query and patterns else ("", 0)
        if not (count and is_web(url)):
            return url
        return f"{address}?{kept[1:]}" if kept else address

    return strip


def directory_of(url: str) -> str:
    """A canonical http(s) URL up to the last slash of its path."""
    address = url.partition("?")[0]
    return address[: address.rfind("/") + 1]


def _shown(seed: str) -> str:
    return repr(_PASSWORD.sub(r"\1***", seed)[:200])


def _join(base: str | None, href: str) -> str | None:
    try:
        return normalize_url(href) if base is None else join_url(base, href)
    except ValueError:
        return None


def _with_encoded_query(href: str, encoding: str) -> str:
    codec = (webencodings.lookup(encoding) or webencodings.UTF8).codec_info

    def escape(run: re.Match[str]) -> str:
        # A character that the encoding lacks goes out as an escaped "&#NNN;".
        return quote_from_bytes(codec.encode(run[0], "xmlcharrefreplace")[0], safe="@[\\]^`{|}")

    address, hash_mark, fragment = href.strip(_BLANKS).partition("#")
    path, question_mark, query = address.partition("?")
    return path + question_mark + _NON_ASCII.sub(escape, query) + hash_mark + fragment


def _without_session_id(url: str) -> str:
    origin = origin_of(url)
    path, question_mark, query = url[len(origin) :].partition("?")
    kept, removed = re.subn(_SESSION_IN_QUERY, "", "&" + query)
    if removed and not kept[1:]:
        question_mark = ""
    return origin + re.sub(_SESSION_IN_PATH, "", path) + question_mark + kept[1:]
