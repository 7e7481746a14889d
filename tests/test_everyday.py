"""The everyday commands, as real processes that write to pipes. CI also runs these on Windows."""

import csv
import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from werkzeug import Response

from tests.commands import started, wait_until
from tests.sites import html

WORDS = "Прилив в полдень 潮汐 café"
PATIENCE = 300  # seconds; under Wine, one process may need 15 to start
FILE = "säit #1 100%.crawl"
VUE = """<a @click="e => track(e)" href="潮?a=1&copy=2" @mouseover="tip='<b>New</b>'">Tides</a>"""


def run(*argv, status=0):
    done = subprocess.run([sys.executable, "-m", "pagecrawl", *argv], capture_output=True)
    assert done.returncode == status, done.stderr
    return done.stdout.decode()


def crawl(*arguments):
    return json.loads(run("--db", FILE, "--processes", "2", "--json", *arguments))


@pytest.fixture
def tides(site):
    head = "<meta charset=utf-8><link rel=stylesheet href=/a.css>"
    site.serve("/a.css", "p {color: red}", content_type="text/css")
    site.page("/%E6%BD%AE?a=1&copy=2", title="Tides", body=f"{head}<h1>Tides</h1><p>{WORDS}</p>")
    site.page("/con", title="A name that Windows reserves")
    site.page("/", "/con", title="Home", body=f"{head}{VUE}<a href=/gone>{WORDS}</a>")
    return site


def test_a_crawl_and_all_that_is_asked_of_it(tides):
    summary = crawl(tides.url(), "--assets")
    assert (summary["pages"], summary["files"], summary["failed"]) == (3, 1, 1)
    assert WORDS in run("search", FILE, "прилив").replace("**", "")
    assert WORDS in run("links", FILE, status=3)
    assert "broken-link" in run("audit", FILE, status=3)

    rows = map(json.loads, run("export", FILE, "--format", "jsonl").splitlines())
    assert f"Tides\n{WORDS}" in [row["text"] for row in rows]
    assert WORDS in [row[-1] for row in csv.reader(run("extract", FILE, "p=p").splitlines())]
    run("export", FILE, "--format", "markdown", "-o", "text")
    assert len(list(Path("text").iterdir())) == 3
    for _ in range(2):  # the second time onto what is there
        run("export", FILE, "--format", "mirror", "-o", "copy")
        run("export", FILE, "-o", "site.warc.gz")
    assert json.loads(run("import", "site.warc.gz", "--db", "a.crawl", "--json"))["pages"] == 3
    copy = crawl(str(Path("copy").absolute()), "--db", "copy.crawl")
    assert (copy["pages"], copy["failed"]) == (4, 0)


def test_a_cache_and_changes(tides):
    crawl(tides.url(), "--cache", "cache")
    tides.log.clear()
    assert (crawl(tides.url(), "--cache", "cache", "--offline")["cached"], tides.log) == (3, [])
    tides.page("/con", title="News", body=f"<meta charset=utf-8>{WORDS}")
    crawl(tides.url(), "--refresh")
    assert f"+{WORDS}" in run("changes", FILE, "--diff")


def test_a_killed_crawl_resumes(site):
    is_killed = threading.Event()
    site.handle("/slow", lambda request: is_killed.wait(PATIENCE) and Response(html()))
    site.page("/", "/slow", site.page("/quick"))
    with started(site.url(), "--db", FILE, "--processes", 2, "--timeout", PATIENCE) as process:
        wait_until(lambda: "/slow" in site.requested(), PATIENCE)
        wait_until(lambda: json.loads(run("status", FILE, "--json"))["pages"] == 2, PATIENCE)
        process.kill()
        process.communicate(timeout=PATIENCE)  # the pipes close once the workers have gone too
    is_killed.set()
    run("links", FILE, status=8)
    assert (crawl(site.url())["pages"], site.requested().count("/quick")) == (3, 1)


def test_more_hosts_than_processes_are_loaded_at_once(make_site):
    all_asked = threading.Barrier(3, timeout=PATIENCE)
    sites = [make_site() for _ in range(3)]
    seeds = [each.handle("/", lambda _: Response(str(all_asked.wait()))) for each in sites]
    assert crawl(*seeds, "--processes", "1", "--timeout", str(PATIENCE))["pages"] == 3


def test_a_folder_is_judged_as_its_host_will_serve_it():
    Path("public/été").mkdir(parents=True)
    Path("public/index.html").write_text(html("A.html", "a.html.", "a.html", title="Home"))
    for name in ("a.html", "été/index.html"):
        Path("public", name).write_text(html(title="Page"))
    summary = crawl("./public")
    assert (summary["pages"], summary["failed"]) == (3, 2)
    assert "no link leads to it" in run("audit", FILE, status=3)


def test_a_reader_that_leaves_early_is_no_error(site):
    crawl(site.page("/", body="<p>Many words.</p>" * 50_000))
    with started("export", FILE, "--format", "jsonl") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)
