"""A rendering is what every command and the library then read."""

import gzip
import json
from pathlib import Path

from werkzeug import Response

from pagecrawl import Crawler, load_page
from tests.browser.pages import PROSE, app, codes, data, rendered, scripted, shown
from tests.commands import pagecrawl, started, summary_of

ROUTER = f"""show(`{PROSE}<h2 id=part>Route ${{location.hash.replace(/\\W/g, '')}}x</h2>
    <a href='#/'>.</a><a href='#/a'>.</a><a href='#!b'>.</a>
    <a href='#/a#part'>.</a><a href='#part'>.</a>`)"""


def shell(site, text="zebra"):
    data(site, "/api", f"<h1>{text}</h1>{PROSE}")
    return app(site, "/", "get('/api').then(show)", body="")


def test_routes_are_pages_and_sections_are_not(site):
    summary, pages = rendered(app(site, "/", ROUTER, body=""), mode="auto")
    assert pages.keys() == {"/", "/#/a", "/#!b"} and summary["warnings"] == []
    assert "Route ax" in shown(pages["/#/a"]) and "Route bx" in shown(pages["/#!b"])
    assert set(pages["/"].links) == {site.url(path) for path in pages}
    assert site.requested() == ["/"] * 3
    assert pagecrawl("links", "test.crawl", "-o", "links.txt").status == 0
    assert site.url("/#/a") in pagecrawl("top", "test.crawl", "linked").out
    assert site.url("/#!b") in pagecrawl("search", "test.crawl", "bx").out
    assert pagecrawl("export", "test.crawl", "--format", "markdown", "-o", "out").status == 0
    assert len(list(Path("out").rglob("*.md"))) == 3


def test_a_route_may_be_a_seed_and_survives_a_redirect(site):
    app(site, "/app/", ROUTER, body="")
    _, pages = rendered(site.redirect("/app", "/app/") + "#/a", "--max-depth", 0)
    assert pages.keys() == {"/app/#/a"}


def test_text_comes_from_the_rendering_and_the_archive_from_the_server(site):
    assert codes(summary_of(shell(site))) == ["needs-javascript"]
    summary, pages = rendered(site.url(), mode="auto")
    assert (summary["rendered"], summary["warnings"]) == (1, [])
    assert b"zebra" not in pages["/"].body
    pagecrawl("export", "test.crawl", "-o", "rows.jsonl")
    assert "zebra" in json.loads(Path("rows.jsonl").read_text())["text"]
    pagecrawl("export", "test.crawl", "-o", "site.warc.gz")
    archive = gzip.decompress(Path("site.warc.gz").read_bytes())
    assert b"get('/api')" in archive and b"zebra" not in archive


def test_a_304_does_not_hide_that_the_data_changed(site):
    def conditional(request):
        page = Response(scripted("get('/api').then(show)", ""), content_type="text/html")
        page.set_etag("1")
        return page.make_conditional(request)

    shell(site)
    site.handle("/", conditional)
    rendered(site.url(), mode="auto")
    assert rendered(site.url(), "--refresh", mode="auto")[0]["unchanged"] == 1
    data(site, "/api", f"<h1>okapi</h1>{PROSE}")
    summary, pages = rendered(site.url(), "--refresh", mode="auto")
    assert "If-None-Match" in site.log[-2].headers
    assert "okapi" in pages["/"].text and summary["unchanged"] == 0
    assert pagecrawl("changes", "test.crawl", "--json").json["changed"]


def test_rendering_added_on_a_resume_asks_for_a_new_run(site):
    site.page("/next")
    summary_of(app(site, "/", "", PROSE + "<a href=/next>.</a>"), "--max-pages", 1)
    summary, _ = rendered(site.url(), "--resume")
    assert (summary["pages"], summary["rendered"], codes(summary)) == (2, 1, ["needs-new-run"])


def test_a_page_keeps_its_charset_and_its_relative_links(site):
    page = scripted("history.replaceState(0, '', '/docs/'); show('żółć <a href=a>.</a>')")
    site.serve("/", page.encode("iso-8859-2"), content_type="text/html; charset=iso-8859-2")
    page = rendered(site.url(), "--max-depth", 0)[1]["/"]
    assert "żółć" in page.text and page.links == [site.url("/docs/a")]


def test_one_document_and_the_stepwise_crawler(site):
    seed = shell(site)
    assert "zebra" in load_page(seed, render="auto")[1]
    with started("get", seed, "--render", "auto") as get:
        assert "<h1>zebra</h1>" in get.communicate()[0]
    with Crawler(render="auto", processes=1) as crawler:
        crawler.set_url(seed)
        assert any("zebra" in (html or "") for _, html, _ in iter(crawler.get_page, None))


def test_only_the_nodes_that_have_a_browser_render(site):
    from tests.cluster.machines import Cluster

    seed = shell(site)
    with Cluster() as cluster:
        options = "--broker", cluster.url, "--render=auto", "--db=test.crawl", "--json"
        cluster.add_nodes(1, "--no-browser", processes=1)
        assert "has a browser" in pagecrawl(seed, *options).err
        cluster.add_nodes(1, processes=1)
        assert pagecrawl(seed, *options).json["rendered"] == 1
    assert site.url() in pagecrawl("search", "test.crawl", "zebra").out


SHELLS = [
    "<script src=/app.js></script>",
    "".join(f"<a href=/{n}><img src=/icon></a>" for n in range(45))
    + "<script src=/app.js></script>",
    "<script src=/app.js?json></script>",
    f"<noscript>{'Please turn scripts on. ' * 20}</noscript><script src=/app.js></script>",
    f"<svg><desc>{'An icon. ' * 30}</desc></svg><script src=/app.js></script>",
    "<script>document.write('<p>filled')</script>",
    "<p>" + "待" * 100 + "<script type=module>import '/app.js'</script>",
    "<body onload=\"document.body.append('filled')\">",
]


def test_auto_renders_every_page_that_has_a_script_and_no_text(site):
    for path in ("/app.js", "/app.js?json"):
        data(site, path, "document.body.append('filled')", content_type="text/javascript")
    shells = [f"<title>App</title><body>{shell}" for shell in SHELLS * 3]
    seeds = [site.serve(f"/page/{number}", shell) for number, shell in enumerate(shells)]
    rendered(*seeds, "--max-depth", 0, "--processes", 4, mode="auto")
    rows = pagecrawl("export", "test.crawl", "--format", "jsonl").out.splitlines()
    assert ["filled" in json.loads(row)["text"] for row in rows] == [True] * len(seeds)
