from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagecrawl.fetch.cookies import MAX_COOKIES_PER_DOMAIN
from pagecrawl.fetch.session import Session
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Response
from tests.properties import seeded

SITE = "http://www.site.test/"
COOKIE_FILE = (
    "# Netscape HTTP Cookie File\n\n"
    ".site.test\tTRUE\t/\tFALSE\t0\ta\tone two\n"
    "#HttpOnly_www.site.test\tFALSE\t/\tFALSE\t99999999999\tb\té\n"
    "www.site.test\tFALSE\t/\tFALSE\t0\tempty\t\n"
    "www.site.test\tFALSE\t/\tFALSE\t1000\told\t1\n"
    "www.site.test\tFALSE\t/\tTRUE\t0\tsecure\t1\n"
    "site.test\tFALSE\t/\tFALSE\t0\tparent\t1\n"
)


def make_session(*seeds, **options):
    return Session(Config.from_options(**options), seeds)


def setting(*cookies, **fields):
    return Response(200, tuple(("Set-Cookie", each) for each in cookies), **fields)


def basic(text):
    return (("Authorization", "Basic " + b64encode(text.encode()).decode()),)


@pytest.mark.parametrize(
    ("seed", "url", "sent"),
    [
        ("http://a.test/x", "http://a.test/y", True),
        ("http://a.test/", "https://a.test/", True),
        ("http://a.test:81/", "https://a.test:81/", True),
        ("https://a.test/", "http://a.test/", False),
        ("http://a.test/", "http://a.test:81/", False),
        ("http://a.test:81/", "https://a.test/", False),
        ("http://a.test/", "http://www.a.test/", False),
        ("http://a.test/", "http://a.test.b.test/", False),
    ],
)
def test_credentials_go_to_the_seeds_hosts_alone(seed, url, sent):
    session = make_session(seed, auth="me:pä", header="X-Key: 1")
    assert session.headers_for(url) == ((("X-Key", "1"), *basic("me:pä")) if sent else ())


def test_a_seeds_password_is_for_its_own_host():
    session = make_session("http://you:p%40ss@a.test/", "http://a.test/b", "b.test", auth="me:x")
    assert session.headers_for("http://a.test/") == basic("you:p@ss")
    assert session.headers_for("http://b.test/") == basic("me:x")
    assert make_session("http://you:x@a.test/", "b.test").headers_for("http://b.test/") == ()


def test_given_headers_join_cookies_and_replace_auth():
    session = make_session(SITE, auth="me:x", header=["authorization: Bearer t", "Cookie: a=1"])
    session.remember(SITE, setting("b=2"))
    assert session.headers_for(SITE) == (("authorization", "Bearer t"), ("Cookie", "a=1; b=2"))


@pytest.mark.parametrize(
    ("source", "cookie", "url", "sent"),
    [
        ("http://127.0.0.1:81/", "a=1", "http://127.0.0.1:82/x", True),
        ("http://127.0.0.1/", "a=1; Domain=127.0.0.1", "http://127.0.0.1/", True),
        ("http://127.0.0.1/", "a=1; Domain=0.0.1", "http://127.0.0.1/", False),
        ("http://[::1]/", "a=1", "http://[::1]/", True),
        ("http://localhost/", "a=1; Domain=localhost", "http://localhost/", True),
        ("http://site.test/", "a=1", SITE, False),
        (SITE, "a=1; DOMAIN=.Site.test", "http://shop.site.test/", True),
        (SITE, "a=1; Domain=other.test", "http://other.test/", False),
        (SITE, "a=1; Domain=test", "http://other.test/", False),
        ("http://a.co.uk/", "a=1; Domain=co.uk", "http://b.co.uk/", False),
        ("http://a.github.io/", "a=1; Domain=github.io", "http://b.github.io/", False),
        (SITE + "docs/x", "a=1", SITE + "docs/y", True),
        (SITE + "docs/x", "a=1", SITE + "docs2", False),
        (SITE + "docs/x", " a = 1 ; path=/; HttpOnly; SameSite=Lax", SITE, True),
        ("https://site.test/", "a=1; Secure", "https://site.test/", True),
        ("https://site.test/", "a=1; Secure", "http://site.test/", False),
        ("http://site.test/", "a=1; Secure", "https://site.test/", False),
        (SITE, "a=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", SITE, False),
        (SITE, "a=1; Expires=Fri, 31 Dec 9999 23:59:59 GMT", SITE, True),
        (SITE, "a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", SITE, True),
        (SITE, "a=1; Expires=soon; Max-Age=x", SITE, True),
        (SITE, "a=1\x01", SITE, False),
    ],
)
def test_where_a_cookie_goes(source, cookie, url, sent):
    session = make_session()
    session.remember(source, setting(cookie))
    assert session.headers_for(url) == ((("Cookie", "a=1"),) if sent else ())


