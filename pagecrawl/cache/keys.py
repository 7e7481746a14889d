"""The key of a cached answer: its URL, and the credentials that it was fetched with."""

import hashlib
import json
import threading
from dataclasses import dataclass, field
from pathlib import Path

from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Request


@dataclass(frozen=True, kw_only=True)
class DelegatedConfig(Config):
    """A crawl's settings on another machine, which knows its credentials only by fingerprint."""

    fingerprint: str = field(repr=False)

    @property
    def has_credentials(self) -> bool:
        return bool(self.fingerprint)


class Keys:
    def __init__(self, config: Config) -> None:
        self._fingerprints = {"": crawl_fingerprint(config)}  # by Authorization header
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
