import os
import signal
import sqlite3
import threading
from contextlib import closing

import pytest
from werkzeug import Response

from pagecrawl import crawl, open_crawl
from tests.commands import fate_of, pagecrawl, started, summary_of, wait_until
from tests.sites import html

DB = "test.crawl"


def query(sql):
    with closing(sqlite3.connect(DB)) as db:
        return db.execute(sql).fetchall()


def interrupt(seed, pages, **options):
    with closing(crawl(seed, processes=0, db=DB, order="dfs", **options)) as pages_loaded:
        for _ in range(pages):
            next(pages_loaded)


@pytest.fixture
def seed(site):
    return site.page("/", *(site.page(f"/{number}", title=str(number)) for number in range(20)))


def test_the_same_command_resumes_and_says_so(site, seed):
    interrupt(seed, 5)
    assert pagecrawl("status", DB, "--json").json["state"] == "interrupted"
    output = pagecrawl(seed, "--sequential", "--db", DB, "--json")
    assert "5 pages done, 16 left" in output.err
    assert output.json["pages"] == len(site.requested()) == 21


def test_restart_drops_the_interrupted_run(site, seed):
    interrupt(seed, 5)
    summary_of(seed, "--restart")
    assert len(site.requested()) == 26
    assert query("SELECT state FROM runs") == [("finished",)]


@pytest.mark.parametrize("change", [("--scope", "prefix"), ("--exclude", "x"), ("localhost:1",)])
def test_another_crawl_is_not_mixed_into_an_unfinished_one(seed, change):
    interrupt(seed, 5)
    output = pagecrawl(seed, *change, "--db", DB)
    assert output.status == 2
    assert "--restart" in output.err
    assert query("SELECT state FROM runs") == [("interrupted",)]


def test_a_run_that_ended_is_followed_by_a_new_one_unless_resumed(site, seed):
    for _ in range(2):
        assert summary_of(seed, "--max-pages", 4)["state"] == "limit"
    assert summary_of(seed, "--resume", "--max-pages", 10)["pages"] == 10
    assert summary_of(seed, "--resume")["state"] == "finished"
    assert len(site.requested()) == 4 + 21


def test_resume_goes_past_the_limits_that_skipped_urls(site):
    for number in range(5):
        site.page(f"/{number}", f"/{number + 1}")
    assert summary_of(site.url("/0"), "--max-depth", 1)["skipped"] == {"max-depth": 1}
    summary = summary_of(site.url("/0"), "--resume", "--max-pages-per-host", 3)
    assert (summary["pages"], summary["skipped"]) == (3, {"max-pages-per-host": 1})
    assert summary_of(site.url("/0"), "--resume")["pages"] == 5
    assert len(site.requested()) == 6


def test_a_shorter_path_counts_for_pages_loaded_before_the_interruption(site):
    site.page("/", "/short", "/long1")
    site.page("/long1", "/long2")
    site.page("/long2", "/meet")
    site.page("/short", "/meet")
    site.page("/meet", "/beyond")
    site.page("/beyond")
    interrupt(site.url(), 4, max_depth=3)
    assert fate_of(site.url("/beyond"))["reason"] == "max-depth"
    assert summary_of(site.url(), "--max-depth", 3)["pages"] == 6
    path = [site.url(each) for each in ("/", "/short", "/meet", "/beyond")]
    assert (fate_of(path[-1])["path"], fate_of(path[-1])["depth"]) == (path, 3)


def test_old_runs_go_and_their_space_is_used_again(site):
    sizes = []
    for _ in range(6):
        summary_of(site.page("/", body=os.urandom(200_000).hex()))
        sizes.append(os.path.getsize(DB))
    assert query("SELECT id FROM runs") == [(5,), (6,)]
    assert query("SELECT count(*) FROM bodies") == [(2,)]
    assert sizes[5] < sizes[2] * 1.05


def test_an_outage_does_not_push_out_good_runs(site, seed):
    summary_of(seed)
    site.serve("/", status=404)
    for _ in range(3):
        assert pagecrawl(seed, "--sequential", "--db", DB).status == 6
    assert query("SELECT id FROM runs") == [(1,), (4,)]


def test_short_trials_do_not_push_out_the_whole_crawl(seed):
    summary_of(seed)
    for _ in range(3):
        summary_of(seed, "--max-pages", 1)
    assert query("SELECT id FROM runs") == [(1,), (3,), (4,)]


def test_resume_tries_again_what_may_have_passed(site, seed):
    site.serve("/1", status=502)
    site.serve("/2", status=404)
    assert summary_of(seed, "--retries", 0)["failed"] == 2
    site.page("/1")
    site.log.clear()
    assert summary_of(seed, "--resume")["failed"] == 1
    assert site.requested() == ["/1"]


def test_a_seed_that_did_not_load_is_still_a_failure_on_resume(site):
    command = site.redirect("/sitemap.xml", "/missing"), "--sequential", "--db", DB
    assert [pagecrawl(*command, *flag).status for flag in ((), ("--resume",))] == [6, 6]


def test_refresh_follows_the_links_of_an_unchanged_page(site):
    def conditional(request):
        headers = {"ETag": '"1"', "Last-Modified": "Sun, 06 Nov 1994 08:49:37 GMT"}
        return Response(html("/a"), 200, headers, "text/html").make_conditional(request)

    seed = site.handle("/", conditional)
    for text in ("one", "two", "three", "four"):
        site.page("/a", body=text)
        summary = summary_of(seed, "--refresh")
    assert (summary["pages"], summary["unchanged"]) == (2, 1)
    assert {"If-None-Match", "If-Modified-Since"} <= set(site.log[-2].headers)
    with open_crawl(DB) as file:
        assert [page.html for page in file.pages()] == [html("/a"), html(body="four")]


@pytest.mark.parametrize("mode", [("--sequential",), ("--processes", 2)])
@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_signal_during_a_stalled_request_loses_nothing(site, seed, mode, number, status):
    reached, release = threading.Event(), threading.Event()

    def stall(request):
        reached.set()
        release.wait(100)
        return Response(html(), content_type="text/html")

    site.handle("/7", stall)
    with started(seed, *mode, "--db", DB, "--timeout", 100) as process:
        assert reached.wait(60)
        wait_until(lambda: pagecrawl("status", DB, "--json").json["pages"])
        assert pagecrawl("status", DB, "--json").json["state"] == "running"
        assert "in use by another crawl" in pagecrawl(seed, "--db", DB, "--sequential").err
        os.killpg(process.pid, number)
        out, err = process.communicate(timeout=30)
    release.set()
    assert process.returncode == status
    assert "Traceback" not in err
    assert number == signal.SIGKILL or out.startswith("Interrupted")
    assert pagecrawl("status", DB, "--json").json["state"] == "interrupted"
    assert summary_of(seed)["pages"] == 21
    assert site.requested().count("/") == 1
