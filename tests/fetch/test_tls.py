import math
import socket
import ssl
from datetime import datetime

import pytest

from pagecrawl.bodies import unpack
from pagecrawl.config import Config
from pagecrawl.errors import UsageError
from pagecrawl.fetch import connections
from pagecrawl.fetch.loader import check_settings
from pagecrawl.records import Request
from tests.rawserver import CLOSE, RawServer, answer, drip


def test_https_is_verified_and_kept_alive(secure, make_loader, ca_bundle, names):
    names["site.test"] = ["127.0.0.1"]
    secure.script("/", answer(b"x" * 300_000))
    loader = make_loader(ca_bundle=ca_bundle)
    pages = loader.load_page([Request(f"https://site.test:{secure.port}/")] * 3, math.inf)
    assert [unpack(page.packed) for page in pages] == [b"x" * 300_000] * 3
    assert secure.connections == 1


def test_an_unknown_authority_is_refused_unless_insecure(secure, loader, make_loader):
    request = Request(secure.script("/", answer()))
    failure = loader.load(request)
    assert failure.kind == "tls" and "--ca-bundle" in failure.message
    assert secure.requests == []
    assert make_loader(insecure=True).load(request).status == 200


def test_a_certificate_for_another_name_is_refused(secure, make_loader, ca_bundle):
    failure = make_loader(ca_bundle=ca_bundle).load(Request(f"https://localhost:{secure.port}/"))
    assert failure.kind == "tls" and "mismatch" in failure.message


def test_an_expired_certificate_is_refused(authority, make_loader, ca_bundle):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1)).configure_cert(context)
    with RawServer(context) as server:
        failure = make_loader(ca_bundle=ca_bundle).load(Request(server.origin + "/"))
    assert failure.kind == "tls" and "expired" in failure.message


def test_a_cut_handshake_is_a_reset(raw, make_loader):
    assert (
        make_loader(insecure=True).load(Request(f"https://127.0.0.1:{raw.port}/")).kind == "reset"
    )


def test_the_deadline_holds_over_tls(secure, make_loader):
    loader = make_loader(insecure=True, timeout=0.4)
    assert loader.load(Request(secure.script("/", *drip(answer(b"x" * 99))))).kind == "timeout"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        failure = loader.load(Request(f"https://127.0.0.1:{silent.getsockname()[1]}/"))
    assert failure.kind == "connect" and "timed out" in failure.message


def test_one_context_is_made_when_first_needed(raw, secure, make_loader, monkeypatch):
    made, make = [], connections.make_context
    monkeypatch.setattr(connections, "make_context", lambda config: made.append(1) or make(config))
    loader = make_loader(insecure=True)
    loader.load(Request(raw.origin + "/"))
    assert made == []
    loader.load_page([Request(secure.script("/", answer(), CLOSE))] * 3, math.inf)
    assert (made, secure.connections) == ([1], 3)


def test_a_bad_ca_bundle_is_a_usage_error(tmp_path, ca_bundle):
    check_settings(Config(ca_bundle=ca_bundle))
    (tmp_path / "notes").write_text("words")
    for name, cause in [("missing", "no such file"), ("notes", "holds no certificate")]:
        with pytest.raises(UsageError, match=cause):
            check_settings(Config(ca_bundle=name))
