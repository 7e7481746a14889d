"""Readers keep their run, and outages cannot push out or hide the last whole one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pagecrawl import crawl, open_crawl
from pagecrawl.model.config import Config
from pagecrawl.store import reader
from pagecrawl.store.writer import CrawlWriter
from tests.commands import pagecrawl

DB = "test.crawl"
PATHS = [f"/{number}" for number in range(12)]
READERS = [
    ("search", DB, "edition"),
    ("top", DB, "words"),
    ("links", DB, "-o", "links.csv"),
    ("report", DB, "-o", "report.html"),
    ("export", DB, "-o", "pages.jsonl"),
]


def publish(site, edition="first"):
    site.page("/", *PATHS)
    for path in PATHS:
        site.page(path, body=f"<p>The {edition} edition of {path}</p>")


def refresh(site, *options):
    return pagecrawl(site.url(), "--db", DB, "--sequential", "--retries", 0, "--refresh", *options)


def fail(site, paths, status=502):
    for path in paths:
        site.serve(path, status=status)


def runs():
    return [run["run"] for run in pagecrawl("status", DB, "--runs", "--json").json]


def test_a_reader_keeps_its_run_while_refreshes_drop_it(site, monkeypatch):
    monkeypatch.setattr(reader, "ROWS_AT_ONCE", 2)
    publish(site)
    refresh(site)
    with open_crawl(DB) as file:
        pages = file.pages()
        next(pages)
        for edition in ("second", "third"):
            publish(site, edition)
            refresh(site)
            assert len(pagecrawl("search", DB, edition, "--json", "--limit", 50).json) == 12
        assert runs() == [2, 3]
        assert ["first" in page.text for page in pages] == [True] * 12
        assert (len(file.search("first", limit=50)), file.search("third")) == (12, [])
    assert pagecrawl("search", DB, "first", "--json").json == []


def test_a_program_can_watch_a_crawl_but_a_loop_is_not_disturbed(site):
    publish(site)
    refresh(site, "--max-pages", 3)
    with open_crawl(DB) as file:
        pages = file.pages()
        next(pages)
        refresh(site, "--resume")
        assert file.summary()["pages"] == 3
        assert len(list(pages)) == 2
        assert file.summary()["pages"] == 13


@pytest.mark.parametrize("failing", [PATHS, PATHS[:1], ["/"]])
def test_the_last_whole_run_outlives_outages_and_is_compared_with(site, failing):
    publish(site)
    refresh(site)
    fail(site, failing)
    for _ in range(3):
        refresh(site)
    assert runs()[0] == 1
    publish(site)
    site.page(PATHS[0], body="<p>Edited meanwhile</p>")
    refresh(site)
    output = pagecrawl("changes", DB, "--json")
    assert (output.json["changed"], output.json["added"]) == ([site.url(PATHS[0])], [])
    assert "From run 1 to run 5" in output.err
    refresh(site)
    assert runs() == [5, 6]


def test_a_run_that_alone_holds_a_failing_page_is_kept_though_it_had_a_fault_itself(site):
    publish(site)
    fail(site, PATHS[-1:])
    refresh(site)
    publish(site)
    fail(site, PATHS[:1])
    for _ in range(3):
        refresh(site)
    assert runs() == [1, 3, 4]


def test_a_page_that_always_fails_neither_pins_an_old_run_nor_voids_the_rule(site):
    publish(site)
    fail(site, PATHS[:1], 500)
    for _ in range(3):
        refresh(site)
    assert runs() == [2, 3]
    fail(site, PATHS[1:])
    for _ in range(3):
        refresh(site)
    assert runs() == [3, 5, 6]


def test_a_maintenance_page_does_not_push_out_the_site(site):
    publish(site)
    refresh(site)
    site.page("/", body="Back soon")
    for _ in range(3):
        pagecrawl(site.url(), "--db", DB, "--sequential")
    assert runs() == [1, 3, 4]


@pytest.mark.parametrize("command", READERS, ids=lambda command: command[0])
def test_readers_say_which_run_they_read_and_what_it_lacks(site, command):
    publish(site)
    refresh(site)
    assert "Run " not in pagecrawl(*command).err
    fail(site, ["/", *PATHS])
    refresh(site)
    output = pagecrawl(*command)
    assert output.status == 0
    assert "Run 2 loaded no pages, so this reads run 1" in output.err
    publish(site)
    fail(site, PATHS[:5])
    refresh(site)
    [line] = [line for line in pagecrawl(*command).err.splitlines() if "partial" in line]
    assert "Run 3 is partial, with 8 pages" in line
    assert "--run 1" in line
    assert "Run " not in pagecrawl(*command, "--run", 1).err
    missing = pagecrawl(*command, "--run", 9)
    assert (missing.status, "has no run 9; it holds 1, 3" in missing.err) == (1, True)


def test_a_run_is_chosen_by_its_number(site):
    for edition in ("first", "second", "third"):
        publish(site, edition)
        refresh(site, "--keep-runs", 3)
    assert pagecrawl("search", DB, "first", "--run", 1, "--json").json
    assert not pagecrawl("search", DB, "first", "--json").json
    assert "From run 1 to run 2" in pagecrawl("changes", DB, "--run", 2).err
    assert pagecrawl("status", DB, "--run", 2).out.startswith("Run 2 of")
    assert len(pagecrawl("status", DB, "--runs").out.splitlines()) == 4
    with open_crawl(DB, run=2) as file:
        assert "second" in file.page(site.url("/1")).text


def test_a_running_and_an_interrupted_run_are_named_as_such(site):
    publish(site)
    with closing(crawl(site.url(), processes=0, db=DB)) as pages:
        next(pages)
        assert (
            "still running. The file holds no whole run."
            in pagecrawl("links", DB, "-o", "links.csv").err
        )
    assert "it was interrupted" in pagecrawl("links", DB, "-o", "links.csv").err


def test_a_run_of_empty_shells_says_so_everywhere(site):
    publish(site)
    refresh(site)
    writer = CrawlWriter(DB, [site.url()], Config(db=DB, resume=True))
    writer.warn([{"code": "needs-javascript", "message": "Its <pages> need scripts."}])
    writer.close(1, "finished")
    assert (
        "mostly empty. Its <pages> need scripts." in pagecrawl("links", DB, "-o", "links.csv").err
    )
    pagecrawl("report", DB, "-o", "report.html")
    assert Path("report.html").read_text().count("Its &lt;pages&gt; need scripts.") == 1
    assert json.loads(pagecrawl("status", DB, "--json").out)["warnings"]


def test_a_copy_without_a_log_can_be_searched(site):
    publish(site)
    refresh(site)
    with closing(sqlite3.connect(DB)) as db:
        db.execute("VACUUM INTO 'copy.crawl'")
    assert pagecrawl("search", "copy.crawl", "edition", "--json").json
