"""Which answers a crawl keeps in its cache, and which requests they may answer."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

from pagecrawl.cache.guard import GuardedCache
from pagecrawl.cache.keys import Variant, digest, variant_of
from pagecrawl.html.charset import detect_encoding
from pagecrawl.model import bodies
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.kinds import KINDS, size_limit, wants_body
from pagecrawl.model.records import REDIRECT_STATUSES, Failure, Request, Response, Result

VERSION = 1  # of the stored value; see docs/caches.rst
ROBOTS_SECONDS = 24 * 3600  # RFC 9309, section 2.4

# Answers that the site would give again. A 202 or a 403 often comes from a bot filter.
_LASTING_STATUSES = REDIRECT_STATUSES | {200, 201, 203, 204, 300, 400, 404, 405, 410, 414, 451}
_FIELD_TYPES: dict[str, Any] = {
    "status": int,
    "content_type": str,
    "encoding": str,
    "packed": bytes | None,
    "sha256": bytes | None,
    "size": int,
    "fetched_at": float | int,
}
_MISS = Failure("not-cached", "not in the cache")


class _Stored(NamedTuple):
    response: Response
    encoding_forced: bool  # by the crawl that stored it
    cookie_names: frozenset[str]  # that the request carried
    cookie_digest: str | None  # of its Cookie header, if the answer varies by that
    variant: Variant


class ResponseCache:
    """A crawl's use of `config.cache`. Safe from many threads, and never raises."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._cache = GuardedCache(config)

    def get(self, request: Request) -> Result:
        if self._config.refresh or not _is_plain_get(request):
            return _MISS
        stored = _from_value(self._cache.get(request))
        if request.kind == "resource" and (place := self._other_variant(stored, request)):
            stored = _from_value(self._cache.get(request, place))
        if stored is None or not self._answers(stored, request):
            return _MISS
        response = stored.response
        if not self._wants_body(request, response):
            return response._replace(packed=None, sha256=None, size=0, encoding="")
        limit = size_limit(request, self._config)
        if KINDS[request.kind].body != "start" and response.size > limit:
            return Failure("too-large", f"the body is over {limit} bytes")
        if response.encoding and (stored.encoding_forced or self._config.encoding):
            return self._with_own_encoding(response)
        return response

    def put(self, request: Request, response: Response) -> None:
        if not (response.source == "network" and _is_plain_get(request)):
            return
        # A probe may have met a wall where a good page is stored.
        if request.kind == "probe" or not _lasts(request, response):
            return
        config = self._config
        # Each login has other values, and the key already says whose they are.
        by_value = "cookie" in response.varies_by() and not config.has_credentials
        cookies = _cookie_names(request), digest(request.header("cookie")) if by_value else None
        variant = variant_of(request, response, config.user_agent)
        stored = _Stored(response.without_cookie_values(), bool(config.encoding), *cookies, variant)
        # What a script gets at a URL must not displace the page, or another page's answer.
        first = _from_value(self._cache.get(request)) if request.kind == "resource" else None
        self._cache.put(request, _to_value(stored), self._other_variant(first, request))

    def close(self) -> None:
        self._cache.close()

    def _answers(self, stored: _Stored, request: Request) -> bool:
        response = stored.response
        lacks_body = response.packed is None and response.status != 204
        if lacks_body and self._wants_body(request, response):
            return False
        if self._other_variant(stored, request):
            return False
        if self._config.offline:
            return True
        if request.kind == "robots" and time.time() - response.fetched_at > ROBOTS_SECONDS:
            return False
        return "*" not in response.varies_by() and self._suits_cookies(stored, request)

    def _other_variant(self, first: _Stored | None, request: Request) -> str:
        """The name of the request's variant, if this entry is of another."""
        if first is None:
            return ""
        wanted = variant_of(request, first.response, self._config.user_agent)
        return "" if first.variant.suits(wanted, self._config.offline) else wanted.name()

    def _suits_cookies(self, stored: _Stored, request: Request) -> bool:
        """A hit sets no cookie, so a page is not asked for anew merely because one is missing."""
        names, varies = _cookie_names(request), "cookie" in stored.response.varies_by()
        has_credentials = self._config.has_credentials
        is_strict = request.kind == "resource" and (varies or has_credentials)
        if is_strict and bool(names) != bool(stored.cookie_names):
            return False
        if names and stored.cookie_digest and not has_credentials:
            return digest(request.header("cookie")) == stored.cookie_digest
        # A site may redirect in order to set a cookie. Replayed once that is set, it would loop.
        heeds_cookies = varies or stored.response.status in REDIRECT_STATUSES
        return not heeds_cookies or names <= stored.cookie_names

    def _wants_body(self, request: Request, response: Response) -> bool:
        is_success = 200 <= response.status < 300
        return is_success and wants_body(request, response.content_type, self._config)

    def _with_own_encoding(self, response: Response) -> Result:
        with suppress(PagecrawlError):  # a damaged body
            body = bodies.unpack(response.packed or b"")
            declared = response.header("content-type")
            encoding = detect_encoding(body, declared, self._config.encoding)
            return response._replace(encoding=encoding)
        return _MISS


def _is_plain_get(request: Request) -> bool:
    is_get = request.form is None and request.method in (None, "GET")
    return is_get and KINDS[request.kind].body != "none"


def _lasts(request: Request, response: Response) -> bool:
    if response.status in REDIRECT_STATUSES and response.header("set-cookie") is not None:
        return False  # without the cookie, its target may not load
    if request.kind == "robots" and response.status == 403:
        return True  # how object stores say that there is none
    return response.status in _LASTING_STATUSES


def _cookie_names(request: Request) -> frozenset[str]:
    pairs = request.header("cookie").split(";")
    return frozenset(pair.partition("=")[0].strip() for pair in pairs if "=" in pair)


def _to_value(stored: _Stored) -> dict[str, Any]:
    return {
        "response": VERSION,
        **{name: getattr(stored.response, name) for name in _FIELD_TYPES},
        "headers": [list(header) for header in stored.response.headers],
        "encoding_forced": stored.encoding_forced,
        "cookie_names": sorted(stored.cookie_names),
        "cookie_digest": stored.cookie_digest,
        "variant": stored.variant.negotiated,
        "context": stored.variant.context,
    }


def _from_value(value: Any) -> _Stored | None:
    """None for anything but a stored answer: users may put their own values under a URL."""
    if not isinstance(value, dict) or value.get("response") != VERSION:
        return None
    try:
        fields = {name: value[name] for name in _FIELD_TYPES}
        if not all(isinstance(fields[name], kind) for name, kind in _FIELD_TYPES.items()):
            return None
        headers = tuple(
            (key, text) for key, text in value["headers"] if key.lower() != "set-cookie"
        )
        response = Response(**fields, headers=headers, source="cache")
        cookies = frozenset(value["cookie_names"]), value.get("cookie_digest")
        variant = Variant(value.get("variant"), value.get("context"))
        return _Stored(response, value["encoding_forced"], *cookies, variant)
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
