"""What a workload is given: ways to serve a site, run crawlers on it and record figures."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench import load, sites
from bench.contenders import CONTENDERS, CRAWL_FILE, PEERS, Task, plain_wget_command, pool_command
from bench.processes import PAGECRAWL, Group, Usage
from bench.race import Race, Run
from bench.report import Figure, print_note
from bench.sites import Coverage, FolderSite, Page
from pagecrawl.demo import DemoSite, Server, serve
from pagecrawl.model.errors import PagecrawlError

MOST_SLIP = 1.03
DEFAULT_RUNS = 5
SECONDS_A_CONTENDER = 40


class Bench:
    def __init__(self, scratch: Path, peers: Sequence[str], runs: int | None, quick: bool) -> None:
        self.scratch = scratch  # lasts as long as the whole benchmark
        self.peers = peers
        self.quick = quick
        self.wcxb: Path | None = None
        self.figures: list[Figure] = []
        self.races: list[Race] = []
        self.versions: dict[str, str] = {}
        self._runs = runs or (1 if quick else None)
        self._crawl_files: dict[str | DemoSite, Path] = {}

    def size(self, pages: int) -> int:
        """The number of pages to generate for a workload that has `pages` at its full size."""
        return max(pages // 20, 100) if self.quick else pages

    def record(self, name: str, measured: float | None, *bound: Any, **details: Any) -> None:
        """Add a Figure, such as record("times Scrapy", 14.2, "at least", 10, goal="25")."""
        self.figures.append(Figure(name, measured, *bound, **details))

    def wants_run(self, seconds_so_far: Sequence[float]) -> bool:
        """Whether to repeat something whose earlier runs took these times."""
        if self._runs:
            return len(seconds_so_far) < self._runs
        return len(seconds_so_far) < DEFAULT_RUNS and sum(seconds_so_far) < SECONDS_A_CONTENDER

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            yield Path(folder)

    def pagecrawl(
        self, *arguments: str | Path, statuses: Sequence[int] = (0,)
    ) -> tuple[Usage, str]:
        """Run one pagecrawl command in an empty folder: its cost and its standard output."""
        with self.folder() as folder, Group([*PAGECRAWL, *map(str, arguments)], folder) as group:
            return group.wait(statuses), group.output()

    def crawl_file(self, site: str | DemoSite) -> Path:
        """A crawl of a generated site or of one of sites.DOCUMENTATION; made once, and shared."""
        if site not in self._crawl_files:
            folder = Path(tempfile.mkdtemp(dir=self.scratch))
            served = sites.documentation(site) if isinstance(site, str) else site
            with serve(served) as server:
                task = Task(seeds_of(served, server))
                with Group(pool_command(task), folder) as group:
                    group.wait()
            self._crawl_files[site] = folder / CRAWL_FILE
        return self._crawl_files[site]

    def race(
        self,
        site: DemoSite | FolderSite,
        peers: Sequence[str] = PEERS,
        threads: int | None = None,
        https: bool = False,
        options: Sequence[str] = (),
    ) -> Race:
        """Let pagecrawl and the peers take turns on `site`, and print what each cost."""
        names = [name for name in ("pagecrawl", *peers) if name in ("pagecrawl", *self.peers)]
        for name in names:
            self._install(name)
        certificate, ca_bundle = sites.make_certificate(self.scratch) if https else (None, None)
        with serve(site, certificate=certificate) as server:
            task = Task(seeds_of(site, server), threads, ca_bundle=ca_bundle, options=options)
            pages = self._right_pages(site)
            rate = _server_rate(site, pages, certificate, ca_bundle)
            race = Race(len(pages), rate, {name: [] for name in names})
            self._take_turns(race, server, task, pages)
        race.print()
        self.races.append(race)
        faults = sum(race.faults(name) for name in ("pagecrawl", "sequential") if name in names)
        name = f"pages missed, added or repeated, of {len(pages):,}"
        self.record(name, faults, "at most", 0, any_size=True)
        if "release" in names:
            bound = ("at most", MOST_SLIP) if len(pages) > 1 else ()
            self.record("share of the release's time", race.share_of("release"), *bound)
        if invalid := sum(race.seconds(name) is None for name in names):
            self.record("contenders with no valid time", invalid, "at most", 0, any_size=True)
        return race

    def _take_turns(self, race: Race, server: Server, task: Task, pages: set[Page]) -> None:
        while due := [
            name
            for name, runs in race.runs.items()
            if name not in race.failures and self.wants_run([run.usage.seconds for run in runs])
        ]:
            for name in due:
                _show_progress(f"  {name}, run {len(race.runs[name]) + 1}")
                try:
                    race.runs[name].append(self._run(name, server, task, pages))
                except PagecrawlError as error:
                    race.failures[name] = str(error)
        _show_progress("")

    def _run(self, name: str, server: Server, task: Task, pages: set[Page]) -> Run:
        contender = CONTENDERS[name]
        server.clear_log()
        server_before = server.cpu_seconds()
        with self.folder() as folder, Group(contender.command(task), folder) as group:
            usage = group.wait(contender.statuses)
        server_cpu = server.cpu_seconds() - server_before
        log = server.log()
        crawl_seconds = log[-1].time - log[0].time if log else 0.0
        return Run(usage, Coverage.of(log, pages), crawl_seconds, server_cpu)

    def _install(self, name: str) -> None:
        if name not in self.versions:
            self.versions[name] = CONTENDERS[name].install()
            print_note(f"{name} {self.versions[name]}: {CONTENDERS[name].set_up}")

    def _right_pages(self, site: DemoSite | FolderSite) -> set[Page]:
        """Every generated page; of a folder, the HTML pages that a plain wget -r -l inf fetches."""
        if isinstance(site, DemoSite):
            return sites.generated_pages(site)
        self._install("wget")
        with serve(replace(site, latency=0.0)) as server, self.folder() as folder:
            with Group(plain_wget_command(Task(seeds_of(site, server))), folder) as group:
                group.wait(CONTENDERS["wget"].statuses)
            return {(hit.host, hit.path) for hit in sites.page_hits(server.log())}


def seeds_of(site: DemoSite | FolderSite, server: Server) -> list[str]:
    return server.urls if isinstance(site, DemoSite) else [server.url + "index.html"]


def _server_rate(
    site: DemoSite | FolderSite, pages: set[Page], certificate: str | None, ca_bundle: str | None
) -> float:
    prompt = replace(site, latency=0.0)
    if isinstance(prompt, DemoSite):
        prompt = replace(prompt, slow_share=0.0)
    with serve(prompt, certificate=certificate) as server:
        paths = [path for host, path in pages if host == 0]
        return load.answers_a_second(server.origins[0], paths, ca_bundle)


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
