"""What may travel to a node, and what is refused before anything is contacted."""

import pytest

from pagecrawl.cache.keys import Keys, crawl_fingerprint
from pagecrawl.cli import main
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import (
    Browsing,
    Cookie,
    Failure,
    Grant,
    Outline,
    Rendering,
    RenderOrder,
    Request,
    Response,
    Trimmed,
)
from tests.cluster.machines import free_port

pytest.importorskip("celery")

from pagecrawl.cluster import runner
from pagecrawl.cluster.messages import (
    Job,
    pack,
    pack_reply,
    pack_requests,
    unpack,
    unpack_reply,
    unpack_requests,
)
from pagecrawl.cluster.settings import pack_settings, unpack_settings

MONGO = "mongodb://user:s3cret@db.test/pages"


@pytest.mark.parametrize(
    "change",
    [
        {"cookies": "cookies.txt"},
        {"ca_bundle": "ca.pem"},
        {"db": "site.crawl"},
        {"cache": "folder"},
        {"cache": "mongodb://%2Ftmp%2Fmongodb.sock/pages"},
        {"cache": "mongodb://db.test,mongodb.sock/pages"},
        {"cache": MONGO + "?tlsCAFile=ca.pem"},
        {"cache": MONGO + "?w=1;TLSCERTIFICATEKEYFILE=key.pem"},
        {"cache": MONGO + "?authMechanism=MONGODB-AWS"},
        {"timeout": float("nan")},
        {"timeout": 0},
        {"max_size": "1"},
        {"proxy": [1]},
        {"encoding": "no such charset"},
        {"user_agent": "two\r\nlines"},
    ],
)
def test_a_node_refuses_these_settings(change):
    with pytest.raises(UsageError) as refusal:
        unpack_settings(pack(unpack(pack_settings(Config())) | change), None)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    "rows",
    [
        7,
        [["/", "page"]],
        [Request(7)],
        [Request("/", "other")],
        [Request("/", headers=[["name"]])],
        [Request("/", form=b"a=form")],
        [Request("/", method="DELETE")],
        [Request("/", stored=[200])],
    ],
)
def test_a_node_refuses_these_requests(rows):
    with pytest.raises(UsageError):
        unpack_requests(pack(rows))


def test_records_arrive_as_the_records_that_they_were():
    cookies = (Cookie("a", "b", "site.test", True, "/", False, 1.0),)
    page = Response(
        200,
        (("Name", "\udce9"),),
        rendering=Rendering(b"packed", b"digest", 6, True),
        trimmed=Trimmed(b"<a>", outline=Outline((1,), ())),
        browsing=Browsing(cookies=cookies, slow_down=Response(429)),
    )
    requests = [Request("/", stored=page, render=RenderOrder(page, Grant(cookies))), Request("/")]
    results = [page, Failure("dns", "no address")]
    assert repr(unpack_requests(pack_requests(requests))) == repr(requests)
    assert repr(unpack_reply(pack_reply("job", results))) == repr(("job", results))


def test_the_settings_of_a_loader_arrive():
    settings = {
        "timeout": 3.0,
        "max_size": 9,
        "encoding": "gbk",
        "user_agent": "agent",
        "proxy": ("http://proxy.test",),
        "insecure": True,
        "allow_private": True,
        "private_hosts": ("inner.test:81",),
        "cache": MONGO + "?replicaSet=a&tls=true&socketTimeoutMS=5",
        "cache_expires": 5.0,
        "offline": True,
    }
    arrived = unpack_settings(pack_settings(Config(**settings)), "own.pem")
    assert {name: getattr(arrived, name) for name in settings} == settings
    assert arrived.ca_bundle == "own.pem"


def test_a_node_makes_the_coordinators_cache_keys_without_its_credentials(tmp_path):
    cookies = tmp_path / "cookies.txt"
    cookies.write_text("hunter2")
    request = Request("http://site.test/")
    login = {"login": "http://site.test/in", "login_field": {"password": "hunter2"}}
    keys = set()
    for credentials in ({}, {"header": "X-Key: hunter2"}, {"cookies": cookies}, login):
        config = Config.from_options(cache=MONGO, **credentials)
        packed = pack_settings(config)
        assert b"hunter2" not in packed and b"cookies.txt" not in packed
        key = Keys(crawl_fingerprint(unpack_settings(packed, None))).of(request)
        assert key == Keys(crawl_fingerprint(config)).of(request)
        keys.add(key)
    assert len(keys) == 4


def test_a_process_keeps_only_the_loaders_that_it_used_last(monkeypatch):
    opened = []

    class Loader:
        def __init__(self, config, workers):
            opened.append(config.user_agent)
            self.load_page = lambda requests, start_by: []

    monkeypatch.setattr(runner, "Loader", Loader)
    monkeypatch.setattr(runner, "MAX_LOADERS", 2)
    process = runner.Loaders(None, None)
    for name in "abacab":
        process.run(pack_settings(Config(user_agent=name)), Job("crawl.1", pack([]), 1e12, 1.0))
    assert opened == ["a", "b", "c", "b"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("SEED --broker amqp://:s3cret@PLACE", "--broker must be"),
        ("SEED --broker redis://:s3cret/1@PLACE", "--broker must be"),
        ("SEED --broker redis://:s3cret@PLACE/first", "--broker must be"),
        ("SEED --broker redis://PLACE?password=s3cret", "only rediss:// takes options"),
        ("SEED --broker rediss://PLACE?ssl_ca_certs=missing.pem", "names no file"),
        ("SEED --broker redis://PLACE --cache folder", "mongodb://"),
        ("worker", "PAGECRAWL_BROKER"),
        ("worker --broker redis://PLACE --processes 0", "--processes"),
        ("worker --broker redis://PLACE --threads 0", "--threads"),
        ("worker --broker redis://PLACE --ca-bundle missing.pem", "--ca-bundle"),
    ],
)
def test_a_usage_error_is_one_line(site, tmp_path, capsys, arguments, cause):
    arguments = arguments.replace("SEED", site.url()).replace("PLACE", f"127.0.0.1:{free_port()}")
    assert main(arguments.split()) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line and "s3cret" not in line
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_one_line(site, capsys, monkeypatch):
    monkeypatch.setattr("pagecrawl.cluster.find_spec", lambda name: None)
    for command in (site.url(), "worker"):
        assert main([command, "--broker", f"redis://127.0.0.1:{free_port()}"]) == 1
        [line] = capsys.readouterr().err.splitlines()
        assert "pip install 'celery[msgpack,redis]'" in line
