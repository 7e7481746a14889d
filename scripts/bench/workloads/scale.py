"""How time and the coordinator's memory grow with the number of pages."""

import signal
import time
from statistics import mean, median

from bench.contenders import CRAWL_FILE, Task, pool_command
from bench.harness import Bench
from bench.processes import Group
from bench.race import Race
from bench.report import print_note
from bench.sites import Coverage, generated_pages, page_hits
from pagecrawl import open_crawl
from pagecrawl.demo import DemoSite, serve
from pagecrawl.model.errors import PagecrawlError

_KILL_AT = 0.9  # of the pages: late, when there is most to read back
_TIMEOUT = 3600
_LARGE_CRAWLS = 3


def growth(bench: Bench) -> None:
    """20,000, then 200,000 small pages."""
    print_note(
        """Time a page runs from the first request to the last, so that start-up does not flatter
        the larger crawl. Memory a URL is the rise in the coordinator's peak over the rise in
        URLs. A machine's pace drifts, so each large crawl is set against the mean of the small
        ones just before and after it."""
    )
    few, many = bench.size(20_000), bench.size(200_000)
    sizes = [few, *[many, few] * (1 if bench.quick else _LARGE_CRAWLS)]
    races = [bench.race(_small_pages(pages), ()) for pages in sizes]
    times, peaks = zip(*map(_time_a_page_and_peak, races), strict=True)
    ratios = [times[n] / mean((times[n - 1], times[n + 1])) for n in range(1, len(times), 2)]
    bench.record("growth of time a page", median(ratios), "at most", 1.2)
    bench.record("least growth", min(ratios))
    bench.record("most growth", max(ratios))
    memory = (median(peaks[1::2]) - median(peaks[::2])) / (many - few)
    bench.record("coordinator bytes a known URL", memory, "at most", 300, goal="100")


def depth_limit(bench: Bench) -> None:
    """The same with --max-depth 50, which keeps the link graph."""
    few, many = bench.size(20_000), bench.size(200_000)
    races = [
        bench.race(_small_pages(pages), (), options=["--max-depth=50"]) for pages in (few, many)
    ]
    (_, low), (_, high) = map(_time_a_page_and_peak, races)
    bench.record("coordinator bytes a known URL", (high - low) / (many - few), "at most", 600)


def million(bench: Bench) -> None:
    """1,000,000 small pages, once, with a kill -9 at 90%."""
    site = _small_pages(bench.size(1_000_000))
    with serve(site) as server, bench.folder() as folder:
        command = pool_command(Task(server.urls))
        with Group(command, folder, _TIMEOUT) as killed:
            while killed.is_running() and server.request_count() < _KILL_AT * site.pages:
                time.sleep(0.05)
            killed.kill()
            before = killed.wait([-signal.SIGKILL])
        with Group(command, folder, _TIMEOUT) as resumed:
            after = resumed.wait()
        hits = page_hits(server.log())
        stored = sum(1 for _ in open_crawl(folder / CRAWL_FILE).pages())
        file_size = (folder / CRAWL_FILE).stat().st_size
    coverage = Coverage.of(hits, generated_pages(site))
    lost = max(coverage.missing, site.pages - stored)
    peak = max(before.main_memory, after.main_memory)
    pause = next((hit.time - resumed.started for hit in hits if hit.time > resumed.started), None)
    bench.record(f"pages lost, of {site.pages:,}", lost, "at most", 0, any_size=True)
    bench.record("coordinator's peak MB", peak / 1e6, "under", 512)
    bench.record("seconds from restart to the first page request", pause, "under", 15)
    bench.record("pages fetched again", coverage.repeated)
    bench.record("seconds, both parts", before.seconds + after.seconds)
    bench.record("CPU seconds", before.cpu + after.cpu)
    bench.record("coordinator µs a page", (before.main_cpu + after.main_cpu) / site.pages * 1e6)
    bench.record("crawl file MB", file_size / 1e6)


def _small_pages(pages: int) -> DemoSite:
    return DemoSite(pages=pages, page_size=1500, links=10)


def _time_a_page_and_peak(race: Race) -> tuple[float, float]:
    seconds = race.median("pagecrawl", lambda run: run.crawl_seconds)
    peak = race.median("pagecrawl", lambda run: run.usage.main_memory)
    if seconds is None or peak is None:
        raise PagecrawlError(f"the crawl of {race.pages:,} pages was not complete")
    return seconds / race.pages, peak
