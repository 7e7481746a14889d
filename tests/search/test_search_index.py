import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from werkzeug import Response

from pagecrawl import open_crawl
from pagecrawl.derived import documents, update
from pagecrawl.pools import passes
from pagecrawl.search import segments, tables
from pagecrawl.store import snapshot
from pagecrawl.store.database import connect
from tests.commands import started, wait_until
from tests.search.conftest import DB, crawl, found, hits, links

FRUIT = {f"/{name}": f"fruit {name}" for name in ("apple", "pear", "plum", "fig", "lime")}

KILLED_AT_A_COMMIT = """
import os, sys
from pagecrawl import open_crawl
from pagecrawl.derived import workspace

def count(statement, commits=[]):
    if statement == "COMMIT":
        commits.append(statement)
        if len(commits) == int(sys.argv[2]):
            os._exit(9)

workspace.ROWS_A_TRANSACTION = 4
file = open_crawl(sys.argv[1])
file.snapshot.live.set_trace_callback(count)
file.search("fruit")
"""


def sql(statement):
    with closing(sqlite3.connect(DB, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def contents():
    """Every word that FTS5 holds, and all that a search can tell."""
    results = [hit._replace(score=round(hit.score, 6), parts=None) for hit in hits("fruit")]
    return sorted(results), sql("SELECT * FROM search_vocabulary")


def rebuilt():
    sql("DROP TABLE derived_state")
    return contents()


@pytest.fixture
def read(monkeypatch):
    """The URLs of the pages that updates read."""
    urls, parse = [], documents.parse_copies
    monkeypatch.setattr(passes, "SECONDS_BEFORE_POOL", 1000)
    monkeypatch.setattr(
        documents, "parse_copies", lambda job: urls.append(job[0][0].url) or parse(job)
    )
    return urls


@pytest.fixture
def hold(site):
    """Make a page wait for the event that is returned."""
    release = threading.Event()

    def hold_page(path, body):
        site.handle(path, lambda _: release.wait(60) and Response(body, content_type="text/html"))
        return release

    yield hold_page
    release.set()


def test_noindex_pages_are_left_out_and_equal_pages_shown_once(site, publish):
    site.serve("/header", "fruit header", headers={"X-Robots-Tag": "noindex"})
    site.serve("/notes.txt", "fruit in plain text", content_type="text/plain")
    bodies = {
        "/meta": '<meta name="robots" content="noindex">fruit' + links("/a", text="quince"),
        "/a?print": "<b>fruit</b> bowl",
        "/a": "fruit bowl",
    }
    publish(bodies, start=links("/header", "/notes.txt") + links("/a?print", text="paper"))
    assert sorted(found("fruit")) == ["/a", "/notes.txt"]
    assert found("quince paper", all_words=True) == ["/a"]


def test_a_new_run_is_followed_by_reading_only_what_changed(site, publish, read):
    publish(FRUIT)
    assert len(found("fruit")) == 5
    read.clear()
    site.remove("/pear")
    site.page("/plum", body="fruit damson" + links("/new") + links("/fig", text="purple"))
    site.page("/new", body="fruit new")
    for _ in range(3):  # the indexed run is dropped
        crawl(site)
    assert found("pear") == found("plum") == []
    assert found("damson") == ["/plum"]
    assert found("purple fig", all_words=True) == ["/fig"]
    assert sorted(read) == [site.url("/new"), site.url("/plum")]
    assert contents() == rebuilt()


def test_segments_are_merged_as_pages_come_and_go(site, publish, monkeypatch):
    monkeypatch.setattr(segments, "PAGES_A_SEGMENT", 4)
    bodies = {f"/{number}": f"fruit n{number} old" for number in range(9)}
    publish(bodies)
    for number in range(9):
        assert len(found("old")) == 9 - number
        site.page(f"/{number}", body=f"fruit n{number} new")
        crawl(site)
        assert sorted(found("new")) == list(bodies)[: number + 1]
    assert found("old") == []
    [(count, places)] = sql("SELECT count(*), total(length(priors)) FROM search_segments")
    assert count <= 5
    assert places <= 2 * 10
    assert contents() == rebuilt()


def test_an_index_from_another_stemmer_is_replaced(publish):
    publish(FRUIT)
    found("fig")
    sql("UPDATE search_state SET stemmer = '1.0'")
    sql("DELETE FROM search_postings")
    assert found("figs") == ["/fig"]


def test_a_current_index_is_not_written(publish):
    publish(FRUIT)
    found("fig")
    with open_crawl(DB) as file, closing(sqlite3.connect(DB)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert len(file.search("fig")) == 1
        assert file.snapshot.live.total_changes == 0


def test_a_run_that_has_grown_is_followed(site, publish):
    publish(FRUIT)
    crawl(site, "--max-pages", "3")
    with open_crawl(DB) as file:
        assert len(file.search("fruit")) == 2
        crawl(site, "--resume")
        assert len(file.search("fruit")) == 5
    assert contents() == rebuilt()


def test_an_unfinished_run_is_filled_up_from_the_one_before(site, publish, hold):
    publish(FRUIT)
    site.page("/", body=links("/pear"))
    site.redirect("/pear", "/apple")
    site.page("/apple", body="fruit cider" + links("/fig"))
    release = hold("/fig", "fruit dried")
    with started(site.url(), "--processes", "1", "--order", "bfs", "--db", DB) as process:
        wait_until(lambda: found("cider") and not found("pear"))
        assert sorted(found("fruit")) == ["/apple", "/fig", "/lime", "/plum"]
        assert found("dried") == []
        release.set()
        assert process.wait() == 0
    assert sorted(found("fruit")) == ["/apple", "/fig"]
    assert found("dried") == ["/fig"]


def test_a_large_running_crawl_is_ranked_again_when_it_stops(site, publish, hold, monkeypatch):
    monkeypatch.setattr(update, "LARGE_CRAWL", 2)
    publish(FRUIT)
    found("fruit")
    site.page("/", body=links("/new", text="novelty"))
    site.page("/new", body="fruit new" + links("/fig"))
    hold("/fig", "")
    with started(site.url(), "--processes", "1", "--order", "bfs", "--db", DB):
        assert wait_until(lambda: found("new")) == ["/new"]
        assert found("novelty fruit", all_words=True) == []
    assert found("novelty fruit", all_words=True) == ["/new"]


def test_searches_that_start_together_build_the_index_once(publish, read):
    publish(FRUIT)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(found, ["fig"] * 4))
    assert results == [["/fig"]] * 4
    assert len(read) == 6
    assert not [name for name in os.listdir() if "lock" in name]


def test_a_build_that_is_killed_again_and_again_comes_to_the_same_index(publish):
    publish(FRUIT)
    for commit in range(2, 30):
        with started(DB, commit, program=("-c", KILLED_AT_A_COMMIT)) as process:
            if process.wait() != 9:
                break
        assert sql("PRAGMA integrity_check") == [("ok",)]
    assert process.returncode == 0
    assert commit > 5
    assert contents() == rebuilt()
    assert len(found("fruit")) == 5


def test_the_pool_builds_the_same_index(publish, monkeypatch):
    publish(FRUIT)
    without_pool = contents()
    monkeypatch.setattr(passes, "SECONDS_BEFORE_POOL", -1)
    assert rebuilt() == without_pool


def test_an_index_of_another_version_is_replaced(publish):
    publish(FRUIT)
    before = contents()
    sql(f"UPDATE search_state SET version = {tables.VERSION + 1}")
    sql("ALTER TABLE search_texts RENAME TO search_other")
    assert contents() == before
    assert sql("SELECT name FROM sqlite_master WHERE name = 'search_other'") == []


@pytest.mark.parametrize("has_old_index", [False, True])
def test_a_write_protected_file_gets_a_temporary_index(
    site, publish, read, has_old_index, monkeypatch
):
    publish(FRUIT)
    if has_old_index:
        found("fig")
    site.page("/fig", body="dried")
    crawl(site)
    read.clear()
    # File modes do not bind root.
    monkeypatch.setattr(snapshot, "open_existing", lambda path: connect(path, "mode=ro"))
    with open_crawl(DB) as file:
        assert [hit.url for hit in file.search("dried")] == [site.url("/fig")]
        assert file.search("fig") == []
    assert len(read) == 6
