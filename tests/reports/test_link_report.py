import csv
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from pagecrawl.cli import main
from pagecrawl.linkcheck import LinkCheck
from pagecrawl.store.reader import CrawlReader


def crawl(seed, *options):
    main([seed, "--db", "site.crawl", "--sequential", "--retries", "0", *options])


def report():
    with CrawlReader("site.crawl") as reader, LinkCheck(processes=0).report(reader) as report:
        return SimpleNamespace(**vars(report), problems=list(report.problems()))


def found(site):
    return {(p.kind, p.target.removeprefix(site.origin), p.status) for p in report().problems}


def links(capsys, *options):
    capsys.readouterr()
    return main(["links", "site.crawl", *options]), *capsys.readouterr()


def test_each_kind_is_found(site):
    site.page("/", "/missing", "/old", "/dead-end", "/ping", "/pong", "/self", "http://", "/ok#no")
    site.page("/ok")
    site.redirect("/old", "/older", 301)
    site.redirect("/older", "/ok")
    site.redirect("/dead-end", "/void")
    site.redirect("/ping", "/pong")
    site.redirect("/pong", "/ping")
    site.redirect("/self", "/self")
    crawl(site.url())
    assert found(site) == {
        ("broken", "/missing", 404),
        ("broken", "/dead-end", 404),
        ("redirect", "/old", 301),
        ("loop", "/ping", 302),
        ("loop", "/pong", 302),
        ("loop", "/self", 302),
        ("invalid", "http://", None),
        ("anchor", "/ok#no", 200),
    }
    details = {p.target: p.detail.replace(site.origin, "") for p in report().problems}
    assert details[site.url("/old")] == "/old -> /older -> /ok"
    assert details[site.url("/ping")] == "/ping -> /pong -> /ping"
    assert details[site.url("/dead-end")] == "/dead-end -> /void: HTTP 404 Not Found"


@pytest.mark.parametrize("order", ["bfs", "dfs"])
def test_a_loop_is_shown_whole_wherever_the_crawl_closed_it(site, order):
    site.page("/", "/ping", "/pong")
    site.redirect("/ping", "/pong")
    site.redirect("/pong", "/ping")
    crawl(site.url(), "--order", order)
    routes = {problem.detail.replace(site.origin, "") for problem in report().problems}
    assert routes == {"/ping -> /pong -> /ping", "/pong -> /ping -> /pong"}


def test_the_name_of_the_file_chooses_the_format(site, capsys):
    crawl(site.url("/missing"))
    assert "1 target: 1 broken." in links(capsys, "-o", "out.csv")[2]
    assert Path("out.csv").read_text().startswith("kind,target,")
    links(capsys, "-o", "out.jsonl")
    assert json.loads(Path("out.jsonl").read_text())["status"] == 404
    links(capsys, "-o", "out.csv", "--format", "table")
    assert Path("out.csv").read_text().startswith("broken ")


def test_anchors_are_found_as_a_browser_finds_them(site):
    good = ["", "top", "TOP", "id", "name", "café", "caf%C3%A9", "a%20b", "50%25", "!/route"]
    good += ["/route", ":~:text=word", "id:~:text=word"]
    bad = ["ID", "input", "nope:~:text=word"]
    site.page("/", *(f"/p#{each}" for each in good + bad), "#here", "#away", body="<p id=here>")
    targets = '<p id=id><a name=name></a><p id="café"><p id="a b"><p id="50%25"><input name=input>'
    site.serve("/p", targets, content_type="text/html; charset=utf-8")
    crawl(site.url())
    assert {target for _, target, _ in found(site)} == {"/p#ID", "/p#input", "/p#nope", "/#away"}


def test_anchors_pass_through_redirects_and_mean_nothing_outside_html(site):
    site.page("/", "/old#yes", "/old#no", "/own#no", "/text#line=3", "/pdf#page=2")
    site.redirect("/old", "/new")
    site.redirect("/own", "/new#yes")
    site.page("/new", body="<p id=yes>")
    site.serve("/text", "words", content_type="text/plain")
    site.serve("/pdf", "%PDF-", content_type="application/pdf")
    crawl(site.url())
    assert [p.target for p in report().problems if p.kind != "redirect"] == [site.url("/old#no")]
    assert report().unchecked == {}


def test_a_large_page_is_read_in_full(site):
    filler = "<p>" + "word " * 420_000
    site.page("/", "/missing", "#end", body=filler + "<p id=end>")
    crawl(site.url())
    assert found(site) == {("broken", "/missing", 404)}


def test_links_are_grouped_by_target_unless_all_are_asked_for(site, capsys):
    site.page("/", "/b", body='<a href="/missing">=first</a><a href="/missing#x">second</a>')
    site.page("/b", "/missing")
    crawl(site.url())
    status, out, _ = links(capsys, "--format", "jsonl")
    assert status == 3
    assert json.loads(out) == {
        "kind": "broken",
        "target": site.url("/missing"),
        "status": 404,
        "source": site.url(),
        "text": "=first",
        "count": 3,
        "detail": "HTTP 404 Not Found",
    }
    assert links(capsys, "--all", "--format", "csv", "-o", "links.csv")[:2] == (3, "")
    rows = csv.DictReader(Path("links.csv").read_text().splitlines())
    assert [(row["source"], row["text"], row["count"]) for row in rows] == [
        (site.url(), "'=first", "2"),
        (site.url("/b"), "/missing", "1"),
    ]
    assert f'3 links, the first in {site.url()} "=first"' in links(capsys)[1]


def test_the_table_spells_out_control_characters(site, capsys):
    site.page("/", body='<a href="/missing">a\u202eb</a><meta charset=utf-8>')
    crawl(site.url())
    assert "a\\u202eb" in links(capsys)[1]


def test_redirects_and_unchecked_targets_are_no_errors(site, make_site, capsys):
    other = make_site()
    site.robots("User-agent: *\nDisallow: /private")
    images = f'<img src="/a.png"><img src="{other.url("/b.png")}"><img src="data:,">'
    site.page("/", "/old", "/private", "/login", "mailto:a@example.org", other.url(), body=images)
    site.redirect("/old", "/")
    site.serve("/login", status=401)
    crawl(site.url())
    asked = len(site.log)
    status, out, err = links(capsys)
    assert status == 0
    assert out.startswith("redirect 302")
    assert "6 unchecked: 2 off-site" in err
    assert report().unchecked == {
        "off-site": 2,
        **dict.fromkeys(("robots", "needs-login", "mailto:", "not-a-page"), 1),
    }
    assert (len(site.log), other.log) == (asked, [])


@pytest.mark.parametrize("href", ["#nope", "http://", "/self"])
def test_what_a_visitor_cannot_follow_is_an_error(site, capsys, href):
    site.page("/", href)
    site.redirect("/self", "/self")
    crawl(site.url())
    assert links(capsys)[0] == 3


def test_a_dead_seed_is_broken(site, capsys):
    crawl(site.url())
    status, out, _ = links(capsys)
    assert (status, out.split()[-2:]) == (3, ["a", "seed"])


def test_a_dead_sitemap_entry_is_broken(site):
    site.page("/")
    sitemap = f"<urlset><url><loc>{site.url('/dead')}</loc></url></urlset>"
    site.serve("/sitemap.xml", sitemap, content_type="application/xml")
    crawl(site.url(), "--sitemap")
    [problem] = report().problems
    assert (problem.target, problem.source) == (site.url("/dead"), site.url("/sitemap.xml"))
