"""What format 2 holds beyond pages, and the locks and paths of a file."""

import os
import sqlite3
import threading
import tracemalloc
from hashlib import sha256
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from pagecrawl import CrawlFileError, open_crawl
from pagecrawl.model import spool
from pagecrawl.model.bodies import pack, unpack
from pagecrawl.model.config import Config
from pagecrawl.model.records import Rendering, Response, Visit
from pagecrawl.store.database import file_uri
from pagecrawl.store.lock import builder_lock, crawl_lock, is_locked
from pagecrawl.store.writer import CrawlWriter
from tests.commands import pagecrawl, summary_of

DB = "test.crawl"
SEED = "http://site.test/"


def writer(**options):
    return CrawlWriter(DB, [SEED], Config(**options))


def answer(body, rendered=None):
    rendering = rendered and Rendering(pack(rendered), sha256(rendered).digest(), 8, settled=False)
    facts = pack(body), sha256(body).digest(), len(body)
    return Response(200, (), "text/html", "utf-8", *facts, rendering=rendering)


def test_a_rendered_body_is_kept_beside_the_raw_one_until_its_run_goes():
    for number in range(3):
        file = writer(keep_runs=1)
        file.record(Visit(SEED, "page", response=answer(b"shell", b"render %d" % number)))
        file.close(1, "finished")
    with open_crawl(DB) as file:
        response = file.page(SEED).response
        assert unpack(response.packed) == b"shell"
        assert unpack(response.rendering.packed) == b"render 2"
        assert (response.rendering.settled, file.summary()["rendered"]) == (False, 1)
        assert list(file.rows("SELECT count(*) FROM bodies")) == [(2,)]


def test_a_large_file_passes_in_bounded_memory_and_goes_with_its_run():
    def pieces():
        return (bytes([number]) * 1_000_003 for number in range(100))

    expected, read = sha256(), sha256()
    for piece in pieces():
        expected.update(piece)
    visit = Visit(SEED, "file", kind="file", response=Response(200, sha256=expected.digest()))
    tracemalloc.start()
    try:
        file = writer()
        path = spool.write(".", pieces())
        file.record(visit._replace(response=visit.response._replace(spool=path)))
        file.close(1, "finished")
        with open_crawl(DB) as file:
            for piece in file.body_pieces(file.visit(SEED)):
                read.update(piece)
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20
    finally:
        tracemalloc.stop()
    assert read.digest() == expected.digest()
    file = writer(keep_runs=1)
    assert file.past.response(SEED).sha256 == expected.digest()
    file.record(visit._replace(response=answer(b"small")))
    file.close(1, "finished")
    with open_crawl(DB) as file:
        assert [each.body for each in file.files()] == [b"small"]
        assert list(file.rows("SELECT * FROM body_parts")) == []


def test_notes_warnings_and_imports_belong_to_their_run():
    file = writer()
    file.note("family", b"1")
    file.warn([{"code": "a", "message": "A"}])
    file.commit(1)
    file.note("family", b"2")
    file.warn([{"code": "b", "message": "B"}])
    file.close(1, "interrupted")
    file = writer()
    assert list(file.notes("fam")) == [("family", b"2")]
    file.mark_imported("old.warc")
    file.close(1, "finished")
    with open_crawl(DB) as file:
        assert file.summary()["warnings"] == [{"code": "b", "message": "B"}]
        assert file.imported_from() == ["old.warc"]
    file = writer()
    assert list(file.notes("fam")) == []
    file.close(1, "finished")


@pytest.mark.parametrize("lock", [crawl_lock, builder_lock])
def test_a_lock_has_one_holder_however_it_changes_hands(lock):
    holders, seen = [], []

    def contend():
        for _ in range(40):
            try:
                with lock(DB):
                    holders.append(1)
                    os.listdir()  # lets another thread run
                    seen.append(len(holders))
                    holders.pop()
            except CrawlFileError:
                pass

    threads = [threading.Thread(target=contend) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(seen) == {1}
    assert not is_locked(DB)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b.crawl"), "file:////server/share/a%20b.crawl"),
        (PureWindowsPath(r"C:\x\a.crawl"), "file:///C:/x/a.crawl"),
        (PurePosixPath("/x/a?#%.crawl"), "file:///x/a%3F%23%25.crawl"),
    ],
)
def test_a_uri_for_sqlite_never_has_a_host(path, uri):
    assert file_uri(path) == uri


def test_too_old_an_sqlite_is_named(site, monkeypatch):
    summary_of(site.page("/"))
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    output = pagecrawl("status", DB)
    assert (output.status, "need SQLite 3.34" in output.err) == (1, True)
