"""How throughput grows with the nodes of a cluster, and what a page costs its coordinator."""

import shutil
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import NamedTuple

from bench.contenders import CRAWL_FILE
from bench.harness import Bench
from bench.processes import PAGECRAWL, Group
from bench.report import print_note, print_table
from bench.sites import Coverage, generated_pages
from pagecrawl.demo import DemoSite, serve
from pagecrawl.model.errors import PagecrawlError

_PROCESSES = 4  # of each node
_LEAST_GAINS = {2: 1.8, 4: 3.2}
_START_SECONDS = 60
_METHOD = """Redis, the nodes, the site and the coordinator share this machine. Pages a second run
from the first request to the last. The coordinator's CPU is that of its whole process, start-up and
crawl file included. On the slow site a job is one page; on the fast one, of 20,000 pages with no
latency, it is a batch."""


class Measures(NamedTuple):
    rate: float  # pages a second
    cpu: float  # of the coordinator, µs a page
    faults: int


def nodes(bench: Bench) -> None:
    """800 pages at 200 ms on 1, 2 and 4 nodes of 4 processes."""
    if not shutil.which("redis-server"):
        raise PagecrawlError("redis-server is missing (on Debian: apt-get install redis-server)")
    print_note(_METHOD)
    slow_site = DemoSite(pages=bench.size(800), latency=0.2)
    slow = {count: _measure(bench, slow_site, count) for count in (1, *_LEAST_GAINS)}
    fast = _measure(bench, DemoSite(pages=bench.size(20_000)), 1)
    rows = [*(("slow", count, each) for count, each in slow.items()), ("fast", 1, fast)]
    print_table(
        ("site", "nodes", "pages/s", "main µs/page"),
        [(site, str(count), f"{each.rate:,.0f}", f"{each.cpu:,.0f}") for site, count, each in rows],
        "<>>>",
    )
    faults = sum(each.faults for _, _, each in rows)
    bench.record("pages missed, added or repeated", faults, "at most", 0, any_size=True)
    for count, least in _LEAST_GAINS.items():
        bench.record(
            f"{count} nodes, times one", slow[count].rate / slow[1].rate, "at least", least
        )
    bench.record("coordinator's CPU with one page a job, µs a page", slow[4].cpu)
    bench.record("coordinator's CPU with batches, µs a page", fast.cpu)


def _measure(bench: Bench, site: DemoSite, count: int) -> Measures:
    seconds: list[float] = []
    runs = []
    with serve(site) as server, _cluster(bench, count) as broker:
        options = (f"--broker={broker}", f"--per-host={count * _PROCESSES}", f"--db={CRAWL_FILE}")
        while bench.wants_run(seconds):
            server.clear_log()
            usage, _ = bench.pagecrawl(server.url, *options)
            log = server.log()
            seconds.append(usage.seconds)
            rate = site.pages / (log[-1].time - log[0].time)
            faults = sum(Coverage.of(log, generated_pages(site)))
            runs.append(Measures(rate, usage.main_cpu / site.pages * 1e6, faults))
    rates, cpus, all_faults = zip(*runs, strict=True)
    return Measures(median(rates), median(cpus), sum(all_faults))


@contextmanager
def _cluster(bench: Bench, count: int) -> Iterator[str]:
    """Redis and `count` nodes. Gives the broker's URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    broker = f"redis://127.0.0.1:{port}"
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    node = [*PAGECRAWL, "worker", f"--broker={broker}", f"--processes={_PROCESSES}"]
    with ExitStack() as stack:
        stack.enter_context(_running(bench, redis, "Ready to accept connections"))
        for _ in range(count):
            stack.enter_context(_running(bench, node, "ready: "))
        yield broker


@contextmanager
def _running(bench: Bench, command: Sequence[str], ready: str) -> Iterator[None]:
    with bench.folder() as folder, Group(command, folder) as group:
        while ready not in (said := group.output() + (folder / "stderr").read_text()):
            if not group.is_running() or time.monotonic() > group.started + _START_SECONDS:
                raise PagecrawlError(f"{' '.join(command)} did not start: {said[-200:].strip()}")
            time.sleep(0.05)
        yield
