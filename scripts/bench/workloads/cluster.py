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
from bench.namespaces import closed_network
from bench.processes import PAGECRAWL, Group
from bench.report import print_note, print_table
from bench.sites import Coverage, generated_pages
from bench.workloads.generated import HOST_THREADS, hosts_site
from pagecrawl.demo import DemoSite, Server, serve
from pagecrawl.model.errors import PagecrawlError

_PROCESSES = 4  # of each node, on the slow site
_LEAST_GAINS = {2: 1.8, 4: 3.2}
_START_SECONDS = 60
_METHOD = """Each node has a network namespace of its own; Redis, the site and the coordinator share
another, and all share this machine's cores. Pages a second run from the first request to the last.
The coordinator's CPU is that of its whole process, start-up and crawl file included, and its
ceiling is the pages a second at which that fills a core."""


class Measures(NamedTuple):
    rate: float  # pages a second
    cpu: float  # of the coordinator, µs a page
    faults: int


def nodes(bench: Bench) -> None:
    """800 pages at 200 ms on 1, 2 and 4 nodes of 4 processes; 20,000 with no latency on one."""
    print_note(_METHOD)
    sizes = f"--processes={_PROCESSES}", "--threads=1"
    slow_site = DemoSite(pages=bench.size(800), latency=0.2)
    cases = {f"slow site, {n} nodes": (slow_site, n) for n in (1, *_LEAST_GAINS)}
    cases["fast site, 1 node"] = DemoSite(pages=bench.size(20_000)), 1
    results = {}
    for name, (site, count) in cases.items():
        with _cluster(bench, count, sizes) as broker, serve(site) as server:
            options = {name: (broker, f"--per-host={count * _PROCESSES}")}
            results |= _in_turns(bench, site, server, options)
    _report(bench, results)
    one, *more, _ = results.values()
    for (count, least), measures in zip(_LEAST_GAINS.items(), more, strict=True):
        bench.record(f"{count} nodes, times one", measures.rate / one.rate, "at least", least)


def hosts(bench: Bench) -> None:
    """10,000 pages on 100 hosts at 100 ms, on 10 processes of 20 threads: here, and on 2 nodes."""
    print_note(_METHOD)
    site, threads = hosts_site(bench), f"--threads={HOST_THREADS}"
    with _cluster(bench, 2, ("--processes=5", threads)) as broker, serve(site) as server:
        results = _in_turns(bench, site, server, {"one machine": [threads], "cluster": [broker]})
    _report(bench, results)
    local, cluster = results.values()
    bench.record(
        "coordinator's CPU, times a local crawl's", cluster.cpu / local.cpu, "at most", 1.5
    )
    bench.record("ceiling, times one machine's pages a second", 1e6 / cluster.cpu / local.rate)


def _in_turns(
    bench: Bench, site: DemoSite, server: Server, options: dict[str, Sequence[str]]
) -> dict[str, Measures]:
    """The medians of the crawls with each set of options."""
    seconds: list[float] = []
    runs: dict[str, list[Measures]] = {name: [] for name in options}
    while bench.wants_run(seconds):
        for name in options:
            server.clear_log()
            usage, _ = bench.pagecrawl(*server.urls, f"--db={CRAWL_FILE}", *options[name])
            log = server.log()
            rate = site.pages / (log[-1].time - log[0].time)
            faults = sum(Coverage.of(log, generated_pages(site)))
            runs[name].append(Measures(rate, usage.main_cpu / site.pages * 1e6, faults))
        seconds.append(usage.seconds)
    columns = {name: zip(*measures, strict=True) for name, measures in runs.items()}
    return {
        name: Measures(median(rates), median(cpus), sum(faults))
        for name, (rates, cpus, faults) in columns.items()
    }


def _report(bench: Bench, results: dict[str, Measures]) -> None:
    rows = [
        (name, f"{rate:,.0f}", f"{cpu:,.0f}", f"{1e6 / cpu:,.0f}")
        for name, (rate, cpu, _) in results.items()
    ]
    print_table(("", "pages/s", "main µs/page", "ceiling"), rows, "<>>>")
    faults = sum(each.faults for each in results.values())
    bench.record("pages missed, added or repeated", faults, "at most", 0, any_size=True)


@contextmanager
def _cluster(bench: Bench, count: int, options: Sequence[str]) -> Iterator[str]:
    """Redis and `count` nodes. Gives the --broker option for what is started within it."""
    if not shutil.which("redis-server"):
        raise PagecrawlError("redis-server is missing (on Debian: apt-get install redis-server)")
    redis = ["redis-server", "--bind", "127.0.0.1", "--save", ""]
    with ExitStack() as stack:
        try:
            machines = stack.enter_context(closed_network(count))
            redis += ["--protected-mode", "no"]  # the nodes do not come from 127.0.0.1
        except (PagecrawlError, OSError) as error:
            print_note(f"No namespaces here, so the nodes share this machine's loopback: {error}.")
            machines = [[]] * count
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        broker = f"--broker=redis://127.0.0.1:{port}"
        stack.enter_context(_running(bench, [*redis, "--port", port], "Ready to accept"))
        for on_machine in machines:
            node = [*on_machine, *PAGECRAWL, "worker", broker, *options]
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
        complaint = (folder / "stderr").read_text().partition(ready)[2].partition("\n")[2].strip()
        if complaint or not group.is_running():
            raise PagecrawlError(f"{' '.join(command)} had trouble: {complaint[-400:]}")
