"""Whether a slow answer holds fast pages up, judged from outside the crawler."""

import os
import re
import time
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from statistics import quantiles

from bench.contenders import Task, pool_command
from bench.harness import Bench
from bench.processes import Group
from bench.report import print_note
from bench.sites import Coverage, generated_pages, page_hits
from bench.workloads.generated import HOST_THREADS, hosts_site
from pagecrawl.demo import DemoSite, Hit, Server, serve
from pagecrawl.model.errors import PagecrawlError

_METHOD = """A fast page can be held up twice, and its wait is the sum. Before its request: the time
in which a link to it had been served, slow answers were pending, and fast ones filled under a
tenth of the slots (while more are filled, it is only waiting its turn). After its answer: the time
until the coordinator prints its -v line. The coordinator's own backlog counts too, so this errs on
the long side."""
_IDLE_SHARE = 0.1


def slow_answers(bench: Bench) -> None:
    """10,000 pages on 100 hosts at 100 ms, 1% of them at 5 s, 10 processes of 20 threads."""
    print_note(_METHOD)
    site = replace(hosts_site(bench), slow_share=0.01, slow_latency=5.0)
    seconds: list[float] = []
    waits: list[tuple[float, float]] = []
    faults = 0
    with serve(site) as server:
        task = Task(server.urls, HOST_THREADS)
        while bench.wants_run(seconds):
            server.clear_log()
            took, printed = _crawl_verbosely(bench, task)
            hits = page_hits(server.log())
            seconds.append(took)
            faults += sum(Coverage.of(hits, generated_pages(site)))
            waits += _waits(site, server, hits, printed, task.at_once)
    name = f"pages missed, added or repeated, of {site.pages:,}"
    bench.record(name, faults, "at most", 0, any_size=True)
    totals = [before + after for before, after in waits]
    bench.record("longest wait of a fast page in any run, s", max(totals), "at most", 0.5)
    bench.record("longest wait before a request, s", max(before for before, _ in waits))
    bench.record("longest wait after an answer, s", max(after for _, after in waits))
    bench.record("99th percentile of the waits, s", quantiles(totals, n=100)[-1])
    bench.record("runs", len(seconds))
    bench.record("seconds of the slowest run", max(seconds))


def _crawl_verbosely(bench: Bench, task: Task) -> tuple[float, dict[str, float]]:
    """The crawl's seconds, and when each URL was last printed: a notice may name it earlier."""
    printed: dict[str, float] = {}
    reader, writer = os.pipe()
    command = [*pool_command(task), "-v"]
    with bench.folder() as folder, Group(command, folder, output=writer) as group:
        os.close(writer)
        with open(reader, errors="replace") as lines:
            for line in lines:
                if url := re.search(r"http://\S+", line):
                    printed[url[0]] = time.monotonic()
        return group.wait().seconds, printed


def _waits(
    site: DemoSite, server: Server, hits: list[Hit], printed: dict[str, float], slots: int
) -> list[tuple[float, float]]:
    """For each fast page, its wait before the request and its wait after the answer."""
    clock = StallClock(hits, site.latency, slots * _IDLE_SHARE)
    linked = _first_linked(site, hits)
    waits = []
    for hit in hits:
        if hit.delay == site.latency:
            url = server.origins[hit.host] + hit.path
            if url not in printed:
                raise PagecrawlError(f"-v printed no line for {url}")
            known = min(linked.get(site.number_at(hit.host, hit.path), hit.time), hit.time)
            answered = hit.time + hit.delay
            waits.append((clock.at(hit.time) - clock.at(known), printed[url] - answered))
    return waits


def _first_linked(site: DemoSite, hits: list[Hit]) -> dict[int | None, float]:
    """When the server first sent a link to each page."""
    linked: dict[int | None, float] = {}
    for hit in sorted(hits, key=lambda hit: hit.time + hit.delay):
        number = site.number_at(hit.host, hit.path)
        assert number is not None
        for target in (*site.menu_of(number), *site.links_of(number)):
            linked.setdefault(target, hit.time + hit.delay)
    return linked


class StallClock:
    """Runs only while slow answers are pending and fewer than `few` fast ones are."""

    def __init__(self, hits: Sequence[Hit], latency: float, few: float) -> None:
        events = sorted(
            (moment, hit.delay > latency, step)
            for hit in hits
            for moment, step in ((hit.time, 1), (hit.time + hit.delay, -1))
        )
        self._moments, self._readings = [0.0], [0.0]
        slow = fast = 0
        for moment, is_slow, step in events:
            stalled = moment - self._moments[-1] if slow and fast < few else 0.0
            self._moments.append(moment)
            self._readings.append(self._readings[-1] + stalled)
            slow += step * is_slow
            fast += step * (not is_slow)

    def at(self, moment: float) -> float:
        """The reading at the moment of a request or an answer."""
        return self._readings[bisect_right(self._moments, moment) - 1]
