"""Crawls on a cluster in good health."""

import json
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest
import trustme
from werkzeug import Response

from pagecrawl.cli import main
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Request
from pagecrawl.pools.inflight import START_SECONDS
from pagecrawl.run.run import Run
from tests.cluster.crawling import crawl, fill, pages_of
from tests.cluster.machines import Cluster, free_port, wait_until
from tests.mongod import Mongod

pytest.importorskip("celery")

from pagecrawl.cluster.connection import ClusterConnection
from pagecrawl.cluster.pool import ClusterPool


def outcomes(visits):
    return {
        url: (visit.state, visit.reason, visit.response and visit.response.packed)
        for url, visit in visits.items()
    }


def test_the_cluster_and_the_pool_reach_the_same_pages(two_nodes, site):
    urls = fill(site, 40)
    site.page("/39", "/moved", "/missing", "/private", "/large")
    site.redirect("/moved", "/1")
    site.serve("/large", "x" * 5000)
    site.robots("User-agent: *\nDisallow: /private")
    on_cluster = crawl(site, broker=two_nodes.url, max_size=4000)
    assert len(site.requested()) == len(set(site.requested()))
    assert pages_of(on_cluster) == urls
    assert outcomes(on_cluster) == outcomes(crawl(site, processes=2, max_size=4000))


def test_a_subject_orders_a_crawl_on_the_cluster(two_nodes, site):
    paths = [f"/{number}" for number in range(40)]
    for path in paths:
        site.page(path, body=f"Page {path}")
    site.page("/", *paths, body='<p><a href="/23">Plums</a></p>')
    found = pages_of(crawl(site, broker=two_nodes.url, about="plum", max_pages=2))
    assert sorted(found) == [site.url(), site.url("/23")]


def test_the_command_takes_the_broker_from_its_variable(two_nodes, site, monkeypatch, capsys):
    fill(site, 10)
    monkeypatch.setenv("PAGECRAWL_BROKER", two_nodes.url)
    monkeypatch.setattr("pagecrawl.run.run.ProcessPool", None)
    assert main([site.url(), "--json", "--db", "site.crawl"]) == 0
    assert json.loads(capsys.readouterr().out)["pages"] == 10


@pytest.mark.parametrize(("options", "most"), [({"per_host": 3}, 3), ({"processes": 2}, 2)])
def test_a_hosts_limit_holds_across_the_nodes(two_nodes, make_site, options, most):
    site = make_site(latency=0.05)
    fill(site, 15)
    crawl(site, broker=two_nodes.url, **options)
    assert 1 < max(hit.at_once for hit in site.log) <= most


def test_the_delay_holds_across_the_nodes(two_nodes, site):
    fill(site, 6)
    crawl(site, broker=two_nodes.url, delay=0.05)
    assert min(b.time - a.time for a, b in pairwise(site.log)) >= 0.05


def test_two_crawls_at_once_keep_their_own_settings(two_nodes, make_site):
    sites = {"one": make_site(latency=0.02), "two": make_site(latency=0.02)}
    urls = {name: fill(site, 30) for name, site in sites.items()}

    def run(name):
        options = {"user_agent": name, "header": {"X-Key": f"{name}\udce9"}}
        return pages_of(crawl(sites[name], broker=two_nodes.url, **options))

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(run, sites)) == list(urls.values())
    for name, site in sites.items():
        sent = {(hit.headers["User-Agent"], hit.headers["X-Key"]) for hit in site.log}
        assert sent == {(name, f"{name}é")}


def test_a_cookie_follows_the_crawl_from_node_to_node(two_nodes, site):
    fill(site, 12)
    site.handle("/robots.txt", lambda request: Response("", headers={"Set-Cookie": "a=b"}))
    crawl(site, broker=two_nodes.url)
    assert {hit.headers.get("Cookie") for hit in site.log[1:]} == {"a=b"}


def test_a_job_that_is_late_starts_no_request(two_nodes, site):
    with closing(ClusterPool(Config(broker=two_nodes.url, allow_private=True))) as pool:
        jobs = [
            pool.apply_async(None, ([Request(site.page(f"/{ahead}"))], time.monotonic() + ahead))
            for ahead in (-10, -0.1, 10)
        ]
        while not all(job.ready() for job in jobs):
            pool.wait(1)
    assert [len(job.get()) for job in jobs] == [0, 0, 1]
    assert site.requested() == ["/10"]


def test_jobs_share_a_message_and_come_back_as_each_ends(two_nodes, make_site, monkeypatch):
    sizes, send, may_answer = [], ClusterConnection.send, threading.Event()
    monkeypatch.setattr(
        ClusterConnection, "send", lambda *args: (sizes.append(len(args[-1])), send(*args))
    )
    site = make_site()
    site.handle("/slow", lambda request: Response(str(may_answer.wait(30))))
    urls = [site.url("/slow"), *(site.page(f"/{number}") for number in range(7))]
    with closing(ClusterPool(Config(broker=two_nodes.url, allow_private=True))) as pool:
        slow, *quick = (
            pool.apply_async(None, ([Request(url)], time.monotonic() + 60)) for url in urls
        )
        wait_until(lambda: all(job.ready() for job in quick))
        assert not slow.ready()
        may_answer.set()
        wait_until(slow.ready)
    assert sizes in ([8], [2, 6])  # by which of the nodes came first
    assert [job.get()[0].status for job in (slow, *quick)] == [200] * 8


