"""What is particular to a folder or to MongoDB, and opening either from a Config."""

import os
import pickle
import random
import subprocess
import sys
from datetime import timedelta

import pytest

from pagecrawl.cache import check_cache, is_shareable, open_cache
from pagecrawl.cache.disk import DiskCache
from pagecrawl.cache.mongo import MongoCache, public_uri
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError, UsageError
from tests.mongod import Mongod

URL = "http://site.test/"


def test_clear_and_prune_leave_other_files(disk):
    cache = disk.open(expires=0)
    cache[URL] = "page"
    (entry,) = disk.folder.glob("*/*")
    others = {disk.folder / entry.name, entry.with_name("notes.entry"), disk.folder / "00"}
    for path in others:
        path.write_text("mine")
    assert cache.prune() == 1
    cache[URL] = "page"
    cache.clear()
    assert {path for path in disk.folder.rglob("*") if path.is_file()} == others


def test_prune_removes_only_abandoned_drafts(disk):
    disk.open()[URL] = "page"
    (entry,) = disk.folder.glob("*/*")
    old, current = (entry.with_suffix(f".{digit * 16}.draft") for digit in "01")
    old.touch()
    current.touch()
    os.utime(old, (0, 0))
    disk.open().prune()
    assert set(entry.parent.iterdir()) == {entry, current}


def test_compression_can_be_turned_off(disk):
    disk.open(compress=False)[URL] = "word " * 99
    assert b"word " * 99 in disk.read(URL)
    assert disk.open()[URL] == "word " * 99


def test_a_relative_folder_stays_put(tmp_path, monkeypatch):
    cache = DiskCache("pages")
    cache[URL] = "page"
    monkeypatch.chdir(tmp_path / "pages")
    assert cache[URL] == "page"


def test_an_unusable_folder_is_one_error(tmp_path):
    (tmp_path / "file").touch()
    for name in ["file", "file/below"]:
        with pytest.raises(PagecrawlError, match=f"cannot use the cache folder .*{name}"):
            check_cache(Config(cache=name))


def test_only_an_online_crawl_creates_the_folder(disk):
    with pytest.raises(PagecrawlError, match="cannot use the cache folder"):
        check_cache(Config(cache=disk.name, offline=True))
    check_cache(Config(cache=disk.name))
    assert list(disk.folder.iterdir()) == []


def test_a_changed_expiry_reaches_an_existing_collection(mongo):
    mongo.open()[URL] = "page"
    assert mongo.expiry() == 30 * 86400
    assert mongo.open(expires=timedelta(hours=1))[URL] == "page"
    assert mongo.expiry() == 3600
    check_cache(Config(cache=mongo.name, cache_expires=7200))
    check_cache(Config(cache=mongo.name, offline=True))
    assert mongo.expiry() == 7200
    assert mongo.entries.chunks.index_information()["stored_at_1"]["expireAfterSeconds"] == 7200


def test_the_default_expiry_shortens_no_longer_one(mongo):
    mongo.open(expires=timedelta(days=365))[URL] = "page"
    check_cache(Config(cache=mongo.name))
    assert mongo.expiry() == 365 * 86400


def test_chunks_go_with_their_entry(mongo, monkeypatch):
    monkeypatch.setattr("pagecrawl.cache.mongo.CHUNK_SIZE", 1000)
    cache, value = mongo.open(), random.Random(0).randbytes(3500)
    for remove in [lambda: cache.update({URL: "small"}), lambda: cache.pop(URL), cache.clear]:
        cache[URL] = value
        assert mongo.entries.chunks.count_documents({}) == 3
        remove()
        assert mongo.entries.chunks.count_documents({}) == 0
    cache[URL] = value
    mongo.entries.chunks.delete_one({})
    assert URL not in cache
    assert (cache.prune(), mongo.entries.chunks.count_documents({})) == (1, 0)


def test_a_given_client_is_used_and_left_open(mongo):
    with MongoCache(mongo.client) as cache:
        cache[URL] = "page"
    assert mongo.entries.find_one()["url"] == URL
    assert not is_shareable(cache)
    with pytest.raises(TypeError, match="give it a URI"):
        pickle.dumps(cache)


def test_what_is_shareable(store, tmp_path):
    assert all(map(is_shareable, [None, tmp_path, store.name, store.open()]))
    assert not is_shareable({})


def test_an_unreachable_server_is_one_line_without_the_password(dead_port):
    pytest.importorskip("pymongo")
    with pytest.raises(PagecrawlError) as caught:
        check_cache(Config(cache=f"mongodb://ann:hunter2@127.0.0.1:{dead_port}/pages"))
    message = str(caught.value)
    assert message.startswith(f"cannot use the cache at mongodb://127.0.0.1:{dead_port}/pages: ")
    assert "hunter2" not in message
    assert len(message) < 200


def test_a_refused_login_does_not_show_the_password(mongo):
    with pytest.raises(PagecrawlError, match="Authentication failed") as caught:
        MongoCache(mongo.name.replace("//", "//ann:hunter2@"))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("uri", "public"),
    [
        ("mongodb://ann:hunter2@a.test:1,[::1]:2/db?x=hunter2", "mongodb://a.test:1,[::1]:2/db"),
        ("mongodb+srv://ann:hunter%402@a.test", "mongodb+srv://a.test"),
    ],
)
def test_the_printed_form_of_a_uri(uri, public):
    assert public_uri(uri) == public


@pytest.mark.parametrize(
    "rest", ["1/hunter@a.test", "a@hunter@a.test", "1?hunter@a.test", "hunter"]
)
def test_a_malformed_uri_is_not_quoted(rest):
    with pytest.raises(UsageError, match="percent-encode") as caught:
        public_uri(f"mongodb://ann:{rest}")
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize("cache", ["mongo://ann:hunter2@a.test", "mongodb:/a:hunter2@b", "", 5])
def test_what_is_no_cache_is_refused(cache):
    with pytest.raises(UsageError, match="must be a folder") as caught:
        open_cache(cache, 60)
    assert "hunter2" not in str(caught.value)


def test_a_missing_extra_is_named(monkeypatch, dead_port):
    monkeypatch.setitem(sys.modules, "pymongo", None)
    with pytest.raises(PagecrawlError, match="mongo extra: pip install pymongo"):
        MongoCache(f"mongodb://127.0.0.1:{dead_port}")


def test_importing_does_not_load_pymongo():
    code = "import sys, pagecrawl.cache.mongo; sys.exit('pymongo' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_user_who_may_only_read_and_write_can_choose_another_expiry(days_later):
    with Mongod("--auth") as server:
        import pymongo

        uri = server.uri()
        with pymongo.MongoClient(uri) as client:  # a new server lets its first admin be made
            client.admin.command("createUser", "boss", pwd="secret", roles=["userAdminAnyDatabase"])
        login = {"username": "boss", "password": "secret", "authSource": "admin"}
        with pymongo.MongoClient(uri, **login) as client:
            role = {"role": "readWrite", "db": client.get_default_database().name}
            client.admin.command("createUser", "ann", pwd="secret", roles=[role])
        uri = uri.replace("//", "//ann:secret@") + "?authSource=admin"
        with MongoCache(uri, "30d") as month, MongoCache(uri, "1d") as day:
            day[URL] = "page"
            days_later(2)
            assert (month.get(URL), day.get(URL)) == ("page", None)
            assert day.server_expires() == timedelta(days=30)
