import threading

import pytest

from pagecrawl.fetch import addresses
from pagecrawl.fetch.addresses import DnsCache, is_public, private_among
from pagecrawl.fetch.failures import Deadline
from pagecrawl.model.config import Config
from pagecrawl.model.records import Request
from pagecrawl.run.seeds import with_private_seeds
from tests.commands import summary_of

PUBLIC = "1.2.3.4"  # only ever judged, never connected to


@pytest.fixture
def stall():
    over = threading.Event()
    yield lambda: over.wait() and []
    over.set()


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "240.0.0.1", "::", "::1", "fe80::1", "fd00::1", "fec0::1"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::10.0.0.1", "2002:7f00:1::", "ff02::1"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", [PUBLIC, "2a00::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"])
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "a.localhost", "0x7f.1", "[::1]", "site.test"]
)
def test_a_private_host_is_refused_before_connecting(raw, make_loader, names, host):
    names["site.test"] = ["127.0.0.1"]
    failure = make_loader(allow_private=False).load(Request(f"http://{host}:{raw.port}/"))
    assert failure.kind == "private-address" and "--allow-private" in failure.message
    assert raw.connections == 0


def test_the_address_that_was_judged_is_the_one_connected_to(raw, make_loader, names, monkeypatch):
    """The server is on 127.0.0.1. Only 127.0.0.2, where it does not listen, passes for public."""
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.2")
    answers = iter([["127.0.0.2", "127.0.0.1"], ["127.0.0.1"]])
    names["site.test"] = lambda: next(answers)
    loader = make_loader(allow_private=False, timeout=2)
    assert loader.load(Request(f"http://site.test:{raw.port}/")).kind == "connect"
    assert raw.connections == 0


def test_the_next_address_is_tried(raw, make_loader, names):
    names["site.test"] = ["127.0.0.2", "127.0.0.1"]
    assert make_loader(timeout=4).load(Request(f"http://site.test:{raw.port}/")).status == 404


def test_a_failed_look_up_says_why_and_is_not_remembered(raw, loader, names):
    request = Request(f"http://site.test:{raw.port}/")
    message = "cannot find the address of site.test: name or service not known"
    assert loader.load(request) == ("dns", message)
    names["site.test"] = ["127.0.0.1"]
    assert loader.load(request).status == 404


def test_a_stalled_look_up_obeys_the_deadline(make_loader, names, stall):
    names["site.test"] = stall
    failure = make_loader(timeout=0.1).load(Request("http://site.test/"))
    assert failure.kind == "dns" and "timed out" in failure.message


@pytest.mark.parametrize(("seconds", "expected"), [(300, "abcb"), (0, "abacab")])
def test_the_cache_is_bounded_in_size_and_time(monkeypatch, seconds, expected):
    asked = []
    monkeypatch.setattr(addresses, "MAX_CACHED_NAMES", 2)
    monkeypatch.setattr(addresses, "CACHE_SECONDS", seconds)
    monkeypatch.setattr(addresses, "look_up", lambda name: asked.append(name) or ["127.0.0.1"])
    resolver = DnsCache()
    for name in "abacab":
        resolver.resolve(name, Deadline(5))
    assert "".join(asked) == expected


def test_which_seeds_are_private(names):
    names["public.test"] = [PUBLIC]
    names["inner.test"] = ["127.0.0.1"]
    names["mixed.test"] = [PUBLIC, "127.0.0.1"]
    private = {f"http://{host}/" for host in ("[::1]:8000", "localhost", "inner.test")}
    others = [PUBLIC, "public.test", "mixed.test", *(f"{number}.test" for number in range(100))]
    assert private_among([*(f"http://{host}/" for host in others), *private]) == private


def test_a_stalled_name_is_not_waited_for(names, stall, monkeypatch):
    monkeypatch.setattr(addresses, "SEED_CHECK_SECONDS", 0.3)
    names.update({"slow.test": stall, "inner.test": ["127.0.0.1"]})
    assert private_among(["http://slow.test/", "http://inner.test/"]) == {"http://inner.test/"}


@pytest.mark.parametrize("other", ["public", "unknown", "private"])
def test_a_private_seed_opens_only_itself_unless_all_are_private(
    make_site, names, monkeypatch, other
):
    """Only 127.0.0.2 passes for public."""
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.2")
    inner, beside = make_site(), make_site()
    outer = make_site(host="127.0.0.2" if other == "public" else "127.0.0.1")
    names["inner.test"] = ["127.0.0.1"]
    seed, other_port = (each.url().replace("127.0.0.1", "inner.test") for each in (inner, beside))
    links = other_port, beside.url("/"), inner.url("/by-address"), seed + "own"
    inner.page("/", *links)
    outer.page("/", *links)
    second = "http://unknown.test/" if other == "unknown" else outer.url()
    summary = summary_of(seed, second, "--scope", "any", "--retries", 0)
    assert "/own" in inner.requested()
    if other == "private":
        assert beside.requested() == ["/", "/"]
    else:
        assert (beside.log, summary["skipped"]) == ([], {"private-address": 3})
        assert "/by-address" not in inner.requested()


@pytest.mark.parametrize(("scheme", "is_looked_up"), [("socks5h", False), ("http", True)])
def test_a_seeds_name_is_kept_from_the_resolver_if_a_socks_proxy_has_it(
    names, closed_port, scheme, is_looked_up
):
    asked = []
    names["inner.test"] = lambda: asked.append(1) or ["127.0.0.1"]
    config = Config(proxy=(f"{scheme}://127.0.0.1:{closed_port}",))
    assert with_private_seeds(["http://inner.test/"], config).allow_private is is_looked_up
    assert bool(asked) is is_looked_up
