import json
import sqlite3
from contextlib import closing

import pytest

from pagecrawl.cli import main
from pagecrawl.derived.changes import compare
from pagecrawl.store.reader import CrawlReader

NOTHING = ([], [], [])


def crawl(seed, *options):
    main([seed, "--db", "site.crawl", "--sequential", "--retries", "0", *options])


def changes(site):
    with CrawlReader("site.crawl", "last") as reader:
        return tuple(
            [u.removeprefix(site.origin) for u in urls] for urls in compare(reader).changes[:3]
        )


def command(capsys, *options):
    capsys.readouterr()
    assert main(["changes", "site.crawl", *options]) == 0
    return capsys.readouterr()


@pytest.fixture
def tree(site):
    site.page("/", "/hub", "/a")
    site.page("/hub", "/via")
    site.redirect("/via", "/leaf")
    site.page("/leaf", "/twig")
    site.page("/twig")
    site.page("/a")
    return site


def test_one_run_is_said_plainly(tree, capsys):
    crawl(tree.url())
    out, err = command(capsys, "--json")
    assert json.loads(out) == {"added": [], "changed": [], "gone": [], "edited": [], "unlinked": []}
    assert "only one run" in err


def test_added_changed_and_gone(tree, capsys):
    crawl(tree.url())
    tree.page("/a", "/new")
    tree.page("/new")
    tree.serve("/leaf", status=410)
    crawl(tree.url())
    assert changes(tree) == (["/new"], ["/a"], ["/leaf", "/twig"])
    out, err = command(capsys)
    assert out.replace(tree.origin, "").split() == [
        *("added", "/new", "changed", "/a", "gone", "/leaf", "gone", "/twig")
    ]
    assert "1 added, 1 changed, 2 gone" in err


@pytest.mark.parametrize(
    "narrowing",
    [
        ("--max-pages", "1"),
        ("--max-depth", "1"),
        ("--max-pages-per-host", "1"),
        ("--exclude", "hub"),
        ("--include", "/a"),
    ],
)
def test_what_a_narrower_run_left_out_is_neither_gone_nor_added(tree, narrowing):
    crawl(tree.url())
    crawl(tree.url(), *narrowing)
    assert changes(tree) == NOTHING
    crawl(tree.url())
    assert changes(tree) == NOTHING


@pytest.mark.parametrize(
    "trouble",
    [
        lambda site: site.serve("/hub", status=500),
        lambda site: site.serve("/via", status=500),
        lambda site: site.serve("/hub", status=403),
        lambda site: site.redirect("/hub", "/a", 302),
        lambda site: site.robots("User-agent: *\nDisallow: /hub"),
    ],
)
def test_trouble_hides_only_what_lies_behind_it(tree, trouble):
    tree.page("/a", "/dropped")
    tree.page("/dropped")
    crawl(tree.url())
    tree.page("/a")
    trouble(tree)
    crawl(tree.url())
    assert changes(tree) == ([], ["/a"], ["/dropped"])


def test_a_page_that_is_back_is_not_added(tree, capsys):
    tree.serve("/hub", status=500)
    crawl(tree.url())
    tree.page("/hub", "/via")
    tree.page("/a", "/new")
    tree.page("/new")
    crawl(tree.url())
    assert changes(tree) == (["/new"], ["/a"], [])
    assert "Run 1 got no usable answer for 1 of its URLs" in command(capsys).err


def test_a_new_url_that_fails_may_link_to_anything(tree):
    crawl(tree.url())
    tree.page("/", "/archive", "/a")
    tree.serve("/archive", status=500)
    crawl(tree.url())
    assert changes(tree) == ([], ["/"], [])


def test_other_seeds_change_nothing(tree):
    crawl(tree.url())
    crawl(tree.url("/leaf"))
    assert changes(tree) == NOTHING
    crawl(tree.url())
    assert changes(tree) == NOTHING


def test_a_moved_page_is_gone_from_its_old_address(tree):
    crawl(tree.url())
    tree.redirect("/a", "/b", 301)
    tree.page("/b")
    crawl(tree.url())
    assert changes(tree) == (["/b"], [], ["/a"])


def test_a_page_that_comes_within_the_same_depth_limit_is_added(tree):
    crawl(tree.url(), "--max-depth", "1")
    tree.page("/", "/hub", "/news")
    tree.page("/news")
    crawl(tree.url(), "--max-depth", "1")
    assert changes(tree) == (["/news"], ["/"], [])


@pytest.mark.parametrize(
    ("status", "options", "gone"),
    [(200, ["--sitemap"], ["/orphan"]), (500, ["--sitemap"], []), (200, [], [])],
)
def test_a_page_leaves_a_sitemap_only_if_that_was_read(tree, status, options, gone):
    def sitemap(path, status):
        xml = f"<urlset><url><loc>{tree.url(path)}</loc></url></urlset>"
        tree.serve("/sitemap.xml", xml, status, content_type="application/xml")

    tree.page("/orphan")
    sitemap("/orphan", 200)
    crawl(tree.url(), "--sitemap")
    sitemap("/a", status)
    crawl(tree.url(), *options)
    assert changes(tree) == ([], [], gone)


def test_an_outage_is_passed_over(tree):
    crawl(tree.url())
    tree.serve("/", status=500)
    crawl(tree.url())
    assert changes(tree) == NOTHING
    tree.page("/", "/hub", "/a", body="back")
    crawl(tree.url())
    assert changes(tree) == ([], ["/"], [])


def test_diff_shows_the_text_or_else_the_source(site, capsys):
    site.page("/", "/markup", "/ends", body="<p>same</p><p>old words</p>")
    site.page("/markup", body="<p class=a>same")
    site.serve("/ends", "same\n", content_type="text/plain")
    crawl(site.url())
    site.page("/", "/markup", "/ends", body="<p>same</p><p>new words</p>")
    site.page("/markup", body="<p class=b>same")
    site.serve("/ends", "same\r\n", content_type="text/plain")
    crawl(site.url())
    assert "\n-old words\n+new words\n" in command(capsys, "--diff").out
    diffs = json.loads(command(capsys, "--diff", "--json").out)["diffs"]
    assert diffs[site.url("/markup")].endswith("<p class=b>same")
    assert "line ends" in diffs[site.url("/ends")]


@pytest.mark.parametrize("reason", ["trap", "duplicate"])
def test_a_page_that_the_crawl_chose_to_leave_out_is_not_gone(tree, reason):
    crawl(tree.url())
    crawl(tree.url(), "--exclude", "hub")
    with closing(sqlite3.connect("site.crawl")) as db, db:
        skipped = db.execute("UPDATE urls SET reason = ? WHERE reason = 'excluded'", (reason,))
        assert skipped.rowcount == 1
    assert changes(tree) == NOTHING
