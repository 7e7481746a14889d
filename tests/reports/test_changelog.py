"""`changes` for a script and for a person: its exit status, its feed and its page of diffs."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from lxml import etree, html

from pagecrawl import open_crawl
from tests.commands import pagecrawl, summary_of

NASTY = "&lt;script&gt;alert(1)&lt;/script&gt; \x1b[2J \uffff"


def changes(*options):
    return pagecrawl("changes", "test.crawl", *options)


def price(site, words):
    site.serve("/kettle", f"<title>Kettle {NASTY}</title><p>It costs {words} today. {NASTY}")
    summary_of(site.url(), "--refresh", "--keep-runs", 9)


@pytest.fixture
def shop(site):
    site.page("/", "/kettle", site.page("/pot"), "/pan")
    price(site, "ten")
    return site


def test_the_exit_status_tells_of_a_change(shop):
    assert changes("--exit-code").status == 0
    price(shop, "ten<!-- 3 ms -->")
    assert [changes(*each).status for each in ([], ["--exit-code"])] == [0, 3]
    assert changes("--exit-code", "--text").status == 0
    shop.remove("/pot")
    price(shop, "ten")
    assert changes("--exit-code", "--text", "--json").status == 3


def test_since_names_the_run_to_compare_with(shop):
    price(shop, "nine")
    price(shop, "nine")
    assert changes("--json").json["edited"] == []
    assert changes("--json", "--since", 1).json["edited"] == [shop.url("/kettle")]
    assert "has no run 7" in changes("--since", 7).err
    assert changes("--since", 3, "--run", 2).status == 2


def test_a_page_without_a_referrer_is_unlinked_unless_it_is_a_seed(shop):
    with closing(sqlite3.connect("test.crawl")) as db, db:
        db.execute("UPDATE urls SET referrer = NULL WHERE url NOT LIKE '%kettle'")
    assert changes("--json").json["unlinked"] == [shop.url("/pot")]


def test_the_page_marks_the_words_that_differ(shop):
    shop.remove("/pot")
    shop.page("/pan")
    price(shop, "nine")
    assert changes("-o", "changes.html").status == 0
    page = html.parse("changes.html")
    assert page.xpath("//h2/span/text()") == ["edited", "added", "gone"]
    assert (page.xpath("//del/text()"), page.xpath("//ins/text()")) == (["ten"], ["nine"])
    assert not page.xpath("//script") and "<script>alert" in page.xpath("string(//section/div)")
    with open_crawl("test.crawl") as file:
        file.changes(output="same.html")
    assert Path("same.html").read_bytes() == Path("changes.html").read_bytes()


def entries():
    assert changes("--format", "atom", "-o", "feed").status == 0
    feed = etree.parse("feed")
    assert all(feed.findtext(f"{{*}}{name}") for name in ("id", "title", "updated"))
    return {
        each.findtext("{*}id"): html.fromstring(each.findtext("{*}content"))
        for each in feed.findall("{*}entry")
    }


def test_a_feed_adds_each_runs_entries_once(shop):
    Path("feed").write_text("not a feed")
    assert entries() == {}
    price(shop, "nine")
    first = entries()
    price(shop, "eight")
    entries()
    both = entries()
    assert [each.xpath("//ins/text()") for each in both.values()] == [["eight"], ["nine"]]
    assert list(both)[1:] == list(first)
    assert not any(each.xpath("//script") for each in both.values())
