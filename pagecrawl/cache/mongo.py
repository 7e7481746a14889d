"""A cache in MongoDB, which several machines may share. pymongo is an extra."""

import math
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any

from pagecrawl.cache import codec
from pagecrawl.cache.base import DEFAULT_EXPIRES, Cache, Duration
from pagecrawl.model.errors import PagecrawlError, UsageError
from pagecrawl.model.terminal import printable

if TYPE_CHECKING:
    from pymongo import MongoClient
    from pymongo.collection import Collection

DEFAULT_DATABASE = "pagecrawl"
COLLECTION = "pagecrawl_cache"
CHUNK_SIZE = 8 * 2**20  # a document holds 16 MB at most
CONNECT_SECONDS = 3

_URL_LABEL_LENGTH = 2000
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


class MongoCache(Cache):
    """Connects and sets the collection's expiry at once; with prepare=False, on the first write."""

    def __init__(
        self,
        client_or_uri: "MongoClient[Any] | str",
        expires: Duration = DEFAULT_EXPIRES,
        *,
        prepare: bool = True,
    ) -> None:
        super().__init__(expires)
        if find_spec("pymongo") is None:
            raise PagecrawlError("a MongoDB cache needs the mongo extra: pip install pymongo")
        self._source = client_or_uri
        self._own_client: MongoClient[Any] | None = None
        self._connecting = threading.Lock()
        self._prepared = False
        self.shareable = isinstance(client_or_uri, str)
        self.location = (
            public_uri(str(client_or_uri)) if self.shareable else "the given MongoDB client"
        )
        if prepare:
            try:
                self.prepare()
            except BaseException:
                self.close()
                raise

    def __getstate__(self) -> tuple[str, timedelta]:
        if not isinstance(self._source, str):
            raise TypeError("a MongoCache around a client cannot be pickled: give it a URI")
        return self._source, self.expires

    def __setstate__(self, state: tuple[str, timedelta]) -> None:
        MongoCache.__init__(self, *state, prepare=False)

    def check(self) -> None:
        import pymongo

        # Our own client has short time-outs; the caller's may wait for half a minute.
        seconds = None if self.shareable else CONNECT_SECONDS
        with self._collection() as entries, pymongo.timeout(seconds):
            entries.find_one({}, ["_id"])

    def prepare(self) -> None:
        self.check()
        seconds = math.ceil(self.expires.total_seconds())
        with self._collection() as entries:
            _set_expiry(entries, seconds)
            _set_expiry(entries.chunks, seconds)
        self._prepared = True

    def server_expires(self) -> timedelta | None:
        """The age at which the server removes entries, if it does."""
        with self._collection() as entries:
            seconds = _expiry(entries)
        return None if seconds is None else timedelta(seconds=seconds)

    def clear(self) -> None:
        with self._collection() as entries:
            _delete_all(entries)
            _delete_all(entries.chunks)

    def close(self) -> None:
        with self._connecting:
            client, self._own_client = self._own_client, None
        if client is not None:
            client.close()

    def _read(self, name: str) -> bytes:
        with self._collection() as entries:
            return _join(entries, entries.find_one({"_id": name}) or {})

    def _write(self, name: str, url: str, value: Any) -> None:
        now = datetime.now(UTC)
        data = codec.encode(url, value, now.timestamp(), compress=True)
        if not self._prepared:
            self.prepare()
        label = url[:_URL_LABEL_LENGTH].encode(errors="replace").decode()
        with self._collection() as entries:
            # The chunks go first, under new ids, so that a reader never mixes two writes.
            chunk_ids = []
            for start in range(CHUNK_SIZE, len(data), CHUNK_SIZE):
                chunk_ids.append(os.urandom(16).hex())
                chunk = data[start : start + CHUNK_SIZE]
                entries.chunks.insert_one({"_id": chunk_ids[-1], "stored_at": now, "data": chunk})
            head = {"url": label, "stored_at": now, "data": data[:CHUNK_SIZE], "chunks": chunk_ids}
            replaced = entries.find_one_and_replace({"_id": name}, head, ["chunks"], upsert=True)
            _delete_chunks(entries, replaced)

    def _delete(self, name: str) -> None:
        with self._collection() as entries:
            _delete_chunks(entries, entries.find_one_and_delete({"_id": name}, ["chunks"]))

    def _scan(self) -> Iterator[tuple[str, bytes]]:
        with self._collection() as entries, entries.find() as documents:
            for document in documents:
                yield document["_id"], _join(entries, document)

    @contextmanager
    def _collection(self) -> Iterator["Collection[Any]"]:
        from pymongo.errors import PyMongoError

        try:
            yield self._client().get_default_database(DEFAULT_DATABASE)[COLLECTION]
        except (PyMongoError, OSError) as error:
            cause = re.split(r" \(configured timeouts|, Timeout: |, full error: ", str(error))[0]
            problem = f"cannot use the cache at {self.location}: {cause}"
            raise PagecrawlError(printable(problem)) from None

    def _client(self) -> "MongoClient[Any]":
        if not isinstance(self._source, str):
            return self._source
        with self._connecting:
            if self._own_client is None:
                self._own_client = _open_client(self._source)
            return self._own_client


