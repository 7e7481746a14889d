"""Reaching a MongoDB server, and saying what went wrong without the URI's password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.terminal import printable

if TYPE_CHECKING:
    from pymongo import MongoClient

CONNECT_SECONDS = 3

# pymongo's own defaults are 30 s, 20 s and for ever.
_TIMEOUTS = {
    "serverSelectionTimeoutMS": CONNECT_SECONDS * 1000,
    "connectTimeoutMS": CONNECT_SECONDS * 1000,
    "socketTimeoutMS": 10_000,
}
_URI = re.compile(
    r"(?P<scheme>mongodb(?:\+srv)?://)(?:[^@/?]*@)?"
    r"(?P<hosts>(?:(?:\[[^\]@/?]+\]|[^\[@/?:,]+)(?::\d+)?(?:,|(?=[/?]|$)))+)"
    r"(?P<database>/[^@?]*)?(?:\?[^@]*)?"
)
_INVALID_URI = (
    "the cache URI is not of the form mongodb://USER:PASSWORD@HOST:PORT/DATABASE?OPTIONS "
    "(percent-encode any of @ : / ? % in a password)"
)


def require_pymongo() -> None:
    try:
        import pymongo  # noqa: F401
    except ImportError:
        message = "a MongoDB cache needs pagecrawl's mongo extra: pip install pymongo"
        raise PagecrawlError(message) from None


def public_uri(uri: str) -> str:
    """`uri` without its user, password and options, any of which may be a secret."""
    match = _URI.fullmatch(uri)
    if not match:
        raise UsageError(_INVALID_URI)
    return match.expand(r"\g<scheme>\g<hosts>\g<database>")


def open_client(uri: str) -> "MongoClient[Any]":
    from pymongo import MongoClient
    from pymongo.errors import InvalidURI

    options: dict[str, Any] = {
        name: value for name, value in _TIMEOUTS.items() if f"{name}=".lower() not in uri.lower()
    }
    try:
        return MongoClient(uri, **options)
    except (InvalidURI, ValueError):
        raise UsageError(_INVALID_URI) from None  # pymongo's message may quote the URI


@contextmanager
def explaining_faults(location: str) -> Iterator[None]:
    from pymongo.errors import PyMongoError

    try:
        yield
    except (PyMongoError, OSError) as error:
        cause = re.split(r" \(configured timeouts|, Timeout: |, full error: ", str(error))[0]
        raise PagecrawlError(printable(f"cannot use the cache at {location}: {cause}")) from None
