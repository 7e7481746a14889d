"""However a program lets go of a crawl, it ends, leaves no process, and loses no page."""

import gc
import multiprocessing
import subprocess
import sys

import pytest
from werkzeug import Response

from pagecrawl import Crawler, Downloader, PagecrawlError, crawl, load_page, open_crawl
from tests.commands import pagecrawl
from tests.sites import html


@pytest.fixture
def seed(site):
    return site.page("/", *(site.page(f"/{number}") for number in range(5)))


@pytest.mark.parametrize(
    "code",
    [
        "pages = crawl(URL, db='a.crawl', processes=N); next(pages)",
        "crawler = Crawler(N, db='a.crawl'); crawler.set_url(URL); crawler.get_page(30)",
    ],
)
@pytest.mark.parametrize("processes", [0, 2])
def test_a_script_that_ends_in_mid_crawl_exits_and_can_resume(seed, code, processes):
    script = f"from pagecrawl import *; URL = {seed!r}; N = {processes}; {code}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    list(crawl(seed, db="a.crawl", processes=0))
    with open_crawl("a.crawl") as file:
        assert (file.summary()["pages"], len(file.runs())) == (6, 1)


@pytest.mark.parametrize("failing", [1, 6])
def test_the_page_at_which_the_callers_loop_raised_comes_again(seed, failing):
    seen = []
    with pytest.raises(ZeroDivisionError):
        for page in crawl(seed, db="a.crawl", processes=0):
            seen.append(page.url)
            1 / (failing - len(seen))
    again = [page.url for page in crawl(seed, db="a.crawl", processes=0)]
    assert (seen[-1] in again, len(seen + again)) == (True, 7)


def test_dropped_crawlers_leave_no_process(seed):
    before = set(multiprocessing.active_children())
    gc.disable()
    try:
        for _ in range(3):
            crawler = Crawler(processes=2)
            crawler.set_url(seed)
        del crawler
        assert set(multiprocessing.active_children()) <= before
    finally:
        gc.enable()


@pytest.mark.parametrize("welcomes", [True, False])
def test_one_document_behind_a_cookie_gate_that_leads_elsewhere(site, welcomes):
    page, to_gate = Response(html(title="A"), mimetype="text/html"), {"Location": "/gate"}
    site.handle(
        "/a", lambda request: page if welcomes and request.cookies else Response("", 302, to_gate)
    )
    site.serve("/gate", status=302, headers={"Location": site.page("/home"), "Set-Cookie": "k=v"})
    url, _, err = load_page(site.url("/a"))
    assert (url, err) == (site.url("/a" if welcomes else "/home"), None)
    assert ("<title>A" in Downloader()(site.url("/a"))) == welcomes


def test_strict_fails_an_incomplete_crawl_alone(site, seed):
    assert len(list(crawl(seed, processes=0, strict=True))) == 6
    assert pagecrawl(seed, "--sequential", "--strict").status == 0
    site.serve("/3", status=502)
    with pytest.raises(PagecrawlError, match="--resume"):
        list(crawl(seed, processes=0, strict=True, retries=0))
    output = pagecrawl(seed, "--sequential", "--strict", "--retries", 0)
    assert (output.status, "Finished" in output.out, "--resume" in output.out) == (8, False, True)
