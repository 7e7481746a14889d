"""Whole crawls of small real servers."""

import gzip
import threading
import time
from itertools import pairwise

import pytest
from werkzeug import Response

from pagecrawl import open_crawl
from pagecrawl.fetch import addresses
from tests.commands import fate_of, pagecrawl, summary_of
from tests.rawserver import CLOSE, RawServer, answer, head
from tests.sites import html

LETTERS = str.maketrans("0123456789", "abcdefghij")
MODES = [
    ("--sequential",),
    ("--processes", 3, "--start-method", "forkserver"),
    ("--processes", 2, "--start-method", "spawn"),
    ("--processes", 2, "--threads", 3, "--per-host", 6),
]


def urlset(*urls, kind="url", root="urlset"):
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: " ".join(map(str, mode)))
def test_every_url_is_accounted_for(site, make_site, mode):
    other = make_site()
    site.robots("User-agent: *\nDisallow: /private")
    pages = [f"/page{number}.php" for number in range(40)] + ["/v1.2"]
    odd = ["/old", "/missing", "/private", "/a.zip", "/data", "mailto:a@b.test", "http://"]
    site.page("/", *pages, *odd, other.url())
    for path in pages:
        site.page(path, "/", *pages[:5], title=path.strip("/").translate(LETTERS))
    site.redirect("/old", "/new/")
    site.page("/new/", "x.html")
    site.serve("/new/x.html", "plain", content_type="text/plain")
    site.serve("/data", "{}", content_type="application/json")

    summary = summary_of(site.url(), *mode)

    assert summary["state"] == "finished"
    assert [summary[name] for name in ("pages", "redirects", "failed", "pending")] == [44, 1, 1, 0]
    reasons = ["robots", "binary-extension", "content-type", "mailto:", "invalid", "off-site"]
    assert summary["skipped"] == dict.fromkeys(reasons, 1)
    assert len(site.log) == len({hit.path for hit in site.log}) == 48
    assert other.log == []


def test_targets_are_requested_as_a_browser_would():
    written = ["/index.php?/topic/7/", "/svc?wsdl", "/a%20b/100%", "/b?q=è"]
    with RawServer() as raw:
        body = html(*written, "/moved", body="<meta charset=windows-1252>").encode("cp1252")
        raw.script("/moved", answer(b"", "Location: /caf\xc3\xa9", status="302 Found"))
        summary_of(raw.script("/", answer(body)))
    expected = {"/robots.txt", "/", *written[:3], "/b?q=%E8", "/moved", "/caf%C3%A9"}
    assert set(raw.targets()) == expected


def test_session_ids_make_no_new_pages(site):
    site.fallback = lambda request: Response(
        html(f"/a;jsessionid={len(site.log)}", f"/b?PHPSESSID={len(site.log)}")
        + "<br>" * len(site.log),
        content_type="text/html",
    )
    summary_of(site.url())
    assert sorted(site.requested()) == ["/", "/a", "/b"]


@pytest.mark.parametrize("more", ["next/", "&page=2"])
def test_a_trap_ends(site, more):
    site.fallback = lambda request: Response(
        html(request.environ["RAW_URI"] + more),
        404 if "/x" in request.path else 200,
        content_type="text/html",
    )
    seed = site.url("/" if more == "next/" else "/?a=1")
    summary = summary_of(seed)
    assert (summary["state"], summary["skipped"]) == ("finished", {"trap": 1})
    further = summary_of(seed, "--resume", "--ignore-traps", "--max-pages", 250)
    assert (further["pages"], further["skipped"]) == (250, {})


def test_a_cut_body_is_retried_and_never_kept():
    with RawServer() as raw:
        raw.script("/cut", head("Content-Length: 100"), b"<a href=/never>", CLOSE)
        seed = raw.script("/", answer(b"<a href=/cut>"))
        summary = summary_of(seed, "--retries", 1, "--cache", "cache")
        assert (summary["failures"], raw.targets().count("/cut")) == ({"truncated": 1}, 3)
        offline = summary_of(seed, "--cache", "cache", "--offline")
    assert (offline["cached"], offline["failures"]) == (1, {"not-cached": 1})


@pytest.mark.parametrize("through", ["/a", "/gate"])
@pytest.mark.parametrize("cache", [(), ("--cache", "cache")])
def test_a_redirect_that_sets_a_cookie_is_no_loop(site, through, cache):
    admit = Response("", 302, {"Location": "/a", "Set-Cookie": "seen=secretvalue"})
    site.handle("/gate", lambda request: admit)
    refuse = admit if through == "/a" else Response("", 302, {"Location": "/gate"})
    welcome = Response(html(), content_type="text/html")
    site.handle("/a", lambda request: welcome if request.cookies else refuse)
    assert summary_of(site.url("/a"), *cache)["pages"] == 1
    assert fate_of(site.url("/a"))["state"] == "page"


