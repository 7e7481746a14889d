import json

import pytest

from pagecrawl.model import urls
from pagecrawl.model.errors import UsageError
from pagecrawl.parse.resolver import Resolver

BASE = "http://site.test/a/b?old"


def is_web_case(case):
    """Gives an http(s) URL, or fails where one was meant."""
    if not case.get("failure"):
        return case["protocol"] in ("http:", "https:")
    written = case["input"].strip().lower()
    return written.startswith(("http:", "https:")) or (case["base"] or "").startswith("http")


def test_web_platform_cases(conformance):
    cases = json.loads((conformance / "wpt-url/urltestdata.json").read_bytes())
    cases = [case for case in cases if isinstance(case, dict) and is_web_case(case)]
    assert len(cases) == 443
    resolver = Resolver()
    for case in cases:
        expected = case.get("href")
        assert urls.resolve(case["base"], case["input"]) == expected, case
        found = resolver.resolve_all(case["base"] or "about:blank", [case["input"]], "utf-8")
        assert found == [expected and urls.canonical(expected)], case


@pytest.mark.parametrize(
    ("href", "encoding", "expected"),
    [
        ("/è?q=è#è", "windows-1252", "/%C3%A8?q=%E8#%C3%A8"),
        ("/b?q=è", "utf-16le", "/b?q=%C3%A8"),
        ("/b?q=日", "windows-1252", "/b?q=%26%2326085%3B"),
        ("/b?q=日本", "shift_jis", "/b?q=%93%FA%96{"),
        ("/b#?è", "windows-1252", "/b#?%C3%A8"),
        ("/\ud800", "utf-8", "/%EF%BF%BD"),
    ],
)
def test_only_the_query_is_in_the_encoding_of_the_page(href, encoding, expected):
    assert urls.resolve(BASE, href, encoding) == "http://site.test" + expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("/a;jsessionid=1F.node2?x=1#top", "/a?x=1"),
        ("/a;JSESSIONID=1/b", "/a/b"),
        ("/a?PHPSESSID=1", "/a"),
        ("/a?PHPSESSID=1&x=%7e&y", "/a?x=%7e&y"),
        ("/a?x=1&PHPSESSID=1&y=2", "/a?x=1&y=2"),
        ("/a?x=1&CFID=12&CFTOKEN=34", "/a?x=1"),
    ],
)
def test_session_ids_are_dropped(written, expected):
    assert urls.canonical("http://me:secret@site.test" + written) == "http://site.test" + expected


@pytest.mark.parametrize("rest", ["/?sid=4&sessionid=7&cfid=1", "/@me?to=a@b", "/?", "/sess=1?"])
def test_all_else_stays_as_written(rest):
    assert urls.canonical("http://site.test" + rest) == "http://site.test" + rest


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (" Site.test\n", "http://site.test/"),
        ("localhost:8000", "http://localhost:8000/"),
        ("//site.test/a", "http://site.test/a"),
        ("[::1]:80/a", "http://[::1]/a"),
        ("HTTPS://bücher.test", "https://xn--bcher-kva.test/"),
        ("me:secret@site.test", "https://me:secret@site.test/"),
        ("site.test/?u=http://b.test", "http://site.test/?u=http://b.test"),
    ],
)
def test_seeds_as_typed(typed, expected):
    assert urls.seed_url(typed) == expected


@pytest.mark.parametrize(
    "typed",
    [
        *("", "http://", "two words", "./index.html", "/index.html", "http//site.test", "a,b"),
        *("mailto:me@site.test", "file:///a", "site.test:99999", "ftp://me:secret@site.test"),
        *("http://me:secret@", "http://me:secret/1@site.test", "http://me:secret"),
    ],
)
def test_bad_seeds_are_refused_without_their_password(typed):
    with pytest.raises(UsageError) as caught:
        urls.seed_url(typed)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("/caf\xc3\xa9#x", "http://site.test/caf%C3%A9"),
        ("caf\xe9?\xe9", "http://site.test/a/caf%E9?%E9"),
        ("//b\xc3\xbccher.test", "http://xn--bcher-kva.test/"),
        ("app://open", "app://open"),
        ("http://", None),
    ],
)
def test_redirect_targets(location, expected):
    assert urls.redirect_target(BASE, location) == expected


@pytest.mark.parametrize(
    ("origin", "host", "hostname"),
    [("http://a", "a", "a"), ("https://a:8", "a:8", "a"), ("http://[::1]:8", "[::1]:8", "::1")],
)
def test_parts(origin, host, hostname):
    url = origin + "/b/c?d/e"
    assert (urls.origin_of(url), urls.host_of(url)) == (origin, host)
    assert urls.hostname_of(url) == hostname
    assert (urls.path_of(url), urls.directory_of(url)) == ("/b/c", origin + "/b/")


@pytest.mark.parametrize(
    ("url", "server"),
    [
        ("https://a.b.example.co.uk/", "example.co.uk"),
        ("http://a.example.org:81/", "example.org:81"),
        ("http://www.shop.xn--55qx5d.cn/", "shop.xn--55qx5d.cn"),
        ("http://me.github.io/", "me.github.io"),
        ("http://10.0.0.1/", "10.0.0.1"),
    ],
)
def test_the_server_of_a_url(url, server):
    assert urls.server_of(url) == server
