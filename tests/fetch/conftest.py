import socket
import ssl

import pytest
import trustme

from pagecrawl.fetch import addresses
from pagecrawl.fetch.loader import Loader
from pagecrawl.model.config import Config
from tests.rawserver import RawServer


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only DNS there is: a name's addresses, or a function that returns them."""
    table = {}

    def look_up(name):
        if name not in table:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return table[name]() if callable(table[name]) else table[name]

    monkeypatch.setattr(addresses, "look_up", look_up)
    return table


@pytest.fixture
def raw():
    with RawServer() as server:
        yield server


@pytest.fixture
def closed_port():
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        yield sock.getsockname()[1]


@pytest.fixture
def make_loader():
    loaders = []

    def make(**options):
        loaders.append(Loader(Config.from_options(**{"allow_private": True, **options})))
        return loaders[-1]

    yield make
    for each in loaders:
        each.close()


@pytest.fixture
def loader(make_loader):
    return make_loader(timeout=10)


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_bundle(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem")


@pytest.fixture(scope="session")
def server_context(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "site.test").configure_cert(context)
    return context


@pytest.fixture
def secure(server_context):
    with RawServer(server_context) as server:
        yield server
