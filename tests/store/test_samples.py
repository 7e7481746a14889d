"""Files that releases wrote. Every later version must pass these with the same archives."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from pagecrawl import open_crawl
from pagecrawl.store import schema
from tests.commands import pagecrawl
from tests.store.samples import FRUIT, SEED, archive_of, serve_sample

PAGES = sorted([SEED, *(SEED + name for name in FRUIT)])


@pytest.fixture(params=[1, 2])
def format(request):
    return request.param


@pytest.fixture
def crawl(site, format):
    with tarfile.open(archive_of(format)) as archive:
        archive.extraction_filter = lambda member, path: member  # 3.11.0 takes no `filter`
        archive.extractall()
    return serve_sample(site)


def sql(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def test_every_command_reads_a_finished_file_without_migrating_it(crawl, format):
    db = "finished.crawl"
    assert pagecrawl("status", db, "--json").json["complete"]
    assert pagecrawl("search", db, "ripe plum", "--json").json[0]["url"] == SEED + "plum"
    assert pagecrawl("top", db, "pagerank", "--json").json[0]["url"] == SEED
    assert pagecrawl("links", db, "--check", *crawl[1:4], "-o", "links.jsonl").status == 3
    with open("links.jsonl") as file:
        targets = [json.loads(line)["target"] for line in file]
    assert targets == [SEED + "a.png", SEED + "missing", SEED + "old"]
    assert pagecrawl("report", db, "-o", "report.html").status == 0
    with open_crawl(db) as file:
        assert [page.url for page in file.pages()] == PAGES
    assert sql(db, "PRAGMA user_version") == [(format,)]


def test_a_crawl_migrates_it_and_the_old_run_reads_as_before(crawl):
    db = "finished.crawl"
    before = sql(db, "SELECT * FROM visits")
    assert pagecrawl(*crawl, "--db", db, "--refresh").status == 0
    assert sql(db, "PRAGMA user_version") == [(schema.VERSION,)]
    assert sql(db, "SELECT * FROM visits WHERE run = 1") == before
    assert not any(pagecrawl("changes", db, "--json").json.values())


def test_an_update_takes_its_seeds_and_can_then_keep_to_a_budget(crawl):
    update = "update", "finished.crawl", *crawl[1:3], "--budget", 3, "--json"
    summaries = [pagecrawl(*update).json for _ in range(2)]
    assert [(each["pages"], each["carried"] > 0) for each in summaries] == [(5, False), (5, True)]


@pytest.mark.parametrize("format", [1])
def test_a_migration_that_fails_leaves_the_file_as_it_was(crawl):
    db = "finished.crawl"
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("CREATE TABLE notes (mine)")  # the last table to be added
    tables = sql(db, "SELECT name FROM sqlite_master")
    output = pagecrawl(*crawl, "--db", db)
    assert (output.status, "notes" in output.err) == (1, True)
    assert sql(db, "SELECT name FROM sqlite_master") == tables
    assert sql(db, "PRAGMA user_version") == [(1,)]


@pytest.mark.parametrize("db", ["interrupted.crawl", "killed.crawl"])
def test_an_unfinished_crawl_resumes(site, crawl, db):
    before = pagecrawl("status", db, "--json").json
    assert before["state"] == "interrupted"
    assert 0 < before["pages"] < len(PAGES)
    assert pagecrawl(*crawl, "--db", db, "--json").json["pages"] == len(PAGES)
    assert SEED not in site.requested()
    assert sql(db, "SELECT id, state FROM runs") == [(1, "finished")]


def test_a_disk_cache_serves_a_whole_crawl(site, crawl):
    options = "--cache", "cache", "--offline", "--no-store", "--json"
    assert pagecrawl(*crawl, *options).json["cached"] == len(PAGES)
    assert site.log == []


def test_a_search_index_is_not_taken_for_damage(crawl):
    """SQLite 3.44 cannot check an FTS5 table in a file that is opened read-only for its log."""
    with closing(sqlite3.connect("finished.crawl")) as db:
        with db:
            db.execute("UPDATE runs SET seconds = 2")
        assert pagecrawl(*crawl, "--db", "finished.crawl", "--resume").status == 0
