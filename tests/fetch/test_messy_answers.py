import gzip
import itertools
import random
import socket
import struct
import tracemalloc
import zlib

import brotli
import pytest

from pagecrawl.model.bodies import unpack, zstd
from pagecrawl.model.records import MAX_ROBOTS_SIZE, Request
from tests.rawserver import CLOSE, answer, drip, head

PAGE = b"<html>" + random.Random(1).randbytes(300_000).hex().encode() + b" " * 900_000
CHUNKED = head("Transfer-Encoding: chunked")
COMPRESSORS = {
    "gzip": lambda body: gzip.compress(body, 1),
    "deflate": lambda body: zlib.compress(body, 1),
    "br": lambda body: brotli.compress(body, quality=1),
    "zstd": zstd.compress,
}
each_coding = pytest.mark.parametrize("coding", COMPRESSORS)


def cases(names, **table):
    return pytest.mark.parametrize(names, table.values(), ids=table)


def endless(piece, pause=0):
    return lambda sock: itertools.cycle([piece, pause])


def reset(sock):
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    return [CLOSE]


@pytest.fixture
def load(raw, make_loader):
    def load(*steps, kind="page", timeout=10, **options):
        loader = make_loader(timeout=timeout, **options)
        return loader.load(Request(raw.script("/", *steps), kind))

    return load


@cases(
    "steps",
    until_close=[head() + b"hello", CLOSE],
    old_http=[b"HTTP/1.0 200\nContent-Type: text/html\n\nhello", CLOSE],
    blank_lines_first=[b"\r\n\r\n" + answer(b"hello")],
    chunks=[CHUNKED + b"2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n"],
    chunks_beat_length=[answer(b"5\r\nhello\r\n0\r\n\r\n", "Transfer-Encoding: Chunked")],
    repeated_length=[answer(b"hello", "Content-Length: 5")],
    senseless_length=[head("Content-Length: -1") + b"hello", CLOSE],
    junk_line=[answer(b"hello", "no colon here", "A b: c")],
    many_headers=[answer(b"hello", *(f"X-{number}: y" for number in range(150)))],
    in_bits=drip(answer(b"hello"), 0),
)
def test_odd_answers_load(load, steps):
    assert unpack(load(*steps).packed) == b"hello"


def test_headers_keep_their_order_and_bytes(load):
    page = load(answer(b"", "B: 1", "Location:/\xc3\xa0", "B: two", "\tlines", "C: a\x85b\0c"))
    assert page.headers[1:4] == (("B", "1"), ("Location", "/\xc3\xa0"), ("B", "two  lines"))
    assert page.header("c") == "a\x85b c"


@pytest.mark.parametrize("status", ["100 Continue", "102 Processing", "103 Early Hints"])
def test_an_interim_answer_is_passed_over(raw, loader, status):
    first = raw.script("/a", head("Link: </x>", status=status), 0.02, answer(b"first"))
    second = raw.script("/b", answer(b"second"))
    pages = [loader.load(Request(url)) for url in (first, second)]
    assert [unpack(page.packed) for page in pages] == [b"first", b"second"]
    assert (pages[0].header("link"), raw.connections) == (None, 1)


@cases(
    ("kind", "steps"),
    nothing=("reset", [CLOSE]),
    reset=("reset", [reset]),
    cut_status=("reset", [b"HTTP/1.1 2", CLOSE]),
    cut_headers=("reset", [b"HTTP/1.1 200 OK\r\nContent-Ty", CLOSE]),
    no_blank_line=("reset", [head()[:-2], CLOSE]),
    cut_body=("truncated", [answer()[:-1], CLOSE]),
    reset_in_body=("truncated", [head() + b"hello", 0.05, reset]),
    cut_chunk=("truncated", [CHUNKED + b"5\r\nhe", CLOSE]),
    no_last_chunk=("truncated", [CHUNKED + b"2\r\nhe\r\n", CLOSE]),
    negative_chunk=("truncated", [CHUNKED + b"-1\r\n", endless(b"x", 0.01)]),
    not_http=("protocol", [b"SSH-2.0-OpenSSH\r\n"]),
    two_lengths=("protocol", [answer(b"hello", "Content-Length: 2")]),
    endless_header=("protocol", [b"HTTP/1.1 200 OK\r\nA: ", endless(b"a" * 9000)]),
    endless_hints=("protocol", [endless(head(status="103 Hints") * 500)]),
    bad_checksum=(
        "protocol",
        [answer(gzip.compress(b"a")[:-8] + bytes(8), "Content-Encoding: gzip")],
    ),
    many_layers=("protocol", [answer(b"a", "Content-Encoding: " + "gzip," * 2000)]),
)
def test_broken_answers_fail_with_their_kind(load, kind, steps):
    assert load(*steps).kind == kind


@cases(
    "steps",
    silence=[60],
    headers=[b"HTTP/1.1 200 OK\r\nA: ", endless(b"a", 0.02)],
    body=[head(), endless(b"a", 0.02)],
    chunks=[CHUNKED, endless(b"1\r\na\r\n", 0.02)],
    hints=[endless(head(status="102 Wait"), 0.02)],
)
def test_the_deadline_holds_against_dripping(load, steps):
    assert load(*steps, timeout=0.15) == ("timeout", "no whole answer within 0.15 s")


