"""Credentials travel in clear only to a seed that was written with http://."""

import pytest

from pagecrawl import Downloader, LoadError, load_page
from pagecrawl.fetch.session import Session
from pagecrawl.model.config import Config
from pagecrawl.model.records import Response
from pagecrawl.run.seeds import resolve_seeds
from tests.commands import pagecrawl, summary_of

COOKIES = ".site.test\tTRUE\t/\tFALSE\t0\tuser\tsecret\n"


@pytest.fixture(autouse=True)
def cookie_file(tmp_path, names):
    names["site.test"] = ["127.0.0.1"]
    (tmp_path / "cookies.txt").write_text(COOKIES)


@pytest.mark.parametrize(
    "credentials",
    [{"auth": "me:pw"}, {"header": "X-Key: 1"}, {"cookies": "cookies.txt"}, {"login": "a.test/in"}],
)
@pytest.mark.parametrize(
    ("seed", "url"),
    [
        ("a.test", "https://a.test/"),
        ("//a.test/x", "https://a.test/x"),
        ("a.test:8000", "https://a.test:8000/"),
        ("a.test:443", "https://a.test/"),
        ("localhost", "https://localhost/"),
        ("127.0.0.1.a.test:81", "https://127.0.0.1.a.test:81/"),
        ("localhost:8000", "http://localhost:8000/"),
        ("localhost:80", "http://localhost/"),
        ("127.0.0.1:8000/x", "http://127.0.0.1:8000/x"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("HTTP://a.test", "http://a.test/"),
    ],
)
def test_the_scheme_that_a_seed_gets(seed, url, credentials):
    assert resolve_seeds(seed, Config.from_options(**credentials))[0] == [url]


def test_a_seeds_own_password_counts_for_that_seed():
    urls, _ = resolve_seeds(["me:pw@a.test", "b.test"], Config())
    assert urls == ["https://me:pw@a.test/", "http://b.test/"]


def test_no_way_in_sends_a_bare_seed_its_password_in_clear(site, tmp_path):
    """The site speaks only http, so a request over https never gets as far as its log."""
    site.page("/")
    bare = site.url().replace("http://127.0.0.1", "site.test")
    (tmp_path / "seeds.txt").write_text(bare)
    options = "--retries", 0, "--timeout", 2
    for command in (
        (bare, "--auth", "me:pw", "--sequential"),
        ("--seeds", "seeds.txt", "--auth", "me:pw", "--sequential"),
        (f"me:pw@{bare}", "--sequential"),
        (bare, "--login", bare, "--sequential"),
        ("get", bare, "--cookies", "cookies.txt"),
    ):
        output = pagecrawl(*command, *options)
        assert output.status and "https://site.test" in output.err, command
    assert load_page(bare, auth="me:pw", retries=0, timeout=2)[1] is None
    with pytest.raises(LoadError), Downloader(auth="me:pw", num_retries=0, timeout=2) as download:
        download(bare)
    assert site.log == []


@pytest.mark.parametrize("scheme", ["", "http://"])
def test_a_link_check_knows_whether_the_crawls_seed_said_http(site, scheme):
    site.page("/", "/file.zip")
    summary_of(site.url().replace("http://127.0.0.1", scheme + "site.test"))
    pagecrawl("links", "test.crawl", "--check", "--auth", "me:pw", "--sequential")
    sent = {"Authorization" in hit.headers for hit in site.log if hit.path == "/file.zip"}
    assert sent == {bool(scheme)}


@pytest.mark.parametrize(
    ("seed", "url", "sent"),
    [
        ("https://site.test/", "https://shop.site.test/", True),
        ("https://site.test/", "http://site.test/", False),
        ("http://site.test/", "http://site.test/", True),
        ("http://site.test/", "http://www.site.test/", True),
        ("http://site.test/", "http://shop.site.test/", False),
        ("http://site.test/", "http://site.test:81/", False),
    ],
)
def test_where_the_users_cookies_go(seed, url, sent):
    session = Session(Config(cookies="cookies.txt"), [seed])
    assert session.headers_for(url) == ((("Cookie", "user=secret"),) if sent else ())
    assert bool(session.for_browser(url).cookies) is sent


def test_a_session_cookie_neither_leaves_https_nor_is_replaced_from_outside():
    secure, plain = "https://site.test/", "http://site.test/"
    session = Session(Config(auth="me:pw"), [secure])
    session.remember(secure, Response(200, (("Set-Cookie", "id=mine"),)))
    assert session.headers_for(plain) == () and not session.for_browser(plain).credentials
    session.remember(plain, Response(200, (("Set-Cookie", "id=guest"),)))
    assert session.headers_for(plain) == (("Cookie", "id=guest"),)
    assert dict(session.headers_for(secure))["Cookie"] == "id=mine"
