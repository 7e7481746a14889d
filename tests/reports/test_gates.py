"""`links` and `audit` pass only a site that they have seen."""

import shutil
from pathlib import Path

import pytest
import werkzeug

from pagecrawl.model.config import Config
from pagecrawl.model.records import Response, Visit
from pagecrawl.store.writer import CrawlWriter
from tests.commands import pagecrawl, summary_of
from tests.fetch.test_folder import build
from tests.reports.test_audit import audited, links_to, page


def statuses(*options):
    return {
        pagecrawl(command, "test.crawl", "-o", "out", "--sequential", *options).status
        for command in ("links", "audit")
    }


def rewrite(site, *visits, state="finished"):
    """Let URLs of the last run have ended otherwise."""
    writer = CrawlWriter("test.crawl", [site.url()], Config(db="test.crawl", resume=True))
    for visit in visits:
        writer.record(visit)
    writer.close(0, state)


@pytest.fixture
def sound(site):
    for path in ("/", "/a", "/b", "/c"):
        site.serve(path, page(path, body=links_to("/a", "/b", "/c")))
    summary_of(site.url())
    assert statuses() == {0}
    return site


def failed(site, path, reason, status=None):
    response = status and Response(status)
    return Visit(site.url(path), "failed", 1, site.url(), reason=reason, response=response)


def test_an_interrupted_run_is_no_pass(sound):
    rewrite(sound, Visit(sound.url("/a"), "pending", 1, sound.url()), state="interrupted")
    assert statuses() == statuses("--check") == {8}
    pagecrawl("links", "test.crawl", "-o", "links.xml")
    assert "<failure" in Path("links.xml").read_text()
    assert pagecrawl("audit", "test.crawl", "--skip", "incomplete-crawl").status == 0
    rewrite(sound, failed(sound, "/b", "http", 404), state="interrupted")
    assert statuses() == {3}


@pytest.mark.parametrize(
    ("reason", "status"),
    [("wall", 200), ("connect", None), ("timeout", None), ("http", 503), ("http", 429)],
)
def test_a_wall_or_an_outage_is_no_pass_and_no_fault(sound, reason, status):
    rewrite(sound, *(failed(sound, path, reason, status) for path in ("/a", "/b")))
    assert statuses() == statuses("--check") == {8}
    assert sound.url("/a") in pagecrawl("links", "test.crawl").err
    assert pagecrawl("links", "test.crawl", "--exclude", "/[ab]$").status == 0
    rewrite(sound, failed(sound, "/c", "http", 404))
    assert statuses() == {3}


@pytest.mark.parametrize(("reason", "status"), [("soft-404", 200), ("http", 503)])
def test_a_url_that_fails_alone_is_broken(sound, reason, status):
    rewrite(sound, failed(sound, "/a", reason, status))
    assert statuses() == {3}


def test_a_check_of_a_site_that_has_gone_away_is_no_pass(site):
    summary_of(site.serve("/", page("Home", body="<img src=a.png alt=''>")))
    site.stop()
    assert statuses("--check", "--retries", 0) == {8}


def test_each_command_says_what_was_cut_as_a_trap(sound):
    cut = (Visit(sound.url(path), "skipped", 1, reason="trap") for path in ("/a", "/b"))
    rewrite(sound, *cut)
    for command in (["links"], ["audit"], ["export", "-o", "a.jsonl"], ["extract", "t=title"]):
        output = pagecrawl(command[0], "test.crawl", *command[1:])
        assert (output.status, "left out 2 URLs as a trap" in output.err) == (0, True)


@pytest.mark.parametrize("base_url", [[], ["--base-url", "https://site.test/docs/"]])
@pytest.mark.parametrize("lost", ["a.png", "a.js", "a.css", "b.css", "font.woff2", "menu.js"])
def test_what_the_pages_of_a_folder_load_is_checked(base_url, lost):
    needs = "<img src=a.png alt=''><script type=module src=a.js></script>"
    build(
        {
            "index.html": page("Home"),
            "old.html": page("Old", "<link rel=stylesheet href=a.css>", needs),
        }
    )
    build({"a.css": "@import 'b.css';", "b.css": "@font-face {src: url(font.woff2)}"})
    build({"a.js": "import './menu.js'", "menu.js": "", "a.png": "", "font.woff2": ""})
    summary_of("./site", *base_url)
    assert statuses() == {0}
    Path("site", lost).unlink()
    assert statuses() == {3}


def test_a_folder_that_is_gone_is_no_pass():
    build({"index.html": page("Home", body="<img src=a.png alt=''>")})
    summary_of("./site")
    shutil.rmtree("site")
    assert statuses() == {8}


def test_an_unlinked_page_of_a_folder_is_an_orphan_and_nothing_worse():
    moved = "<link rel=canonical href=/><meta http-equiv=refresh content='0; url=/'>"
    build({"index.html": page("Home", body=links_to("a")), "a.html": page("A")})
    build({"old.html": "<p>No title", "404.html": page("Home"), "moved/index.html": moved})
    summary_of("./site")
    output, rows = audited()
    found = [(row["rule"], row["url"]) for row in rows]
    assert (output.status, found) == (0, [("orphan-page", "http://localhost/old.html")])


def test_a_crawl_that_met_soft_404s_fails_the_gates(site):
    site.fallback = lambda request: werkzeug.Response("<h1>Sorry</h1>", content_type="text/html")
    summary_of(site.serve("/", page("Home", body=links_to(*(f"/old/{n}" for n in range(30))))))
    assert statuses() == {3}
    assert "30 broken" in pagecrawl("links", "test.crawl").err