@each_coding
@pytest.mark.parametrize("body", [PAGE, b"a", b""], ids=["large", "tiny", "empty"])
def test_compressed_bodies_are_decoded(load, coding, body):
    page = load(answer(COMPRESSORS[coding](body), f"Content-Encoding: {coding}"))
    assert (unpack(page.packed), page.size) == (body, len(body))


@cases(
    ("label", "body"),
    bare_deflate=("deflate", zlib.compress(b"<p>hello", wbits=-15)),
    old_name=("X-GZIP", gzip.compress(b"<p>hello")),
    two_members=("gzip", gzip.compress(b"<p>") + gzip.compress(b"hello")),
    two_frames=("zstd", zstd.compress(b"<p>") + zstd.compress(b"hello")),
    junk_after=("gzip", gzip.compress(b"<p>hello") + b"\n<!-- 0.1 s -->"),
    two_layers=("gzip, br", brotli.compress(gzip.compress(b"<p>hello"))),
    said_twice=("gzip, gzip", gzip.compress(b"<p>hello")),
    a_charset=("utf-8", b"<p>hello"),
    **{f"plain_as_{coding}": (coding, b"<p>hello") for coding in COMPRESSORS},
)
def test_oddly_labelled_bodies_load(load, label, body):
    assert unpack(load(answer(body, f"Content-Encoding: {label}")).packed) == b"<p>hello"


def test_gzip_is_decoded_though_not_asked_for(raw, loader):
    url = raw.script("/", answer(gzip.compress(b"hello"), "Content-Encoding: gzip"))
    page = loader.load(Request(url, headers=(("Accept-Encoding", "identity"),)))
    assert unpack(page.packed) == b"hello"


@each_coding
@pytest.mark.parametrize("end", [1, 5000, -1])
def test_a_cut_stream_in_intact_framing_is_truncated(load, coding, end):
    body = COMPRESSORS[coding](PAGE)[:end]
    assert load(answer(body, f"Content-Encoding: {coding}")).kind == "truncated"


@each_coding
def test_a_bomb_costs_little_more_memory_than_the_limit(load, coding):
    bomb = answer(COMPRESSORS[coding](bytes(64 * 2**20)), f"Content-Encoding: {coding}")
    tracemalloc.start()
    try:
        assert load(bomb, max_size="1M").kind == "too-large"
        assert tracemalloc.get_traced_memory()[1] < 4 * 2**20
    finally:
        tracemalloc.stop()


def test_the_size_limit_is_exact(load):
    assert load(head() + b"x" * 100, CLOSE, max_size=100).size == 100
    assert load(head() + b"x" * 101, CLOSE, max_size=100).kind == "too-large"


def test_an_announced_size_over_the_limit_fails_before_the_body(load):
    assert load(head(f"Content-Length: {2**31}")).kind == "too-large"


@cases(
    ("content_type", "steps"),
    radio=("audio/mpeg", [head(content_type="audio/mpeg"), endless(b"x" * 9000)]),
    slow_radio=(
        "audio/ogg",
        [head("Transfer-Encoding: chunked", content_type="audio/ogg"), endless(b"1\r\na\r\n", 1)],
    ),
    download=(
        "application/zip",
        [head(f"Content-Length: {2**31}", content_type="application/zip")],
    ),
    unnamed=(
        "application/pdf",
        [head(f"Content-Length: {2**31}", content_type=""), b"%PDF-" * 400],
    ),
)
def test_unwanted_bodies_are_dropped(load, content_type, steps):
    response = load(*steps, timeout=1000)
    assert (response.status, response.content_type, response.packed) == (200, content_type, None)


@pytest.mark.parametrize("kind", ["document", "sitemap", "robots"])
def test_other_kinds_read_any_body(load, kind):
    response = load(answer(b"\0\1", content_type="image/png"), kind=kind)
    assert (unpack(response.packed), response.encoding) == (b"\0\1", "")


def test_robots_txt_is_cut_at_its_own_limit(load):
    response = load(head(), endless(b"Allow: /\n" * 999), kind="robots", max_size=100)
    assert response.size == MAX_ROBOTS_SIZE


@cases(
    ("header", "body", "content_type"),
    html=("", b"\xef\xbb\xbf\n<!DOCTYPE HTML>" + b"x" * 5000, "text/html"),
    utf16=("", "<html>".encode("utf-16"), "text/html"),
    text=("", b"plain words", "text/plain"),
    binary=("", b"\0\1\2", "application/octet-stream"),
    xml=("", b"<?xml version='1.0'?><urlset>", "text/xml"),
    no_slash=("html", b"<p>a", "text/html"),
    unknown=("*/*", b"<p>a", "text/html"),
    repeated=("text/plain; charset=x, text/html", b"a", "text/html"),
)
def test_the_type_is_sniffed_if_the_site_names_none(load, header, body, content_type):
    response = load(answer(body, content_type=header), kind="document")
    assert (response.content_type, unpack(response.packed)) == (content_type, body)


@each_coding
def test_a_compressed_body_is_sniffed_after_decoding(load, coding):
    body = COMPRESSORS[coding](PAGE)
    page = load(answer(body, f"Content-Encoding: {coding}", content_type=""))
    assert (page.content_type, page.size) == ("text/html", len(PAGE))
