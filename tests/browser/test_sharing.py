"""What one page has loaded, or has been given, and another may or may not have."""

import ssl
from email.utils import formatdate
from pathlib import Path
from time import time

import pytest
import trustme
from werkzeug import Response

from pagecrawl import open_crawl
from tests import optional
from tests.browser.pages import PROSE, app, rendered, scripted, shown

SCRIPT = "text/javascript"


def texts():
    with open_crawl("test.crawl") as crawl:
        return {page.url: shown(page) for page in crawl.pages()}


@pytest.mark.parametrize("cache", [(), ("--cache", "cache")])
@pytest.mark.parametrize(
    "credentials", [("--auth", "me:pw"), ("--header", "X-Key: 1"), ("--cookies", "cookies.txt")]
)
def test_another_site_never_gets_the_signed_in_script(site, make_site, credentials, cache):
    def me(request):
        is_user = {"Authorization", "X-Key", "Cookie"} & set(request.headers.keys())
        return Response(
            f"document.write('{'alice' if is_user else 'nobody'}')", content_type=SCRIPT
        )

    Path("cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\t1\n")
    other = make_site(host="127.0.0.2")
    body = f"{PROSE}<script src={site.handle('/me.js', me)}></script>"
    site.page("/", other.page("/", site.page("/later", body=body), body=body), body=body)
    for offline in [(), ("--offline",)] if cache else [()]:
        rendered(site.url(), "--scope", "any", *credentials, *cache, *offline)
        is_alice = {url: "alice" in text for url, text in texts().items()}
        assert is_alice == {site.url(): True, other.url(): False, site.url("/later"): True}
        assert "nobody" in texts()[other.url()]
    assert site.requested().count("/me.js") == 2


@pytest.mark.parametrize("vary", [{"Vary": "Origin"}, {}])
def test_a_module_from_another_host_serves_two_origins(make_site, vary):
    def module(request):
        headers = {"Access-Control-Allow-Origin": request.headers["Origin"], **vary}
        return Response("document.body.append('filled')", 200, headers, content_type=SCRIPT)

    body = f"{PROSE}<script type=module src={make_site().handle('/app.js', module)}></script>"
    seeds = [make_site().page("/", body=body) for _ in "12"]
    for cache in ((), ("--cache", "cache"), ("--cache", "cache", "--offline")):
        rendered(*seeds, *cache)
        assert ["filled" in text for text in texts().values()] == [True, True]


def test_a_shared_script_that_varies_by_a_cookie_is_fetched_anew(site):
    def greeting(request):
        script = f"document.write('in-{request.cookies['lang']}')"
        return Response(script, 200, {"Vary": "Cookie"}, content_type=SCRIPT)

    site.handle("/hello.js", greeting)
    for path, lang, link in (("/", "en", "/2"), ("/2", "en", "/3"), ("/3", "de", "/")):
        body = f"{PROSE}<script src=/hello.js></script><a href={link}>.</a>"
        site.serve(path, body, headers={"Set-Cookie": f"lang={lang}"})
    _, pages = rendered(site.url(), "--cache", "cache")
    assert "in-en" in shown(pages["/2"]) and "in-de" in shown(pages["/3"])
    assert site.requested().count("/hello.js") == 2


def test_a_page_and_the_data_at_its_url_are_cached_apart(site):
    page = scripted("get('/', {headers: {'X-Data': '1'}}).then(show)")
    site.handle(
        "/",
        lambda request: Response(
            "rows" if "X-Data" in request.headers else page, 200, {"Vary": "X-Data"}, "text/html"
        ),
    )
    for offline in ((), ("--offline",)):
        _, pages = rendered(site.url(), "--cache", "cache", *offline)
        assert shown(pages["/"]).endswith("rows") and b"<script>" in pages["/"].body


@pytest.mark.parametrize("program", ["chromium-headless-shell", "chromium"])
@pytest.mark.parametrize("api_is_seed", [False, True])
def test_a_cookie_goes_across_sites_if_it_says_so(make_site, program, api_is_seed):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "127.0.0.2").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    site, api = (make_site(host=f"127.0.0.{n}", ssl_context=context) for n in "12")
    cors = {"Access-Control-Allow-Origin": site.origin, "Access-Control-Allow-Credentials": "true"}
    cookies = [("Set-Cookie", f"{each}=1; Secure; SameSite={each}") for each in ("None", "Lax")]
    ask = "get('%s', {credentials: 'include'})"
    second = app(site, "/2", ask % api.serve("/data", headers=cors))
    api.serve("/", f"<a href={second}>.</a>", headers=[*cookies, *cors.items()])
    seed = api.url() if api_is_seed else app(site, "/", ask % api.url(), PROSE + "<a href=/2>.</a>")
    rendered(
        seed, "--scope", "any", "--ca-bundle", "ca.pem", "--browser", optional.program(program)
    )
    assert [hit.headers.get("Cookie") for hit in api.log if hit.path == "/data"] == ["None=1"]


def test_a_script_waits_for_a_retry_after_that_is_a_date(site):
    def busy_once(request):
        if site.requested().count("/api") > 1:
            return Response("rows")
        return Response("", 429, {"Retry-After": formatdate(time() + 3, usegmt=True)})

    site.handle("/api", busy_once)
    _, pages = rendered(app(site, "/", "get('/api').then(show)"))
    first, second = (hit.time for hit in site.log if hit.path == "/api")
    assert second - first >= 2 and "rows" in shown(pages["/"])
