"""A list of sites, crawled by somebody who has not heard of --threads."""

import time
from dataclasses import asdict, dataclass
from statistics import median

from bench.contenders import Task, pool_command
from bench.harness import Bench
from bench.processes import Group
from bench.report import print_note
from bench.sites import Page, generated_pages, page_hits
from bench.workloads.generated import HOST_THREADS
from pagecrawl.demo import DemoSite, Server, serve
from pagecrawl.model.errors import PagecrawlError

_STALLS_EVERY = 50
_STALL_SECONDS = 600.0
_METHOD = """Seconds run from the start of the process until the server has answered the last page
of a healthy host. A stalled host answers for robots.txt and its start page, and then no more."""


@dataclass(frozen=True, kw_only=True)
class _WithStalledHosts(DemoSite):
    def latency_of(self, number: int) -> float:
        stalls = number >= self.hosts and number % self.hosts % _STALLS_EVERY == 1
        return _STALL_SECONDS if stalls else self.latency


def no_option(bench: Bench) -> None:
    """5,000 pages on 250 hosts at 100 ms, with and without --threads, and with 2% stalled."""
    print_note(_METHOD)
    site = DemoSite(pages=max(500, bench.size(5000)), hosts=250, latency=0.1)
    cases = (site, HOST_THREADS), (site, None), (_WithStalledHosts(**asdict(site)), None)
    rounds: list[list[float]] = []
    while bench.wants_run([max(each) for each in rounds]):
        rounds.append([_healthy_seconds(bench, *case) for case in cases])
    told, untold, stalled = map(median, zip(*rounds, strict=True))
    bench.record(f"seconds with --threads {HOST_THREADS}", told)
    bench.record("with no option, as a share of that", untold / told, "at most", 1.3)
    bench.record("with 2% stalled, as a share of no option", stalled / untold, "at most", 1.2)


def _healthy_seconds(bench: Bench, site: DemoSite, threads: int | None) -> float:
    healthy = {
        (host, path)
        for host, path in generated_pages(site)
        if site.latency_of(site.number_at(host, path) or 0) == site.latency
    }
    with serve(site) as server, bench.folder() as folder:
        with Group(pool_command(Task(server.urls, threads)), folder) as group:
            while group.is_running() and not _has_all(server, healthy, site):
                time.sleep(0.5)
        hits = [hit for hit in page_hits(server.log()) if (hit.host, hit.path) in healthy]
    if len(hits) != len(healthy):
        raise PagecrawlError(f"{len(hits):,} requests for {len(healthy):,} healthy pages")
    return max(hit.time + hit.delay for hit in hits) - group.started


def _has_all(server: Server, healthy: set[Page], site: DemoSite) -> bool:
    if server.request_count() < len(healthy) + site.hosts:  # the log is dear to fetch
        return False
    return healthy <= {(hit.host, hit.path) for hit in server.log()}