@pytest.mark.parametrize(
    "then", [("--resume",), ("--cache", "cache"), ("--resume", "--processes", 3)]
)
def test_a_cookie_gate_is_passed_again_by_a_crawl_that_has_lost_the_cookie(site, then):
    inside = html(*(f"/{number}" for number in range(6)))
    site.fallback = lambda request: (
        Response(inside, 200 if len(request.path) < 3 else 404, content_type="text/html")
        if request.cookies
        else Response("", 302, {"Location": "/gate"})
    )
    site.serve("/gate", status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    site.robots("")
    cache = then if "--cache" in then else ()
    assert summary_of(site.url(), "--max-pages", 2, *cache)["pages"] == 2
    assert summary_of(site.url(), *then)["pages"] == 7


@pytest.mark.parametrize("order", ["bfs", "dfs"])
def test_a_page_that_was_taken_for_a_sitemap_is_kept(site, order):
    site.redirect("/sitemap.xml", site.page("/en/", site.page("/en/a")))
    assert summary_of(site.redirect("/", "/en/"), "--sitemap", "--order", order)["pages"] == 2


def test_cookies_reach_every_worker(site):
    paths = [f"/{number}" for number in range(12)]
    site.serve("/", html(*paths), headers={"Set-Cookie": "k=v"})
    summary_of(site.url(), "--processes", 3)
    assert [hit.headers.get("Cookie") for hit in site.log[2:]] == ["k=v"] * 12


def test_loops_and_long_chains_are_reported(site):
    site.page("/", "/a", "/b", "/0", "/nowhere")
    site.redirect("/a", "/b")
    site.redirect("/b", "/a")
    site.serve("/nowhere", status=302)
    for number in range(30):
        site.redirect(f"/{number}", f"/{number + 1}")
    summary = summary_of(site.url())
    assert summary["failures"] == {"redirect-loop": 1, "too-many-redirects": 1, "bad-redirect": 1}
    assert summary["redirects"] == 21


def test_a_seed_may_move_to_its_www_twin(make_site):
    site = make_site(host="localhost")
    twin = site.origin.replace("localhost", "www.localhost")
    welcome = Response(html("/next"), content_type="text/html")
    moved = Response("", 301, {"Location": twin + "/"})
    site.handle("/", lambda request: welcome if request.host.startswith("www.") else moved)
    site.page("/next")
    assert summary_of(site.url())["pages"] == 2
    assert fate_of(twin + "/next")["path"] == [site.url(), twin + "/", twin + "/next"]


def test_a_seed_that_moves_elsewhere_is_not_followed(site, make_site):
    other = make_site()
    output = pagecrawl(site.redirect("/", other.url()), "--sequential")
    assert (output.status, other.log) == (1, [])
    assert other.origin in output.err
    assert "--scope" in output.err


def test_filters_do_not_stop_a_seed_that_redirects(site):
    site.redirect("/", "/home?lang=en")
    site.page("/home?lang=en", "/docs/a", "/docs/old", "/docs/a?print", "/shop")
    site.page("/docs/a")
    summary = summary_of(site.url(), "--include", "/docs/", "--exclude", "old", "--no-query")
    assert summary["pages"] == 2
    assert summary["skipped"] == {"excluded": 1, "query": 1, "not-included": 1}


def test_credentials_stay_with_the_seeds_host(site, make_site):
    other = make_site()
    site.redirect("/", other.page("/"))
    summary_of(site.url(), "--scope", "any", "--auth", "me:pw", "--header", "X-Key: 1")
    assert all({"Authorization", "X-Key"} <= set(hit.headers) for hit in site.log)
    assert [{"Authorization", "X-Key"} & set(hit.headers) for hit in other.log] == [set()] * 2


def test_a_login_comes_before_the_crawl_which_does_not_log_out(site):
    def login(request):
        if request.form.get("password") == "pw":
            return Response("", 303, {"Location": "/", "Set-Cookie": "user=1"})
        form = "<form method=post><input type=password name=password></form>"
        return Response(form, content_type="text/html")

    inside = Response(
        html("/account/log-out", "/blog/why-logout-matters"), content_type="text/html"
    )
    site.handle("/", lambda request: inside if request.cookies else Response("", 403))
    site.page("/blog/why-logout-matters")
    options = "--login", site.handle("/login", login), "--login-field", "password=pw"
    summary = summary_of(site.url(), *options)
    assert (summary["pages"], summary["skipped"]) == (2, {"logout": 1})


def test_a_public_seed_does_not_lead_to_a_private_address(make_site, monkeypatch):
    public, private = make_site(host="127.0.0.2"), make_site()
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.2")
    public.page("/", private.page("/"))
    assert summary_of(public.url(), "--scope", "any")["skipped"] == {"private-address": 1}
    assert private.log == []
    assert summary_of(public.url(), "--scope", "any", "--allow-private")["pages"] == 2


def test_nofollow_refuses_a_link_but_not_its_target(site):
    shy = "<a rel=nofollow href=/never></a><a rel=nofollow href=/later></a>"
    site.page("/", "/more", body=shy)
    site.serve("/more", html("/later"), headers={"X-Robots-Tag": "noindex"})
    site.page("/later")
    site.page("/never")
    summary = summary_of(site.url())
    assert (summary["pages"], summary["skipped"]) == (3, {"nofollow": 1})
    with open_crawl("test.crawl") as crawl:
        assert [page.url for page in crawl.pages() if page.noindex] == [site.url("/more")]
    assert summary_of(site.url(), "--ignore-nofollow")["pages"] == 4


def test_sitemaps_from_robots(site):
    site.robots(f"Sitemap: {site.url('/index.xml')}")
    index = urlset(site.url("/part.xml.gz"), kind="sitemap", root="sitemapindex")
    site.serve("/index.xml", index, content_type="application/xml")
    part = gzip.compress(urlset(site.page("/orphan")).encode())
    site.serve("/part.xml.gz", part, content_type="application/gzip")
    assert summary_of(site.page("/"))["pages"] == 1
    summary = summary_of(site.url(), "--sitemap", "--ignore-robots")
    assert (summary["pages"], summary["skipped"]) == (2, {"sitemap": 2})


def test_a_sitemap_at_the_usual_place_or_as_the_seed(site):
    assert summary_of(site.page("/"), "--sitemap")["skipped"] == {"no-sitemap": 1}
    for path in ("/sitemap.xml", "/feed"):
        seed = site.serve(path, urlset(site.page("/orphan")), content_type="text/xml")
        assert summary_of(seed)["pages"] == 1
    assert summary_of(site.url(), "--sitemap")["pages"] == 2


def test_a_seed_that_only_looks_like_a_sitemap(site):
    assert summary_of(site.page("/page.xml", site.page("/a")))["pages"] == 2
    output = pagecrawl(site.serve("/data", "<a/>", content_type="text/xml"), "--sequential")
    assert (output.status, "is no page" in output.err) == (7, True)


def test_text_links(site):
    seed = site.serve("/", f"See {site.page('/a')}.", content_type="text/plain")
    assert [summary_of(seed, *flag)["pages"] for flag in ((), ("--text-links",))] == [1, 2]


def test_a_worker_makes_one_request_at_a_time_though_its_jobs_overlap(make_site):
    site = make_site(latency=0.03)
    site.page("/", *(f"/{number}" for number in range(40)))
    summary_of(site.url(), "--processes", 2, "--per-host", 10)
    assert max(hit.at_once for hit in site.log) == 2


def test_the_server_sees_the_limit_and_the_delay(make_site):
    site = make_site(latency=0.02)
    site.page("/", *(f"/{number}" for number in range(12)))
    summary_of(site.url(), "--processes", 3, "--threads", 3, "--per-host", 2)
    assert max(hit.at_once for hit in site.log) <= 2
    site.log.clear()
    summary_of(site.url(), "--processes", 3, "--threads", 3, "--delay", 0.03)
    assert min(after.time - before.time for before, after in pairwise(site.log)) >= 0.03


def test_the_server_sees_the_pause_after_its_429(make_site):
    site = make_site(latency=0.01)
    once, refused = threading.Lock(), []

    def busy_once(request):
        if len(site.log) > 40 and once.acquire(blocking=False):
            refused.append(time.monotonic())
            return Response("", 429, {"Retry-After": "1.5"})
        return Response("", content_type="text/html")

    site.robots("")
    site.page("/", *(f"/{number}" for number in range(300)))
    site.fallback = busy_once
    assert summary_of(site.url(), "--processes", 2, "--threads", 2, "--per-host", 4)["pages"] == 301
    # The margin is for a loaded machine; the simulated tests hold the half second exactly.
    assert not [hit for hit in site.log if 1 < hit.time - refused[0] < 1.5]
    assert site.log[-1].time > refused[0] + 1.5


def test_a_sitemap_on_another_host_is_read_for_the_urls_in_scope(site, make_site):
    other = make_site()
    site.robots(f"Sitemap: {other.url('/index.xml')}")
    index = urlset(other.url("/part.xml"), kind="sitemap", root="sitemapindex")
    other.serve("/index.xml", index, content_type="text/xml")
    other.serve("/part.xml", urlset(site.page("/orphan"), other.page("/")), content_type="text/xml")
    assert summary_of(site.page("/"), "--sitemap")["pages"] == 2
    assert other.requested() == ["/index.xml", "/part.xml"]


@pytest.mark.parametrize(("part", "pages"), [("0-9/100", 1), ("0-9/*", 1), ("0-9/10", 2)])
def test_a_part_of_a_page_is_no_page(site, part, pages):
    site.serve("/a", "0123456789", 206, {"Content-Range": f"bytes {part}"})
    assert summary_of(site.page("/", "/a"), "--retries", 0)["pages"] == pages


@pytest.mark.parametrize("mode", MODES[:2])
def test_a_304_brings_its_headers_to_the_stored_page(site, mode):
    site.serve("/", html(site.page("/a")), headers={"ETag": '"1"', "X-Kept": "yes"})
    summary_of(site.url(), *mode)
    site.serve("/", status=304)
    assert summary_of(site.url(), "--refresh", *mode)["pages"] == 2
    site.serve("/", status=304, headers={"X-Robots-Tag": "noindex, nofollow"})
    summary = summary_of(site.url(), "--refresh", *mode)
    assert (summary["pages"], summary["unchanged"]) == (1, 1)
    with open_crawl("test.crawl") as crawl:
        [page] = crawl.pages()
    assert page.noindex
    assert ("X-Kept", "yes") in page.headers


def test_a_redirect_may_ask_for_a_pause(site):
    site.serve("/", status=302, headers={"Location": site.page("/ready"), "Retry-After": "0.4"})
    summary_of(site.url())
    assert site.log[-1].time - site.log[-2].time >= 0.4


def test_a_page_about_a_file_is_crawled(site):
    about = ["/wiki/File:Map.jpg", "/wiki/Datei%3AKarte.png", "/repo/blob/main/logo.png"]
    summary = summary_of(site.page("/", *map(site.page, about), "/images/Map.jpg"))
    assert (summary["pages"], summary["skipped"]) == (4, {"binary-extension": 1})


@pytest.mark.parametrize("mode", MODES[:2])
@pytest.mark.parametrize(
    ("types", "expected"),
    [
        ("pdf", "/a.pdf /download"),
        ("json, .MD", "/data /notes.md"),
        ("image/*", "/b.png"),
        ("all", "/a.pdf /b.png /c.zip /data /download /notes.md"),
    ],
)
def test_linked_files_are_stored_by_extension_or_type(site, mode, types, expected):
    served = {"/a.pdf": "application/octet-stream", "/download": "application/pdf"}
    served |= {"/b.png": "image/png", "/c.zip": "application/zip"}
    served |= {"/data": "application/json", "/notes.md": "text/markdown"}
    for path, content_type in served.items():
        site.serve(path, path, content_type=content_type)
    summary = summary_of(site.page("/", *served), "--files", types, *mode)
    assert (summary["pages"], summary["files"]) == (1, len(expected.split()))
    with open_crawl("test.crawl") as crawl:
        assert [file.body.decode() for file in crawl.files()] == expected.split()
    assert ("/c.zip" in site.requested()) == (types == "all")


@pytest.mark.parametrize(
    ("body", "code", "option"),
    [
        (
            html("/a", "/b", body="<meta name=robots content=nofollow>"),
            "nofollow",
            "--ignore-nofollow",
        ),
        ("<div id=root></div><script src=/app.js></script>", "needs-javascript", "--render"),
    ],
)
def test_a_thin_crawl_names_its_cause_and_the_option_that_helps(site, body, code, option):
    [warning] = summary_of(site.serve("/", body))["warnings"]
    assert (warning["code"], option in warning["message"]) == (code, True)
    assert option in pagecrawl("status", "test.crawl").out


def test_an_ordinary_crawl_has_no_warning(site):
    article = "<script src=/app.js></script><a rel=nofollow href=/login></a>" + "Words. " * 40
    paths = [site.page(f"/{number}", body=article) for number in range(5)]
    summary = summary_of(site.page("/", *paths, "/missing"))
    assert (summary["complete"], summary["warnings"]) == (True, [])
