import math
import socket
import ssl
import subprocess
import threading
from datetime import datetime

import pytest
import trustme

from pagecrawl.fetch import connections
from pagecrawl.fetch.job import check_settings
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Request
from tests.optional import program
from tests.rawserver import CLOSE, RawServer, answer, drip

WEAK_GROUP = "-algorithm", "DH", "-pkeyopt", "group:modp_1536"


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
    monkeypatch.setattr(connections, "make_context", lambda *args: made.append(1) or make(*args))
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


def tls_12_context(certificate, ciphers):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(ciphers)
    certificate.configure_cert(context)
    return context


@pytest.fixture(scope="module")
def rsa_certificate(authority):
    return authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)


@pytest.mark.parametrize(
    "suite", ["AES256-GCM-SHA384", "AES128-GCM-SHA256", "AES128-SHA", "ECDHE-RSA-AES256-SHA"]
)
def test_the_older_suites_of_browsers_load_and_are_verified(
    suite, rsa_certificate, loader, make_loader, ca_bundle
):
    with RawServer(tls_12_context(rsa_certificate, suite)) as server:
        request = Request(server.script("/", answer()))
        assert make_loader(ca_bundle=ca_bundle).load(request).status == 200
        assert loader.load(request).kind == "tls"


def test_a_server_that_prefers_a_weak_dhe_group_is_asked_without_dhe(
    rsa_certificate, make_loader, ca_bundle
):
    program("openssl")
    subprocess.run(["openssl", "genpkey", "-genparam", *WEAK_GROUP, "-out", "dh.pem"], check=True)
    context = tls_12_context(rsa_certificate, "DHE-RSA-AES128-GCM-SHA256:AES128-SHA:@SECLEVEL=0")
    context.load_dh_params("dh.pem")
    with RawServer(context) as server:
        assert make_loader(ca_bundle=ca_bundle).load(Request(server.script("/", answer()))).size
        has_dhe = any(each["name"].startswith("DHE") for each in context.get_ciphers())
        assert server.connections == 1 + has_dhe  # some builds of OpenSSL leave it out


def test_a_server_without_secure_renegotiation_gets_past_its_hello(make_loader, ca_bundle):
    """OpenSSL cannot play such a server, so this one sends the hello alone, and hangs up."""
    hello = b"\3\3" + bytes(32) + b"\0" + b"\0\x9d" + b"\0"  # TLS 1.2, a suite, no extension
    message = b"\2" + len(hello).to_bytes(3) + hello

    def greet(listener):
        with listener.accept()[0] as sock:
            sock.recv(2**16)
            sock.sendall(b"\x16\3\3" + len(message).to_bytes(2) + message)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=greet, args=(listener,), daemon=True).start()
        request = Request(f"https://127.0.0.1:{listener.getsockname()[1]}/")
        failure = make_loader(ca_bundle=ca_bundle).load(request)
    assert "closed the connection during the TLS handshake" in failure.message


def test_a_missing_intermediate_is_named_with_ways_out_that_work(authority, make_loader, ca_bundle):
    intermediate = authority.create_child_ca()
    intermediate.cert_pem.write_to_path("issuer.pem")
    certificate = intermediate.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path("site.pem")
    certificate.private_key_pem.write_to_path("site.pem", append=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("site.pem")
    with RawServer(context) as server:
        request = Request(server.script("/", answer()))
        message = make_loader(ca_bundle=ca_bundle).load(request).message
        assert all(word in message for word in ("intermediate", "--ca-bundle", "--insecure"))
        assert make_loader(ca_bundle="issuer.pem").load(request).status == 200
