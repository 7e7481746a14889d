"""Crawls on a cluster whose parts fail."""

import signal
import socket
import threading
from collections import Counter
from contextlib import closing

import pytest
from werkzeug import Response

from pagecrawl.cli import main
from pagecrawl.coordinator.frontier import retries
from pagecrawl.coordinator.holds import retrying
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.version import VERSION
from tests.cluster.crawling import crawl, fill, pages_of
from tests.cluster.machines import free_port

pytest.importorskip("celery")

from pagecrawl.cluster.broker import Broker
from pagecrawl.cluster.connection import ClusterConnection

# A node whose process dies on one URL, as it might for lack of memory.
DYING = """
import os
from pagecrawl.fetch.transport import Transport
fetch, PIPE = Transport.fetch, os.pipe()[0]
Transport.fetch = lambda self, it: os._exit(9) if it.url.endswith("/deadly") else fetch(self, it)
"""


@pytest.fixture
def blamed(monkeypatch):
    """The URLs that a loss was counted against."""
    urls = []

    def recording(target, from_cache):
        urls.append(target.url)
        return retries.retry_after_loss(target, from_cache)

    monkeypatch.setattr(retrying, "retry_after_loss", recording)
    return urls


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("pagecrawl.cluster.pool.FIRST_WORKER_SECONDS", 0)
    monkeypatch.setattr("pagecrawl.cluster.pool.PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr("pagecrawl.cluster.broker.ANSWER_SECONDS", 0.5)


def hold_requests(site, paths, at_once, event):
    """Call `event` when `at_once` of these pages are being loaded, and only then answer them."""
    all_there = threading.Barrier(at_once, action=lambda: (event(), happened.set()))
    happened = threading.Event()

    def answer(request):
        if not happened.is_set():
            all_there.wait(30)
        return Response("", content_type="text/html")

    for path in paths:
        site.handle(path, answer)


def site_with_event(make_site, event):
    """`event` comes half-way, when each of four processes is in the middle of a request."""
    site = make_site(latency=0.09)  # slow enough that each job is one URL
    urls = fill(site, 30)
    hold_requests(site, [f"/{number}" for number in range(10, 26)], 4, event)
    return site, urls


def test_a_node_killed_half_way_costs_no_page(cluster, make_site, blamed):
    nodes = cluster.add_nodes(2)
    site, urls = site_with_event(make_site, nodes[0].kill)
    assert pages_of(crawl(site, broker=cluster.url, retries=0)) == urls
    assert Counter(Counter(site.requested()).values()) == {1: len(urls) - 2, 2: 2}
    assert not blamed
    assert cluster.keys() == ["pagecrawl:nodes"]


def test_redis_restarted_half_way_costs_no_page(cluster, make_site, blamed, caplog):
    nodes = cluster.add_nodes(2)
    restart = threading.Timer(0.7, cluster.start_redis)
    site, urls = site_with_event(make_site, lambda: (cluster.redis.kill(), restart.start()))
    assert pages_of(crawl(site, broker=cluster.url, retries=0)) == urls
    restart.join()
    assert not blamed
    assert "cannot use the broker" in caplog.text
    for said in (caplog.text, *(node.said() for node in nodes)):
        assert "s3cret" not in said and "Traceback" not in said


def test_a_frozen_nodes_late_answers_are_ignored(cluster, make_site, blamed):
    frozen, _ = cluster.add_nodes(2)
    site, urls = site_with_event(make_site, lambda: frozen.signal_all(signal.SIGSTOP))
    thaw = {len(urls) - 1: lambda: frozen.signal_all(signal.SIGCONT)}
    assert pages_of(crawl(site, thaw, broker=cluster.url)) == urls
    assert not blamed


def test_one_node_leaves_and_another_joins(cluster, make_site):
    [first] = cluster.add_nodes(1, processes=1)
    site = make_site(latency=0.05)
    urls = fill(site, 30)

    def replace_the_node():
        first.signal_all(signal.SIGINT)
        assert first.process.wait() == 130
        cluster.add_nodes(1, processes=3)

    assert pages_of(crawl(site, {3: replace_the_node}, broker=cluster.url)) == urls
    assert max(hit.at_once for hit in site.log) > 1


@pytest.mark.parametrize("threads", [1, 4])
def test_only_the_url_that_kills_its_process_fails(cluster, make_site, monkeypatch, threads):
    monkeypatch.setattr(retries, "LOSSES_TO_SUSPECT", 1)
    monkeypatch.setattr("pagecrawl.coordinator.frontier.toload.LOSSES_TO_SUSPECT", 1)
    monkeypatch.setattr(retries, "LOSSES_TO_FAIL", 2)
    cluster.add_nodes(1, threads=threads, prelude=DYING)
    site = make_site(latency=0.09)
    urls = fill(site, 6)
    site.page("/", "/1", "/2", "/deadly", "/3", "/4", "/5")
    visits = crawl(site, broker=cluster.url)
    assert pages_of(visits) == urls
    assert visits[site.url("/deadly")].reason == "worker-lost"


def test_only_the_url_that_blocks_its_thread_is_blamed(cluster, make_site, blamed, monkeypatch):
    monkeypatch.setattr(retries, "LOSSES_TO_FAIL", 1)
    monkeypatch.setattr("pagecrawl.cluster.pool.KILL_SECONDS", 0)
    [node] = cluster.add_nodes(1, threads=4, prelude=DYING.replace("_exit(9)", "read(PIPE, 1)"))
    site = make_site(latency=0.09)
    urls = fill(site, 6)
    site.page("/", "/1", "/2", "/deadly", "/3", "/4", "/5")
    assert pages_of(crawl(site, broker=cluster.url, timeout=1)) == urls
    assert blamed == [site.url("/deadly")]
    assert "a worker got stuck" in node.said()


def test_a_node_with_threads_killed_half_way_costs_no_page(cluster, make_site, blamed):
    nodes = cluster.add_nodes(2, processes=1, threads=2)
    site, urls = site_with_event(make_site, nodes[0].kill)
    assert pages_of(crawl(site, broker=cluster.url, retries=0)) == urls
    assert Counter(Counter(site.requested()).values()) == {1: len(urls) - 2, 2: 2}
    assert not blamed


def test_a_node_that_is_told_to_stop_first_answers_its_jobs(cluster, make_site):
    nodes = cluster.add_nodes(2, processes=1, threads=2)
    site, urls = site_with_event(make_site, nodes[0].process.terminate)
    assert pages_of(crawl(site, broker=cluster.url, retries=0)) == urls
    assert nodes[0].process.wait() == 143
    assert len(site.requested()) == len(urls)


def test_a_node_outlives_messages_that_hold_no_jobs(cluster, site):
    [node] = cluster.add_nodes(1)
    with closing(ClusterConnection(Broker(cluster.url))) as connection:
        connection.connect()
        [name] = connection.read_heartbeats()
        for settings, jobs in ((1, 2), (b"", [["s3cret"]]), (b"", [["a.1", b"", "s3cret", 1.0]])):
            connection.send(name, settings, jobs)
    urls = fill(site, 3)
    assert pages_of(crawl(site, broker=cluster.url)) == urls
    assert "s3cret" not in node.said() and "Traceback" not in node.said()


def test_a_broker_that_stays_away_ends_the_crawl_resumably(cluster, site, impatient):
    cluster.add_nodes(1)
    urls = fill(site, 30)
    with pytest.raises(PagecrawlError, match="cannot use the broker"):
        crawl(site, {1: cluster.redis.kill}, broker=cluster.url, db="site.crawl")
    assert pages_of(crawl(site, processes=0, db="site.crawl")) >= urls - {site.url()}
    assert site.requested().count("/") == 1


def complaint(capsys, *arguments):
    assert main(arguments) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "s3cret" not in line
    return line


def test_no_broker(site, capsys):
    place = f"127.0.0.1:{free_port()}"
    for command in (site.url(), "worker"):
        line = complaint(capsys, command, "--broker", f"redis://:s3cret@{place}")
        assert f"cannot use the broker at redis://{place}/0" in line and "refused" in line


def test_a_broker_that_never_answers(site, capsys, impatient):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        assert "Timeout" in complaint(capsys, site.url(), "--broker", url)


def test_a_wrong_password(cluster, site, capsys):
    line = complaint(capsys, site.url(), "--broker", cluster.url.replace("word", "ward"))
    assert "valid user name and password" in line


def test_no_worker_and_then_one_of_another_version(cluster, site, capsys, impatient):
    assert "no worker at" in complaint(capsys, site.url(), "--broker", cluster.url)
    assert cluster.keys() == []
    cluster.add_nodes(
        1, prelude="import pagecrawl.model.version; pagecrawl.model.version.VERSION = '0.0.1'"
    )
    line = complaint(capsys, site.url(), "--broker", cluster.url)
    assert "version mismatch" in line and VERSION in line and "0.0.1" in line
    assert not site.log
