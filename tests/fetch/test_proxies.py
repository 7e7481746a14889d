import math

import pytest

from pagecrawl.fetch import routes
from pagecrawl.fetch.job import check_settings
from pagecrawl.fetch.routes import Router, split_url
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Request
from tests.fetch.proxyservers import PASSWORD, USER, microsocks, tinyproxy, tls_front
from tests.rawserver import RawServer, answer, drip

each_proxy = pytest.mark.parametrize("scheme", ["http", "https", "socks5", "socks5h"])


@pytest.fixture(scope="module")
def ports(tmp_path_factory, server_context):
    with (
        tinyproxy(tmp_path_factory.mktemp("proxy")) as http,
        tls_front(server_context, http) as https,
        microsocks() as socks,
    ):
        yield {"http": http, "https": https, "socks5": socks, "socks5h": socks}


@pytest.fixture(params=["raw", "secure"])
def server(request):
    return request.getfixturevalue(request.param)


def proxy_url(scheme, port, password=PASSWORD):
    return f"{scheme}://{USER}:{password}@127.0.0.1:{port}"


@each_proxy
def test_pages_load_through_a_proxy(ports, server, make_loader, ca_bundle, scheme):
    loader = make_loader(proxy=proxy_url(scheme, ports[scheme]), ca_bundle=ca_bundle)
    pages = loader.load_page([Request(server.script("/a?b", answer(b"x" * 99_999)))] * 3, math.inf)
    assert [unpack(page.packed) for page in pages] == [b"x" * 99_999] * 3
    assert b"proxy-authorization" not in b"".join(server.requests).lower()


@each_proxy
def test_a_wrong_password_loads_nothing(ports, server, make_loader, ca_bundle, scheme):
    loader = make_loader(proxy=proxy_url(scheme, ports[scheme], "wrong"), ca_bundle=ca_bundle)
    result = loader.load(Request(server.script("/", answer())))
    # Where other proxies say 407, tinyproxy says 401, which could as well be the site's answer.
    assert result[0] in ("proxy", 401) and "wrong" not in str(result)
    assert server.connections == 0


def test_a_407_is_the_proxys_fault(raw, make_loader):
    raw.fallback = [answer(status="407 Proxy Authentication Required")]
    loader = make_loader(proxy=proxy_url("http", raw.port, "p%40ss"), insecure=True)
    assert loader.load(Request("http://site.test/")).kind == "proxy"
    failure = loader.load(Request("https://site.test/"))
    assert failure.kind == "proxy" and "407" in failure.message
    assert raw.targets() == ["http://site.test/", "site.test:443"]
    assert all(b"Proxy-Authorization: Basic bWU6cEBzcw==" in each for each in raw.requests)


@each_proxy
def test_a_dead_proxy_is_named(raw, make_loader, closed_port, scheme):
    loader = make_loader(proxy=proxy_url(scheme, closed_port), insecure=True)
    way = f"127.0.0.1:{raw.port} through the proxy 127.0.0.1:{closed_port}"
    failure = loader.load(Request(raw.origin + "/"))
    assert failure == ("proxy", f"cannot reach {way}: connection refused")


@each_proxy
def test_the_sites_certificate_is_checked_through_a_proxy(
    ports, secure, make_loader, ca_bundle, scheme
):
    loader = make_loader(proxy=proxy_url(scheme, ports[scheme]), ca_bundle=ca_bundle)
    assert loader.load(Request(f"https://localhost:{secure.port}/")).kind == "tls"


def test_an_https_proxys_certificate_is_checked(ports, server, make_loader):
    failure = make_loader(proxy=proxy_url("https", ports["https"])).load(Request(server.origin))
    assert failure.kind == "proxy" and "--ca-bundle" in failure.message


def test_the_deadline_holds_for_tls_inside_tls(ports, secure, server_context, make_loader):
    with tls_front(server_context, ports["http"], pause=0.01) as port:
        loader = make_loader(proxy=proxy_url("https", port), insecure=True, timeout=0.3)
        assert "timed out" in loader.load(Request(secure.origin)).message
    assert secure.requests == []


