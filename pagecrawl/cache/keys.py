"""What of a request decides which answer it gets: its URL, its credentials and its variant."""

import hashlib
import json
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import NEGOTIATING_HEADERS, Request, Response
from pagecrawl.model.version import DEFAULT_AGENTNAME

# The one is in the key. The other has a rule of its own, since a hit sets no cookie.
_JUDGED_ELSEWHERE = frozenset({"authorization", "cookie"})


@dataclass(frozen=True, kw_only=True)
class DelegatedConfig(Config):
    """A crawl's settings on another machine, which knows its credentials only by fingerprint."""

    fingerprint: str = field(repr=False)

    @property
    def has_credentials(self) -> bool:
        return bool(self.fingerprint)


class Keys:
    def __init__(self, fingerprint: str) -> None:
        self._fingerprints = {"": fingerprint}  # by Authorization header
        self._lock = threading.Lock()

    def of(self, request: Request, variant: str = "") -> str:
        words = [request.url]
        if request.kind == "robots":
            words.append("robots")  # its body may be cut, so it answers no other kind
        if fingerprint := self._fingerprint(request.header("authorization")):
            words.append(fingerprint)
        if variant:
            words.append(f"variant={variant}")
        return " ".join(words)

    def _fingerprint(self, authorization: str) -> str:
        with self._lock:
            if authorization not in self._fingerprints:
                self._fingerprints[authorization] = slow_digest(
                    [self._fingerprints[""], authorization]
                )
            return self._fingerprints[authorization]


def crawl_fingerprint(config: Config) -> str:
    """What stands for the crawl's credentials in its keys; empty if it has none."""
    if isinstance(config, DelegatedConfig):
        return config.fingerprint
    credentials = _credentials_of(config)
    return slow_digest(credentials) if credentials else ""


def slow_digest(secrets: object) -> str:
    """Slow by design, so that guessing a password from a key is slow too."""
    text, salt = json.dumps(secrets).encode(), b"pagecrawl-cache 1"
    return hashlib.scrypt(text, salt=salt, n=2**15, r=8, p=1, maxmem=2**26, dklen=16).hex()


def _credentials_of(config: Config) -> dict[str, object]:
    credentials = {
        "auth": config.auth,
        "header": sorted((name.lower(), value) for name, value in config.header),
        "cookies": config.cookies and _digest_of_file(Path(config.cookies)),
        "login": config.login,
        "login_field": sorted(config.login_field),
    }
    return {name: value for name, value in credentials.items() if value}


def _digest_of_file(path: Path) -> str:
    if not path.is_file():  # a pipe was emptied by its first reader, and would look like any other
        raise PagecrawlError("the cache needs --cookies to be a regular file that it can read")
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Variant(NamedTuple):
    """By the site's Vary header and by the page. A part is None in an entry that lacks it."""

    negotiated: dict[str, str] | None  # a default value is left out
    context: str | None  # a digest of what a page and its scripts add; empty if there is nothing

    def name(self) -> str:
        return digest(repr(self))

    def suits(self, wanted: "Variant", offline: bool) -> bool:
        """Offline, a part that it lacks counts as a match. Else it counts as the default."""
        if offline:
            return all(part in (None, other) for part, other in zip(self, wanted, strict=True))
        return wanted == (self.negotiated or {}, self.context or "")


def variant_of(request: Request, response: Response, user_agent: str) -> Variant:
    names = response.varies_by()
    values = {name: request.header(name) for name in NEGOTIATING_HEADERS if name in names}
    if values.get("user-agent") == "" and user_agent != DEFAULT_AGENTNAME:
        values["user-agent"] = user_agent
    negotiated = {name: value for name, value in values.items() if value}
    if request.kind != "resource":  # its other headers are the crawl's, and so are in the key
        return Variant(negotiated, "")
    others = sorted(names.difference(NEGOTIATING_HEADERS, _JUDGED_ELSEWHERE))
    sent = [f"{name}: {value}" for name in others if (value := request.header(name))]
    context = "\n".join([request.partition, *sent])
    return Variant(negotiated, context and digest(context))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