def public_uri(uri: str) -> str:
    """`uri` without its user, password and options, any of which may be a secret."""
    if match := _URI.fullmatch(uri):
        return match.expand(r"\g<scheme>\g<hosts>\g<database>")
    raise UsageError(_INVALID_URI)


def _open_client(uri: str) -> "MongoClient[Any]":
    import pymongo

    options: dict[str, Any] = {
        name: value for name, value in _TIMEOUTS.items() if f"{name}=".lower() not in uri.lower()
    }
    try:
        return pymongo.MongoClient(uri, **options)
    except (pymongo.errors.InvalidURI, ValueError):
        raise UsageError(_INVALID_URI) from None  # pymongo's message may quote the URI


def _expiry(collection: "Collection[Any]") -> int | None:
    index = collection.index_information().get("stored_at_1", {})
    seconds: int | None = index.get("expireAfterSeconds")
    return seconds


def _set_expiry(collection: "Collection[Any]", seconds: int) -> None:
    from pymongo.errors import OperationFailure

    current = _expiry(collection)
    if current is None:
        collection.create_index("stored_at", expireAfterSeconds=seconds)
    # The default may be nobody's choice, and must not make the server delete what others keep.
    elif current < seconds or (current > seconds and seconds != DEFAULT_EXPIRES.total_seconds()):
        index = {"keyPattern": {"stored_at": 1}, "expireAfterSeconds": seconds}
        # The readWrite role may not do this, and need not: every read checks the entry's age.
        with suppress(OperationFailure):
            collection.database.command("collMod", collection.name, index=index)


def _join(entries: "Collection[Any]", document: dict[str, Any]) -> bytes:
    """An entry's bytes. Whatever is missing is left out, for the checksum to notice."""
    chunks = (entries.chunks.find_one({"_id": each}) or {} for each in _chunk_ids(document))
    pieces = (each.get("data") for each in (document, *chunks))
    return b"".join(piece for piece in pieces if isinstance(piece, bytes))


def _delete_all(collection: "Collection[Any]") -> None:
    """In batches: one command for a large cache would outlast the client's time-out."""
    with collection.find({}, ["_id"]) as documents:
        while ids := [each["_id"] for each in islice(documents, 1000)]:
            collection.delete_many({"_id": {"$in": ids}})


def _delete_chunks(entries: "Collection[Any]", document: dict[str, Any] | None) -> None:
    if document and (ids := _chunk_ids(document)):
        entries.chunks.delete_many({"_id": {"$in": ids}})


def _chunk_ids(document: dict[str, Any]) -> list[str]:
    ids = document.get("chunks")
    return [str(each) for each in ids] if isinstance(ids, list) else []
