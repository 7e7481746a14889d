import subprocess
import sys

import pytest
from werkzeug import Response

from pagecrawl import UsageError, crawl
from tests.commands import pagecrawl
from tests.sites import Site


def link(path, text="more"):
    return f'<p><a href="{path}">{text}</a></p>'


def loaded(site, **options):
    options = {"processes": 0} | options
    return ["/" + page.url.split("/", 3)[3] for page in crawl(site.url(), **options)]


def serve(site, start, pages=()):
    """The start page also links to 20 pages that are about nothing."""
    others = {f"/other{number}": f"Page {number}" for number in range(20)}
    for path, body in (others | dict(pages)).items():
        site.page(path, body=body)
    site.page("/", body="".join(map(link, others)) + start)


@pytest.mark.parametrize(
    ("about", "path", "start"),
    [
        ("plums", "/a", link("/a", "The Plum")),
        ("replication", "/createreplicaset", link("/createreplicaset")),
        ("plum", "/a", '<p>All on plums is <a href="/a">here</a>.</p>'),
        ("plum", "/a", '<a href="/a"><img alt="A plum" src="/plum.png"></a>'),
        ("how to make jam", "/a", link("/a", "Jam") + link("/other1", "How to")),
        ("plum jam", "/a", link("/a", "Jam of plums") + link("/other1", "Traffic jam")),
        ("log", "/a", link("/a", "Logs") + link("/other1", "Catalogue of logarithms")),
        ("数据库", "/a", link("/a", "安装数据库服务")),
        ("plum", "/a", link("/a", "Site map")),
    ],
)
def test_the_link_that_promises_most_goes_first(site, about, path, start):
    serve(site, start, {path: "Here."})
    assert loaded(site, about=about, max_pages=2) == ["/", path]


def test_a_page_on_the_subject_lifts_links_that_already_wait(site):
    serve(site, link("/a", "Plums"), {"/a": "<p>Plums and more plums.</p>" + link("/other7")})
    assert loaded(site, about="plum", max_pages=3) == ["/", "/a", "/other7"]


def test_a_redirect_is_followed_at_once_and_a_sitemap_is_ranked_by_its_urls(site):
    serve(site, link("/old", "Plums"), {"/new": "Here.", "/plum": "There."})
    site.redirect("/old", "/new")
    urls = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in ("/other1", "/plum"))
    site.serve("/sitemap.xml", f"<urlset>{urls}</urlset>", content_type="application/xml")
    assert sorted(loaded(site, about="plum", sitemap=True, max_pages=3)) == ["/", "/new", "/plum"]


def test_a_host_with_better_links_goes_before_the_others(site):
    other = Site()
    try:
        paths = [other.page(f"/{number}", body=f"Fruit {number}") for number in range(4)]
        serve(site, "".join(link(other.url(f"/{number}"), "Plums") for number in range(4)))
        pages = crawl([site.url(), paths[0]], about="plum", processes=0, max_pages=5)
        assert sum(page.url.startswith(other.origin) for page in pages) == 4
    finally:
        other.stop()


@pytest.mark.parametrize("processes", [0, 2])
def test_with_no_limit_the_same_pages_load(site, processes):
    start = link("/a", "Plums") + link("/missing", "Plum") + link("/notes.txt") + link("mailto:a")
    serve(site, start, {"/a": "plum" + link("/b") + link("/other3"), "/b": link("/")})
    site.serve("/notes.txt", "plum", content_type="text/plain")
    focused = loaded(site, about="plum", processes=processes)
    assert (len(focused), sorted(focused)) == (24, sorted(loaded(site)))


@pytest.mark.parametrize(
    ("options", "expected"), [((), ["/a", "/other7"]), (("--about", "fig"), ["/a", "/c"])]
)
def test_the_order_survives_a_resume(site, options, expected):
    pages = {"/a": "<p>Plums.</p>" + link("/other7"), "/c": "Figs."}
    serve(site, link("/a", "Plums") + link("/c", "Figs"), pages)
    command = site.url(), "--sequential", "--db", "test.crawl", "--max-pages"
    assert pagecrawl(*command, 2, "--about", "plum").status == 0
    assert pagecrawl(*command, 3, "--resume", *options).status == 0
    assert [path for path in site.requested() if path not in ("/", "/robots.txt")] == expected


@pytest.mark.parametrize("options", [("--no-store",), ("--cache", "cache"), ("--refresh",)])
def test_the_order_holds_wherever_the_pages_come_from(site, options):
    serve(site, "", {"/a": "Here."})
    start = "".join(link(f"/other{number}") for number in range(20)) + link("/a", "Plums")
    site.handle(
        "/",
        lambda request: Response(
            start, mimetype="text/html", headers={"ETag": '"1"'}
        ).make_conditional(request),
    )
    command = site.url(), "--sequential", "--about", "plum", *options
    if "--refresh" in options:
        assert pagecrawl(site.url(), "--sequential").status == 0
    elif "--cache" in options:
        assert pagecrawl(*command, "--no-store", "--max-pages", 1).status == 0
    before = len(site.requested())
    assert pagecrawl(*command, "--max-pages", 2).status == 0
    assert [path for path in site.requested()[before:] if path not in ("/", "/robots.txt")] == [
        "/a"
    ]


def test_priority_orders_by_the_best_link_to_each_url(site):
    site.page("/", body=link("/a", "3") + link("/b", "-1") + link("/c", "2") + link("/d", "1"))
    site.page("/a", body=link("/d", "9") + link("/c", "0") + link("http://elsewhere.test/", "x"))
    for path in ("/b", "/c", "/d"):
        site.page(path, body=path + link("/", "home"))
    asked = []
    order = loaded(site, priority=lambda link: asked.append(link) or int(link.text))
    assert order == ["/", "/a", "/d", "/c", "/b"]
    assert (asked[0].url, asked[0].referrer) == (site.url("/a"), site.url())


def test_a_priority_that_fails_loses_nothing(site):
    serve(site, "")
    with pytest.raises(UsageError, match="priority must return a number"):
        loaded(site, priority=lambda link: None, db="test.crawl")
    assert len(loaded(site, priority=lambda link: 0, db="test.crawl")) == 21


@pytest.mark.parametrize(
    "options", [{"about": "?!"}, {"about": "a", "order": "bfs"}, {"about": "a", "priority": len}]
)
def test_options_that_make_no_order_are_refused(site, options):
    with pytest.raises(UsageError):
        loaded(site, **options)


def test_a_plain_crawl_imports_nothing_for_this(site):
    site.page("/", body="Here.")
    code = f"import sys, pagecrawl; list(pagecrawl.crawl({site.url()!r}, processes=0));"
    code += "print([name for name in sys.modules if 'focus.' in name or 'temmer' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
