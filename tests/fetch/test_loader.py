import math
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest

from pagecrawl.fetch import job, keepalive, transport
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.records import Request
from pagecrawl.model.version import DEFAULT_AGENTNAME
from tests.rawserver import CLOSE, RawServer, answer, head


def test_a_page_is_read_hashed_and_packed(site, loader):
    body = "<p>Привет".encode("cp1251")
    url = site.serve("/", body, content_type="Text/HTML; charset=cp1251")
    page = loader.load(Request(url))
    assert (page.status, page.content_type, page.encoding) == (200, "text/html", "windows-1251")
    assert (unpack(page.packed), page.sha256, page.size) == (body, sha256(body).digest(), len(body))
    assert page.fetched_at > 0 and page.seconds > 0
    assert pickle.loads(pickle.dumps(page)) == page


def test_the_encoding_can_be_overridden(site, make_loader):
    assert make_loader(encoding="koi8-r").load(Request(site.page("/"))).encoding == "koi8-r"


@pytest.mark.parametrize("status", [301, 404, 500, 503, 999])
def test_other_statuses_come_back_without_body_redirect_or_retry(raw, loader, status):
    url = raw.script("/", answer(b"x", "Location: /b", "Retry-After: 9999", status=f"{status} X"))
    response = loader.load(Request(url))
    assert (response.status, response.packed, response.header("location")) == (status, None, "/b")
    assert raw.targets() == ["/"]


@pytest.mark.parametrize(
    "target", ["/index.php?/topic/7/", "/svc?wsdl", "/a%20b/100%", "/a|b[1]?c={d}", "//x", "/?"]
)
def test_the_target_is_sent_as_written(raw, loader, target):
    loader.load(Request(raw.origin + target))
    assert raw.targets() == [target]


def test_a_url_as_typed_is_made_fit_to_send(raw, loader):
    loader.load(Request(f"HTTP://me:secret@127.0.0.1:{raw.port}/é b#part"))
    assert raw.targets() == ["/%C3%A9%20b"]
    assert b"secret" not in raw.requests[0]


@pytest.mark.parametrize("url", ["", "ftp://localhost/", "http://", "http://localhost:99999/"])
def test_an_invalid_url_is_a_failure(loader, url):
    assert loader.load(Request(url)).message == "not a valid http or https URL"


def test_headers_add_to_the_defaults_or_replace_their_namesakes(raw, loader):
    headers = (("accept", "text/x"), ("X-Name", "日本"), ("Cookie", "a=\xe9"))
    loader.load(Request(raw.origin + "/", headers=headers))
    assert raw.requests[0].split(b"\r\n")[1:-2] == [
        b"Host: 127.0.0.1:%d" % raw.port,
        b"User-Agent: " + DEFAULT_AGENTNAME.encode(),
        b"Accept: text/x",
        b"Accept-Encoding: gzip, deflate, br, zstd",
        b"Accept-Language: *",
        "X-Name: 日本".encode(),
        b"Cookie: a=\xe9",
    ]


def test_a_header_with_a_line_break_is_neither_sent_nor_shown(raw, loader):
    failure = loader.load(Request(raw.origin + "/", headers=(("Cookie", "secret\r\nX: y"),)))
    assert failure.kind == "internal" and "secret" not in failure.message
    assert raw.requests == []


def test_a_form_is_posted_and_never_twice(raw, loader):
    loader.load(Request(raw.script("/", answer())))
    assert loader.load(Request(raw.script("/form", CLOSE), form=b"a=1")).kind == "reset"
    (posted,) = raw.requests[1:]
    assert posted.startswith(b"POST /form ") and posted.endswith(b"\r\n\r\na=1")
    assert b"Content-Type: application/x-www-form-urlencoded" in posted


@pytest.mark.parametrize(
    ("refusal", "methods", "status"),
    [
        (head("Content-Length: 8"), [b"HEAD"], 200),
        (head(status="429 Slow"), [b"HEAD"], 429),
        (head(status="405 No"), [b"HEAD", b"GET"], 200),
        (CLOSE, [b"HEAD", b"GET"], 200),
    ],
)
def test_a_check_falls_back_from_head_to_get(raw, loader, refusal, methods, status):
    url = raw.script("/", lambda sock: [refusal if len(raw.requests) == 1 else answer()])
    response = loader.load(Request(url, "check"))
    assert (response.status, response.packed) == (status, None)
    assert [request.split()[0] for request in raw.requests] == methods


def test_one_connection_serves_pages_errors_and_small_unwanted_bodies(raw, loader):
    urls = [
        raw.script("/a", answer()),
        raw.origin + "/missing",
        raw.script("/image", answer(b"x" * 5000, content_type="image/png")),
        raw.script("/same", head("Content-Length: 77", status="304 Not Modified")),
        raw.script("/empty", answer(b"")),
        raw.script("/chunks", head("Transfer-Encoding: chunked") + b"1\r\na\r\n0\r\nA: b\r\n\r\n"),
        raw.origin + "/a",
    ]
    statuses = [loader.load(Request(url)).status for url in urls]
    assert (statuses, raw.connections) == ([200, 404, 200, 304, 200, 200, 200], 1)