def test_the_deadline_holds_against_a_proxy_that_drips_its_answer_to_connect(raw, make_loader):
    raw.fallback = drip(answer(b"", "X: " + "x" * 500))
    loader = make_loader(proxy=raw.origin, insecure=True, timeout=0.2)
    failure = loader.load(Request("https://[::1]/"))
    assert failure.kind == "proxy" and "timed out" in failure.message
    assert raw.requests == [b"CONNECT [::1]:443 HTTP/1.1\r\nHost: [::1]:443\r\n\r\n"]


def test_a_proxy_that_speaks_no_http_is_at_fault(raw, make_loader):
    raw.fallback = [b"SSH-2.0-OpenSSH\r\n"]
    failure = make_loader(proxy=raw.origin, insecure=True).load(Request("https://site.test/"))
    assert failure.kind == "proxy" and "not HTTP" in failure.message


def test_proxies_take_turns(raw, make_loader):
    with RawServer() as other:
        loader = make_loader(proxy=[raw.origin, f"127.0.0.1:{other.port}"])
        loader.load_page([Request("http://site.test/")] * 6, math.inf)
    assert raw.targets() == other.targets() == ["http://site.test/"] * 3
    assert raw.connections == other.connections == 1


def test_a_private_proxy_is_allowed_but_no_evidently_private_site(raw, make_loader):
    loader = make_loader(proxy=raw.origin, allow_private=False)
    for host in ("127.0.0.1", "localhost", "[::1]"):
        assert loader.load(Request(f"http://{host}:{raw.port}/")).kind == "private-address"
    assert loader.load(Request("http://site.test/")).status == 404
    assert raw.targets() == ["http://site.test/"]


def test_socks5_resolves_here_and_judges_the_address(ports, raw, make_loader, names):
    names["site.test"] = ["127.0.0.1"]
    request = Request(f"http://site.test:{raw.port}/")
    proxy = proxy_url("socks5", ports["socks5"])
    assert make_loader(proxy=proxy, allow_private=False).load(request).kind == "private-address"
    assert make_loader(proxy=proxy).load(request).status == 404


def test_a_proxy_variable_is_used_unless_the_option_is_given(raw, make_loader, monkeypatch):
    monkeypatch.setenv("http_proxy", raw.origin)
    make_loader().load(Request("http://site.test/variable"))
    with RawServer() as other:
        make_loader(proxy=other.origin).load(Request("http://site.test/option"))
    assert raw.targets() + other.targets() == [
        "http://site.test/variable",
        "http://site.test/option",
    ]


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"https_proxy": "a"}, "https://site.test/", "a"),
        ({"https_proxy": "a"}, "http://site.test/", "all"),
        ({"HTTP_PROXY": "a"}, "http://site.test/", "a"),
        ({"HTTP_PROXY": "a", "REQUEST_METHOD": "GET"}, "http://site.test/", "all"),
        ({"no_proxy": "*"}, "http://site.test/", None),
        ({"NO_PROXY": "x, .Site.test"}, "http://www.site.test/", None),
        ({"no_proxy": "site.test"}, "http://website.test/", "all"),
        ({"no_proxy": "site.test:81"}, "http://site.test:81/", None),
        ({"no_proxy": "site.test:81"}, "http://site.test/", "all"),
        ({"no_proxy": "127.0.0.0/8"}, "http://127.0.0.9/", None),
        ({"no_proxy": "::1"}, "http://[::1]:8000/", None),
    ],
)
def test_the_proxy_variables(monkeypatch, variables, url, proxy):
    for name, value in {"all_proxy": "all", **variables}.items():
        monkeypatch.setenv(name, value)
    chosen = Router(()).route(split_url(url)[0]).proxy
    assert (chosen and chosen.host) == proxy


@pytest.mark.parametrize(
    "url", ["ftp://me:secret@a", "me:secret", "http://me:secret/x@a", "http://", "a b", "[::1"]
)
def test_a_bad_proxy_is_a_usage_error_without_its_password(url, monkeypatch):
    with pytest.raises(UsageError, match="--proxy") as caught:
        check_settings(Config(proxy=(url,)))
    assert "secret" not in str(caught.value)
    monkeypatch.setenv("https_proxy", url)
    with pytest.raises(UsageError, match="https_proxy"):
        check_settings(Config())


def test_a_missing_socks_extra_is_named(monkeypatch):
    monkeypatch.setattr(routes, "find_spec", lambda name: None)
    with pytest.raises(UsageError, match="socks extra: pip install PySocks"):
        check_settings(Config(proxy=("socks5://localhost",)))
