import hashlib
import socket
import time
from types import SimpleNamespace

import pytest

from pagecrawl.cache.disk import DiskCache
from pagecrawl.cache.mongo import MongoCache
from tests.mongod import Mongod


class DiskStore:
    """Opens caches on one store, and reaches past them to an entry's bytes."""

    def __init__(self, folder):
        self.folder = folder
        self.name = str(folder)

    def open(self, **options):
        return DiskCache(self.folder, **options)

    def read(self, url):
        return self._path(url).read_bytes()

    def write(self, url, data):
        self._path(url).parent.mkdir(parents=True, exist_ok=True)
        self._path(url).write_bytes(data)

    def _path(self, url):
        return self.folder / sha256(url)[:2] / f"{sha256(url)}.entry"


class MongoStore:
    def __init__(self, uri, client):
        self.name = uri
        self.client = client
        self.entries = client.get_default_database().pagecrawl_cache
        self.opened = []

    def open(self, **options):
        self.opened.append(MongoCache(self.name, **options))
        return self.opened[-1]

    def read(self, url):
        return self.entries.find_one({"_id": sha256(url)})["data"]

    def write(self, url, data):
        self.entries.update_one({"_id": sha256(url)}, {"$set": {"data": data}}, upsert=True)

    def expiry(self):
        return self.entries.index_information()["stored_at_1"]["expireAfterSeconds"]


def sha256(url):
    return hashlib.sha256(url.encode()).hexdigest()


@pytest.fixture(scope="session")
def mongod():
    with Mongod() as server:
        yield server


@pytest.fixture
def disk(tmp_path):
    return DiskStore(tmp_path / "cache")


@pytest.fixture
def mongo(mongod):
    import pymongo

    uri = mongod.uri()
    with pymongo.MongoClient(uri) as client:
        store = MongoStore(uri, client)
        yield store
        for cache in store.opened:
            cache.close()


@pytest.fixture(params=["disk", "mongo"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def dead_port():
    """A port that is ours, and refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def days_later(monkeypatch):
    def move(days):
        clock = SimpleNamespace(time=lambda: time.time() + days * 86400)
        monkeypatch.setattr("pagecrawl.cache.base.time", clock)

    return move
