"""What goes over the wire: transfer codings, header bytes, and the requests of a link check."""

import gzip
import zlib

import pytest

from pagecrawl.fetch import transport
from pagecrawl.fetch.codings import decode
from pagecrawl.fetch.loader import Loader
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.records import Request
from tests.commands import pagecrawl
from tests.rawserver import CLOSE, answer, head

PAGE = b"<p>hello" * 100


def chunked(data):
    return b"%x\r\n%b\r\n0\r\n\r\n" % (len(data), data)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (["Transfer-Encoding: gzip, chunked"], chunked(gzip.compress(PAGE))),
        (
            ["Transfer-Encoding: Deflate", "Transfer-Encoding: Chunked"],
            chunked(zlib.compress(PAGE)),
        ),
        (["Transfer-Encoding: gzip", "Content-Length: 5"], gzip.compress(PAGE)),
        (["Transfer-Encoding: identity", f"Content-Length: {len(PAGE)}"], PAGE + b"junk"),
        (
            ["Transfer-Encoding: gzip, chunked", "Content-Encoding: deflate"],
            chunked(gzip.compress(zlib.compress(PAGE))),
        ),
    ],
    ids=["gzip", "two headers", "not chunked", "identity", "both kinds"],
)
def test_transfer_codings_are_undone(raw, loader, headers, body):
    response = loader.load(Request(raw.script("/", head(*headers) + body, CLOSE)))
    assert unpack(response.packed) == PAGE


def test_a_cut_transfer_coding_is_no_page(raw, loader):
    message = head("Transfer-Encoding: gzip, chunked") + chunked(gzip.compress(PAGE)[:-9])
    assert loader.load(Request(raw.script("/", message))).kind == "truncated"


def test_decoding_needs_no_socket():
    data = gzip.compress(PAGE)
    assert b"".join(decode(iter([data[:20], data[20:]]), "gzip")) == PAGE


def test_header_bytes_arrive_as_they_were_sent(raw, loader):
    lines = ["Link: </città>".encode(), "X-Größà: à".encode(), b"X-Byte: \xe9\x85"]
    url = raw.script("/", answer(PAGE, *(line.decode("latin-1") for line in lines)))
    headers = loader.load(Request(url)).headers[1:4]
    assert [": ".join(header).encode("latin-1") for header in headers] == lines


def test_a_check_does_not_wait_out_a_head_that_hangs(raw, loader, monkeypatch):
    monkeypatch.setattr(transport, "HEAD_SECONDS", 0.2)
    url = raw.script(
        "/", lambda sock: [60 if raw.requests[-1].startswith(b"HEAD") else 0.4], answer()
    )
    assert loader.load(Request(url, "check")).status == 200
    assert [request.split()[0] for request in raw.requests] == [b"HEAD", b"GET"]


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [
        ("page", b"Accept-Language:"),
        ("check", b"Accept-Language: en"),
        ("check", b"Sec-Fetch-Mode:"),
    ],
)
def test_a_server_that_wants_a_browsers_headers_gets_them(raw, loader, kind, wanted):
    url = raw.script(
        "/", lambda sock: [answer(b"")] if wanted in raw.requests[-1] else raw.fallback
    )
    assert loader.load(Request(url, kind)).status == 200


@pytest.mark.parametrize("proxy", ["socks://127.0.0.1:{}", "unheard-of://127.0.0.1:{}"])
def test_an_exempt_host_is_reached_whatever_the_proxy_variable_holds(
    site, make_loader, monkeypatch, closed_port, proxy
):
    monkeypatch.setenv("all_proxy", proxy.format(closed_port))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert pagecrawl(site.page("/"), "--sequential", "--json").json["pages"] == 1
    assert make_loader().load(Request("http://site.test/")).kind == "proxy"


def test_the_demo_goes_past_a_proxy(raw, monkeypatch):
    monkeypatch.setenv("http_proxy", raw.origin)
    result = pagecrawl("demo", "--pages=5", "--latency=0", "--processes=2", "--json").json
    assert (result["sequential"]["pages"], result["pool"]["pages"], raw.requests) == (5, 5, [])


def test_idle_connections_are_bounded_by_address_whatever_their_names(raw):
    """One worker of 25 has a share of two."""
    loader = Loader(Config(allow_private=True), workers=25)
    for name in "abcbca":
        loader.load(Request(f"http://{name}.localhost:{raw.port}/"))
    assert raw.connections == 4
    for _ in range(2):
        loader.load(Request(f"http://a.localhost:{raw.port}/", keep_alive=False))
    loader.close()
    assert raw.connections == 5