def test_a_job_expires_on_time_on_a_node_that_another_crawl_fills(cluster, site):
    cluster.add_nodes(1, processes=1)
    asked, may_answer = threading.Event(), threading.Event()
    site.handle("/slow", lambda request: Response(str(asked.set() or may_answer.wait(30))))
    config = Config(broker=cluster.url, allow_private=True)
    with closing(ClusterPool(config)) as one, closing(ClusterPool(config)) as other:
        slow = one.apply_async(None, ([Request(site.url("/slow"))], time.monotonic() + 60))
        wait_until(lambda: slow.ready() or asked.is_set())
        late = other.apply_async(None, ([Request(site.page("/"))], time.monotonic() + 0.2))
        wait_until(late.ready)
        may_answer.set()
        wait_until(slow.ready)
    assert (late.get(), site.requested()) == ([], ["/slow"])


def test_a_caller_that_takes_longer_for_a_page_than_a_job_may_wait_gets_them_all(two_nodes, site):
    urls = fill(site, 8)
    pauses = dict.fromkeys(range(1, 5), lambda: time.sleep(START_SECONDS + 0.05))
    assert pages_of(crawl(site, pauses, broker=two_nodes.url)) == urls
    assert len(site.requested()) == len(set(site.requested()))


def test_a_429_stops_every_node(two_nodes, make_site):
    busy, other = make_site(latency=0.02), make_site(latency=0.02)
    urls, refused_at = fill(busy, 60) | fill(other, 20), []

    def refuse_once(request):
        if refused_at:
            return Response("", content_type="text/html")
        refused_at.append(time.monotonic())
        return Response("", 429, {"Retry-After": "2"})

    busy.handle("/12", refuse_once)
    with Run([busy.url(), other.url()], Config(broker=two_nodes.url, per_host=4)) as run:
        assert pages_of({visit.url: visit for visit in run.visits()}) == urls
    assert not [hit for hit in busy.log if 1 < hit.time - refused_at[0] < 2]
    assert max(hit.at_once for hit in busy.log) <= 4


def test_credentials_in_a_shared_message_reach_their_own_host_alone(two_nodes, make_site):
    own, other = make_site(), make_site()
    paths = [f"/{number}" for number in range(8)]
    own.page("/", *(site.page(path) for site in (own, other) for path in paths))
    assert len(pages_of(crawl(own, broker=two_nodes.url, auth="me:word", scope="any"))) == 17
    assert all("Authorization" in hit.headers for hit in own.log)
    assert not any("Authorization" in hit.headers for hit in other.log)


def test_a_node_opens_only_the_private_seeds_own_port(two_nodes, site, make_site):
    beside = make_site()
    config = Config(broker=two_nodes.url, private_hosts=(site.origin.removeprefix("http://"),))
    with closing(ClusterPool(config)) as pool:
        requests = [Request(site.page("/")), Request(beside.page("/"))]
        job = pool.apply_async(None, (requests, time.monotonic() + 60))
        while not job.ready():
            pool.wait(1)
    own, other = job.get()
    assert (own.status, other.kind, beside.log) == (200, "private-address", [])


def test_a_far_broker_does_not_make_every_job_expire(two_nodes, site, monkeypatch):
    send = ClusterConnection.send
    monkeypatch.setattr(ClusterConnection, "send", lambda *args: (time.sleep(0.3), send(*args)))
    url = site.page("/")
    assert pages_of(crawl(site, broker=two_nodes.url, ignore_robots=True)) == {url}


def test_a_refusal_by_a_node_ends_the_crawl_with_its_reason(two_nodes, site, monkeypatch):
    monkeypatch.setattr("pagecrawl.cluster.settings.check_travels", lambda config: None)
    with pytest.raises(PagecrawlError, match=r"a worker refuses .* mongodb://"):
        crawl(site, broker=two_nodes.url, cache="folder")
    assert not (two_nodes.folder / "folder").exists()


def test_the_nodes_share_a_mongodb_cache_and_keep_private_pages_private(two_nodes, site):
    urls = fill(site, 8)
    with Mongod() as mongod:
        options = {"broker": two_nodes.url, "cache": mongod.uri()}
        crawl(site, header="X-Key: one", **options)
        assert pages_of(crawl(site, header="X-Key: one", offline=True, **options)) == urls
        assert not pages_of(crawl(site, header="X-Key: two", offline=True, **options))
        assert not pages_of(crawl(site, offline=True, **options))
    assert len(site.requested()) == len(urls)


def test_tls_to_the_broker_and_to_the_site_and_nothing_left_in_redis(make_site):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = make_site(ssl_context=context)
    urls = fill(site, 10)
    with Cluster(authority) as cluster:
        [node] = cluster.add_nodes(1, "--ca-bundle", cluster.ca_file)
        assert pages_of(crawl(site, broker=cluster.url)) == urls
        assert cluster.keys() == ["pagecrawl:nodes"]
        untrusted, misnamed = cluster.url.split("?")[0], cluster.url.replace("127.0.0.1", "127.1")
        for url in (untrusted, misnamed):
            with pytest.raises(PagecrawlError, match="certificate verify failed"):
                crawl(site, broker=url)
        node.process.terminate()
        assert node.process.wait() == 143
        assert cluster.keys() == []
        assert "s3cret" not in node.said()


def test_another_programs_celery_variables_are_ignored(cluster, site, monkeypatch):
    elsewhere = f"redis://127.0.0.1:{free_port()}"
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        monkeypatch.setenv(f"CELERY_{name}", elsewhere)
    for name in ("CONFIG_MODULE", "LOADER"):
        monkeypatch.setenv(f"CELERY_{name}", "no_such_module")
    cluster.add_nodes(1)
    urls = fill(site, 3)
    assert pages_of(crawl(site, broker=cluster.url)) == urls