def test_cookies_are_replaced_deleted_and_ordered_by_path():
    session = make_session()
    session.remember(SITE, setting("a=1", "b=2", "c=3; Path=/x"))
    session.remember(SITE, setting('a="x=y"', "b=; Max-Age=0"))
    assert session.headers_for(SITE + "x") == (("Cookie", 'c=3; a="x=y"'),)


def test_a_site_cannot_fill_the_jar():
    session = make_session()
    session.remember(SITE, setting(*(f"c{n}=1" for n in range(999)), "big=" + "x" * 5000))
    ((_, header),) = session.headers_for(SITE)
    assert header.count("=") == MAX_COOKIES_PER_DOMAIN and header.endswith("c998=1")


@pytest.mark.parametrize(("no_cookies", "source"), [(True, "network"), (False, "cache")])
def test_cookies_that_are_not_kept(no_cookies, source):
    session = make_session(no_cookies=no_cookies)
    session.remember(SITE, setting("a=1", source=source))
    assert session.headers_for(SITE) == ()


WORDS = ["a=1", "; Expires=", "; Max-Age=", "; Domain=", "1 Jan ", "9" * 30, "2020 ", "1:2:3 ", "."]


@seeded(200)
@given(st.lists(st.sampled_from(WORDS) | st.text(st.characters(max_codepoint=255), max_size=3)))
def test_any_set_cookie_gives_a_header_fit_to_send(words):
    session = make_session()
    session.remember(SITE, setting("".join(words)))
    assert not any(set(value) & set("\r\n\0") for _, value in session.headers_for(SITE))


@pytest.mark.parametrize(
    "data",
    [
        COOKIE_FILE.encode(),
        COOKIE_FILE.encode("utf-8-sig"),
        COOKIE_FILE.replace("\n", "\r\n").encode("utf-16"),
        COOKIE_FILE.replace("\t", "    ").encode(),
        COOKIE_FILE.replace("\t\n", "\n").replace("FALSE", "false").encode(),
        COOKIE_FILE.replace("\t0\t", "\t\t").encode(),
        COOKIE_FILE.replace("\n", " \t\n").encode(),
    ],
    ids=["clean", "bom", "utf16", "spaces", "stripped", "no-expiry", "padded"],
)
def test_a_cookie_file_as_people_save_it(tmp_path, data):
    (tmp_path / "cookies.txt").write_bytes(data)
    headers = make_session(SITE, cookies="cookies.txt").headers_for(SITE)
    assert headers == (("Cookie", "b=\xc3\xa9; empty=; a=one two"),)


@pytest.mark.parametrize(
    "line", ["a=secret", '[{"value": "secret"}]', "a.test\tTRUE\t/\tFALSE\tsoon\ta\tsecret"]
)
def test_a_bad_line_is_named_by_number_and_not_shown(tmp_path, line):
    (tmp_path / "cookies.txt").write_text(f"# cookies\n{line}\n")
    with pytest.raises(UsageError, match="line 2") as caught:
        make_session(cookies="cookies.txt")
    assert "secret" not in str(caught.value)


def test_a_missing_cookie_file_is_a_usage_error():
    with pytest.raises(UsageError, match=r"cannot read gone\.txt: no such file"):
        make_session(cookies="gone.txt")


def test_a_cookie_that_is_not_utf8_is_refused_by_line(tmp_path):
    text = "# café\nsite.test\tFALSE\t/\tFALSE\t0\tname\tseñor\n"
    (tmp_path / "cookies.txt").write_bytes(text.encode("cp1252"))
    with pytest.raises(UsageError, match=r"line 2: .*save the file as UTF-8"):
        Session(Config(cookies="cookies.txt"), [])
