import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
import trustme

from pagecrawl.demo import DemoSite, serve
from pagecrawl.model.errors import PagecrawlError


def address_of(url):
    return urlsplit(url).hostname, urlsplit(url).port


def test_one_connection_serves_many_requests_and_each_is_logged():
    site = DemoSite(latency=0.02)
    with serve(site) as server, closing(HTTPConnection(*address_of(server.url))) as connection:
        bodies, sockets = [], set()
        for method, path in [("GET", "/"), ("HEAD", "/page/1.html"), ("GET", "/missing")]:
            connection.request(method, path)
            bodies.append(connection.getresponse().read())
            sockets.add(connection.sock)
        assert bodies[:2] == [site.html(server.origins, 0).encode(), b""]
        assert len(sockets) == 1
        log = server.log()
        assert [(hit.path, hit.status) for hit in log[1:]] == [
            ("/page/1.html", 200),
            ("/missing", 404),
        ]
        assert log[0].time + 0.02 <= log[1].time < time.monotonic()
        assert server.log(2) == log[2:]
        assert server.request_count() == 3
        server.clear_log()
        assert server.log() == []


def test_each_host_has_its_own_start_page():
    with serve(DemoSite(hosts=3)) as server:
        assert len({urlopen(url).read() for url in server.urls}) == 3
        assert [hit.host for hit in server.log()] == [0, 1, 2]


def test_https():
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("site.pem")
    context = ssl.create_default_context()
    authority.configure_trust(context)
    with serve(DemoSite(), certificate="site.pem") as server:
        assert server.url.startswith("https://")
        assert b"<h1>" in urlopen(server.url, context=context).read()


def test_requests_sent_together_are_answered_in_order_until_a_bad_one():
    with serve(DemoSite()) as server, socket.create_connection(address_of(server.url)) as client:
        client.sendall(b"GET / HTTP/1.1\r\n\r\nGET /x HTTP/1.1\r\n\r\nnonsense\r\n\r\n")
        answers = client.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert [answer[:3] for answer in answers] == [b"200", b"404", b"400"]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(PagecrawlError, match=str(port)), serve(DemoSite(), port=port):
            pass


def test_the_server_ends_with_its_parent():
    script = (
        "import os; from pagecrawl.demo import DemoSite, serve\nwith serve(DemoSite()): os._exit(7)"
    )
    # The server shares the script's standard error, so run() returns only when both have ended.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (7, b"")
