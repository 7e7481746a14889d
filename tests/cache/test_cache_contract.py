"""What DiskCache and MongoCache both promise."""

import multiprocessing
import pickle
import random
from datetime import timedelta

import pytest

from pagecrawl.model import bodies

URL = "http://site.test/"
OTHER = "http://site.test/other"

# Never change this: every release must read it.
VERSION_1_ENTRY = (
    b"pagecrawl-cache 1\n41612f79\n"
    b'{"key":"http://site.test/","stored_at":1790000000.0,"parts":[["zstd",82],["raw",2]]}\n'
    b'(\xb5/\xfd \xecM\x02\x00\x14\x04{"dict":{"htm'
    b'l":"<p>\xc3\xa9</p>","raw":[{"'
    b'bytes":0},null],"code":2'
    b"00}}\x01\x00\xa2H\x951\x00\xff"
)
VERSION_1_VALUE = {"html": "<p>é</p>" * 20, "raw": [b"\x00\xff", None], "code": 200}


def test_acts_like_a_dict(store):
    cache = store.open()
    assert (len(cache), bool(cache), URL in cache, cache.get(URL, 7)) == (0, False, False, 7)
    cache[URL] = "old"
    cache[URL] = "new"
    cache[OTHER] = "other"
    assert (len(cache), bool(cache), URL in cache) == (2, True, True)
    assert dict(store.open()) == {URL: "new", OTHER: "other"}
    del cache[URL]
    with pytest.raises(KeyError):
        cache[URL]
    with pytest.raises(KeyError):
        del cache[URL]
    cache.clear()
    assert cache.info() == (0, 0, 0, 0, 0)
    cache[URL] = "again"
    assert cache[URL] == "again"


def test_values_come_back_as_they_went_in(store):
    cache = store.open()
    marks = [{"bytes": 0}, {"dict": {"$set": b"", "a.b": 1}}]
    for value in [
        "",
        "é\n\0\ud800",
        b"\xff" * 999,
        None,
        True,
        2**80,
        1.5,
        marks,
        bodies.pack(b"x"),
    ]:
        cache[URL] = value
        assert cache[URL] == value
        assert type(cache[URL]) is type(value)
    for refused in [object(), {1: "one"}, [{"a"}]]:
        with pytest.raises(TypeError):
            cache[OTHER] = refused
    assert list(cache) == [URL]


def test_similar_urls_are_distinct_entries(store, tmp_path):
    long = "x" * 50_000
    paths = ["?a+b", "?a*b", long + "1", long + "2", "docs", "docs/logo.png", "A", "a"]
    urls = [URL + path for path in (*paths, "../../../out", "\0\n\udc80")] + ["../out", ""]
    cache = store.open()
    for url in urls:
        cache[url] = url
    assert dict(cache) == {url: url for url in urls}
    assert {path.name for path in tmp_path.iterdir()} <= {"cache"}


def test_expiry_is_the_readers(store, days_later):
    cache = store.open()
    cache[URL] = "page"
    days_later(29)
    assert URL in cache
    days_later(31)
    assert (URL in cache, len(cache), cache.info().expired) == (False, 0, 1)
    patient = store.open(expires=timedelta.max)
    assert (patient.prune(), patient[URL]) == (0, "page")
    assert cache.prune() == 1
    assert URL not in patient


def test_damage_is_a_miss_and_is_pruned(store):
    cache = store.open()
    cache[OTHER] = "other"
    cache[URL] = "page"
    whole = store.read(URL)
    flipped = whole.replace(b'"page"', b'"pace"')
    for damaged in [b"", whole[:-1], flipped, pickle.dumps("page"), store.read(OTHER)]:
        store.write(URL, damaged)
        assert URL not in cache
        assert cache.info().damaged == 1
        assert cache.prune() == 1
        assert cache.info()[:4] == (1, 0, 0, 0)


def test_reads_version_1(store):
    store.write(URL, VERSION_1_ENTRY)
    assert store.open(expires=timedelta.max)[URL] == VERSION_1_VALUE


def test_a_newer_version_is_a_miss_and_is_kept(store):
    store.write(URL, b"pagecrawl-cache 2\nwho knows")
    cache = store.open()
    assert URL not in cache
    assert cache.prune() == 0
    assert cache.info()[:4] == (0, 0, 0, 1)


def test_compresses_what_is_not_yet_packed(store):
    cache = store.open()
    cache[URL] = {"text": "word " * 9999, "body": b"word " * 9999}
    assert cache.info().bytes < 500
    packed = bodies.pack(bytes(50_000_000))  # this would shrink again
    cache[URL] = packed
    assert store.read(URL).endswith(packed)


def test_holds_a_value_over_16_mb(store):
    value = random.Random(0).randbytes(17 * 2**20)
    cache = store.open()
    cache[URL] = value
    assert cache[URL] == value


def overwrite_and_read(cache, letter):
    with cache:
        for _ in range(40):
            cache[URL] = letter * 100_000
            value = cache[URL]
            assert value == value[0] * 100_000


def test_many_processes_share_it(store):
    cache = store.open()
    context = multiprocessing.get_context("spawn")
    writers = [context.Process(target=overwrite_and_read, args=(cache, each)) for each in "abc"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0, 0, 0]
    assert cache.info()[:4] == (1, 0, 0, 0)
