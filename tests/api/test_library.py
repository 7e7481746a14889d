import asyncio
import multiprocessing
import re
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

import pagecrawl
from pagecrawl import (
    Crawler,
    DiskCache,
    Downloader,
    Throttle,
    UsageError,
    UserAgent,
    crawl,
    get_links,
    link_crawler,
    load_page,
    open_crawl,
)

NOBODY = "http://127.0.0.1:1/"


@pytest.fixture
def seed(site):
    site.robots("User-agent: *\nDisallow: /private")
    site.page("/a", title="A", body="<h1>Apples</h1>")
    site.page("/b?x=1")
    site.redirect("/old", "/a")
    return site.page("/", "/a", "/b?x=1", "/old", "/missing", "mailto:a@b.test")


def drain(crawler):
    return {step[0]: step[1:] for step in iter(crawler.get_page, None) if step[0]}


def test_every_public_name_imports():
    assert all(callable(getattr(pagecrawl, name)) for name in pagecrawl.__all__[1:])


def test_load_page(site, seed):
    url, page, err = load_page(site.url("/old"))
    assert (url, err) == (site.url("/a"), None)
    assert "<h1>Apples</h1>" in page
    assert load_page(site.url("/missing")) == (site.url("/missing"), None, "HTTP 404 Not Found")
    assert load_page(site.url("/private"))[1:] == (None, "forbidden by robots.txt")
    assert "refused" in load_page(NOBODY, retries=0)[2]
    assert "not a URL" in load_page("http://")[2]


def test_get_links():
    page = "<a href=é#top><a href=?q=1><a href=//b.test><a href=mailto:x><a href=http://>"
    near, query, far = "http://a.test/%C3%A9", "http://a.test/?q=1", "http://b.test/"
    assert get_links("http://a.test/", page) == ({near, query, far}, None)
    assert get_links("http://a.test/", page, domain=True, noquery=True) == ({near}, None)
    assert get_links("http://a.test/", None) == (set(), "there is no page")


@pytest.mark.parametrize("processes", [0, 2])
def test_stepwise_crawler(site, make_site, seed, processes):
    other = make_site()
    other.page("/", site.url("/a"))
    with Crawler(processes=processes) as crawler:
        assert crawler.get_page() is None
        crawler.config(domain=True, noquery=True)
        crawler.set_url(seed.removeprefix("http://"))
        steps = drain(crawler)
        assert set(steps) == {seed, site.url("/a"), site.url("/missing")}
        assert steps[site.url("/missing")] == (None, "HTTP 404 Not Found")
        assert crawler.n_links() == 6

        crawler.set_url(seed)
        crawler.get_page()
        crawler.config(domain=False)
        crawler.set_url(other.url())
        assert set(drain(crawler)) == {other.url(), site.url("/a")}


def test_crawl_and_its_hooks(site, seed, capfd):
    heard = []
    site.page("/extra")
    pages = crawl(
        seed,
        processes=2,
        should_visit=lambda referrer, url: "?" not in url,
        visit=lambda page: heard.append(page.status),
        on_error=lambda *what: heard.append(what),
        on_redirect=lambda *what: heard.append(what),
        scrape_callback=lambda url, html: ["extra"] if "Apples" in html else None,
    )
    assert site.log == []
    pages = {page.url: page for page in pages}
    assert set(pages) == {seed, site.url("/a"), site.url("/extra")}
    assert heard.count(200) == 3
    assert (site.url("/missing"), "HTTP 404 Not Found") in heard
    assert (site.url("/old"), site.url("/a")) in heard
    apples = pages[site.url("/a")]
    assert (apples.css("h1")[0].text, apples.xpath("string(//title)")) == ("Apples", "A")
    assert (apples.text, len(pages[seed].links)) == ("Apples", 4)
    assert capfd.readouterr() == ("", "")


def test_an_abandoned_crawl_lets_its_workers_go(seed):
    before = set(multiprocessing.active_children())
    for _ in crawl(seed, processes=2):
        assert len(set(multiprocessing.active_children()) - before) == 2
        break
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("hook", ["should_visit", "visit", "scrape_callback"])
def test_an_error_in_a_hook_reaches_the_caller_and_loses_nothing(seed, hook):
    with pytest.raises(ZeroDivisionError):
        list(crawl(seed, processes=1, db="x.crawl", **{hook: lambda *what: 1 / 0}))
    with open_crawl("x.crawl") as file:
        assert file.summary()["state"] == "interrupted"
    assert len(list(crawl(seed, processes=0, db="x.crawl"))) == 3
    with open_crawl("x.crawl") as file:
        assert (file.summary()["pages"], len(file.runs())) == (3, 1)


def test_crawls_in_threads_and_inside_an_event_loop(seed):
    def count(processes):
        return len(list(crawl(seed, processes=processes)))

    async def in_a_loop():
        return count(1)

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(count, [0, 1, 2])) == [3, 3, 3]
    assert asyncio.run(in_a_loop()) == 3


@pytest.mark.parametrize(
    "options", [{"max_page": 3}, {"delay": "soon"}, {"include": "("}, {"processes": -1}]
)
def test_bad_options_are_named_at_once(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        crawl(NOBODY, **options)


def test_user_agent(site, seed):
    site.serve("/logo.png", b"\x89PNG", content_type="image/png")
    with UserAgent("tester/1") as agent:
        for _ in range(2):
            with agent.open(site.redirect("/logo", "/logo.png")) as document:
                assert (document.read(), document.info().get_content_type()) == (
                    b"\x89PNG",
                    "image/png",
                )
        with pytest.raises(RuntimeError, match="robots"):
            agent.open(site.url("/private"))
        with pytest.raises(OSError, match="404"):
            agent.open(site.url("/missing"))
    assert [hit.path for hit in site.log].count("/robots.txt") == 1
    assert {hit.headers["User-Agent"] for hit in site.log} == {"tester/1"}
    with pytest.raises(OSError, match="refused"):
        UserAgent(retries=0).open(NOBODY)


def test_downloader_keeps_its_delay_between_calls(site, seed):
    with Downloader(delay=0.05, num_retries=0, max_pages=1) as download:
        assert ["Apples" in download(site.url(path)) for path in ("/a", "/")] == [True, False]
    assert min(after.time - before.time for before, after in pairwise(site.log)) >= 0.05


@pytest.mark.parametrize("make_cache", [dict, lambda: DiskCache("cache")])
def test_a_cache_hit_makes_no_request_and_waits_for_nothing(site, seed, make_cache):
    cache = make_cache()
    first = link_crawler(seed, cache=cache)
    site.log.clear()
    assert sorted(link_crawler(seed, cache=cache, delay=1000)) == sorted(first)
    assert "Apples" in Downloader(delay=1000, cache=cache)(site.url("/a"))
    assert (len(first), site.log) == (3, [])


def test_link_crawler_filters_and_limits(site, seed):
    assert link_crawler(seed, re.compile("^/A", re.I), processes=0) == [seed, site.url("/a")]
    assert link_crawler(seed, max_depth=0, processes=0) == [seed]
    assert len(link_crawler(seed, max_urls=2, max_depth=-1, processes=0)) == 2


def test_throttle_spaces_each_host_by_itself(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    throttle = Throttle(100)
    for url in ("a.test/1", "b.test/1", "a.test/2", "a.test/3"):
        throttle.wait(url)
    assert slept == pytest.approx([0, 0, 100, 200], abs=10)