def test_a_stale_connection_is_replaced_once(raw, loader):
    url = raw.script("/", lambda sock: [CLOSE if len(raw.requests) in (2, 4, 5) else answer()])
    assert loader.load(Request(url)).status == 200
    assert loader.load(Request(url)).status == 200
    assert loader.load(Request(url)).kind == "reset"
    assert len(raw.requests) == 5


def test_what_arrives_on_an_idle_connection_is_not_the_next_answer(raw, loader):
    loaded, sent = threading.Event(), threading.Event()
    steps = [lambda sock: loaded.wait(5) and None, answer(status="408 Idle"), lambda _: sent.set()]
    loader.load(Request(raw.script("/a", answer(), *steps)))
    loaded.set()
    assert sent.wait(5)
    assert loader.load(Request(raw.script("/b", answer()))).status == 200


def test_connections_are_reused_across_many_hosts(raw, loader):
    urls = [f"http://host{number}.localhost:{raw.port}/" for number in range(30)]
    assert {loader.load(Request(url)).status for url in urls * 2} == {404}
    assert raw.connections == 30


def test_the_longest_idle_connection_makes_room(raw, make_loader, monkeypatch):
    monkeypatch.setattr(keepalive, "MAX_IDLE", 2)
    loader = make_loader()
    counts = []
    for name in "abacab":
        loader.load(Request(f"http://{name}.localhost:{raw.port}/"))
        counts.append(raw.connections)
    assert counts == [1, 2, 2, 3, 3, 4]


def test_the_crawls_of_a_process_share_its_bound_but_no_connection(raw, make_loader, monkeypatch):
    monkeypatch.setattr(keepalive, "MAX_IDLE", 2)
    loaders, counts = {name: make_loader() for name in "abc"}, []
    for name in "abacab":
        loaders[name].load(Request(raw.origin + "/"))
        counts.append(raw.connections)
    assert counts == [1, 2, 2, 3, 3, 4]


def test_threads_share_a_loader_and_each_gets_its_own_page(raw, loader):
    bodies = [b"page %d" % number for number in range(300)]
    requests = [Request(raw.script(f"/{n}", answer(body))) for n, body in enumerate(bodies)]
    with ThreadPoolExecutor(8) as threads:
        assert [unpack(page.packed) for page in threads.map(loader.load, requests)] == bodies
    assert raw.connections <= 8


def test_a_refused_connection_says_so(loader, closed_port):
    failure = loader.load(Request(f"http://127.0.0.1:{closed_port}/"))
    assert failure == ("connect", f"cannot connect to 127.0.0.1:{closed_port}: connection refused")


def test_a_bug_becomes_a_failure(raw, loader, monkeypatch):
    monkeypatch.setattr(transport, "read_response", lambda *arguments: 1 / 0)
    failure = loader.load(Request(raw.origin + "/"))
    assert failure == ("internal", "unexpected error: division by zero")


@pytest.mark.parametrize(
    ("second", "count"),
    [
        (answer(), 3),
        (answer(status="500 Oops"), 3),
        (answer(status="429 Slow"), 2),
        (answer(status="503 Busy"), 2),
        (CLOSE, 2),
        (answer(os.urandom(5 * 2**20)), 2),
    ],
    ids=["200", "500", "429", "503", "failure", "large"],
)
def test_a_batch_stops_at_trouble(raw, loader, second, count):
    urls = [raw.script("/a", answer()), raw.script("/b", second), raw.script("/c", answer())]
    assert len(loader.load_page([Request(url) for url in urls], math.inf)) == count
    assert len(set(raw.targets())) == count


def test_a_batch_out_of_time_still_loads_its_first_request(raw, loader):
    assert (
        len(loader.load_page([Request(raw.script("/", answer()))] * 3, time.monotonic() - 1)) == 0
    )


def test_the_pool_job_uses_the_workers_loader(raw):
    job.start_worker(Config(allow_private=True, user_agent="mine"))
    (page,) = job.load_page([Request(raw.script("/", answer()))], math.inf)
    assert page.status == 200 and b"User-Agent: mine" in raw.requests[0]


def test_the_cache_is_filled_by_the_network_and_asked_alone(make_loader, tmp_path):
    loader = make_loader(cache=tmp_path / "cache")
    with RawServer() as raw:
        url = raw.script("/", answer(b"kept"))
        loader.load(Request(url))
        asked = [Request(url + "other", from_cache=True), Request(url, from_cache=True)]
        miss, hit = loader.load_page(asked, math.inf)
    assert (miss.kind, hit.source, unpack(hit.packed)) == ("not-cached", "cache", b"kept")
    assert raw.targets() == ["/"]


def test_the_session_imports_no_http_library():
    code = "import sys, pagecrawl.fetch.session; print({'urllib3', 'http'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
