"""One crawl file that lives through outages, refreshes, kills and slow readers, in seeded order."""

import json
import random
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bench.contenders import CRAWL_FILE, Task, pool_command
from bench.processes import PAGECRAWL, Group
from pagecrawl import Page, open_crawl
from pagecrawl.demo import Answer, DemoSite, Server

_OUTAGE_SECONDS = 0.5, 3.0  # the longest outlast a URL's ordinary retries
_EVENTS_A_READER_WAITS = 2, 6


@dataclass(frozen=True)
class FickleSite:
    """Answers 502 while the file `switch` exists, but for the paths that the file lists."""

    site: DemoSite
    switch: Path
    hosts = 1

    def answer(self, origins: Sequence[str], host: int, path: str) -> Answer:
        try:
            if path not in self.switch.read_text().split():
                return Answer(502, "text/plain", b"Bad gateway\n")
        except FileNotFoundError:
            pass
        return self.site.answer(origins, host, path)


@dataclass
class Harm:
    events: Counter[str] = field(default_factory=Counter)
    pages_lost: int = 0  # by crawls that had to end whole
    short_exports: int = 0
    times_without_whole_run: int = 0
    thin_runs_called_complete: int = 0


class _Reader(NamedTuple):
    process: subprocess.Popen[bytes]
    rows_due: int
    drained_at: int  # the number of that event


class Mishaps:
    def __init__(self, site: FickleSite, server: Server, folder: Path, rng: random.Random) -> None:
        self.harm = Harm()
        self._site, self._switch = site.site, site.switch
        self._server, self._folder, self._rng = server, folder, rng
        self._readers: list[_Reader] = []
        self._processes = ExitStack()

    def run(self, events: int) -> None:
        kinds: list[Callable[[], None]] = [
            *(self.refresh, self.kill, self.slow_reader),
            *(self.passing_outage, self.lasting_outage),
        ]
        with self._processes:
            self.refresh()
            while (number := self.harm.events.total()) < events:
                event = self._rng.choice(kinds)
                event()
                self.harm.events[event.__name__.replace("_", " ")] += 1
                self._drain_readers(number)
                self._look_for_whole_run()
            self._drain_readers(float("inf"))

    def refresh(self) -> None:
        with self._crawl() as crawl:
            self._expect_every_page(crawl)

    def kill(self) -> None:
        with self._crawl() as crawl:
            self._await_random_moment(crawl)
            crawl.kill()
            crawl.wait([0, -signal.SIGKILL])

    def passing_outage(self) -> None:
        """In mid-crawl, and it must cost no page."""
        with self._crawl() as crawl:
            self._await_random_moment(crawl)
            with self._outage():
                time.sleep(self._rng.uniform(*_OUTAGE_SECONDS))
            self._expect_every_page(crawl)

    def lasting_outage(self) -> None:
        """Of the whole site, or of all but its front page."""
        spared = self._rng.choice([(), ("/robots.txt", "/")])
        with self._outage(*spared), self._crawl("--retries=0") as crawl:
            crawl.wait([0, 5])
            summary = json.loads(crawl.output())
        self.harm.thin_runs_called_complete += (
            summary["complete"] and summary["pages"] < self._site.pages
        )

    def slow_reader(self) -> None:
        """An export into a pipe that nobody reads for the next few events."""
        with open_crawl(self._folder / CRAWL_FILE) as file:
            rows_due = file.summary()["pages"]
        command = [*PAGECRAWL, "export", CRAWL_FILE]
        process = subprocess.Popen(
            command, cwd=self._folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        )
        self._processes.enter_context(process)
        self._processes.callback(process.kill)
        assert process.stdout
        process.stdout.read(1)  # it has opened the file
        drained_at = self.harm.events.total() + self._rng.randint(*_EVENTS_A_READER_WAITS)
        self._readers.append(_Reader(process, rows_due, drained_at))

    def _crawl(self, *options: str) -> Group:
        task = Task(self._server.urls, processes=4, options=["--refresh", "--json", *options])
        self._server.clear_log()
        return Group(pool_command(task), self._folder, timeout=180)

    @contextmanager
    def _outage(self, *spared: str) -> Iterator[None]:
        self._switch.write_text(" ".join(spared))
        try:
            yield
        finally:
            self._switch.unlink()

    def _await_random_moment(self, crawl: Group) -> None:
        """After robots.txt and a page: a seed that never answered is not waited for."""
        requests = self._rng.randint(8, self._site.pages)
        while crawl.is_running() and self._server.request_count() < requests:
            time.sleep(0.002)

    def _expect_every_page(self, crawl: Group) -> None:
        crawl.wait()
        with open_crawl(self._folder / CRAWL_FILE) as file:
            self.harm.pages_lost += self._missing(file.pages())

    def _missing(self, pages: Iterator[Page]) -> int:
        site, origins = self._site, self._server.origins
        stored = {page.url: page.html for page in pages}
        return sum(
            stored.get(origins[0] + site.path_of(number)) != site.html(origins, number)
            for number in range(site.pages)
        )

    def _drain_readers(self, event: float) -> None:
        for reader in [each for each in self._readers if each.drained_at <= event]:
            self._readers.remove(reader)
            rows = reader.process.communicate()[0].count(b"\n")
            self.harm.short_exports += (reader.process.returncode, rows) != (0, reader.rows_due)

    def _look_for_whole_run(self) -> None:
        with open_crawl(self._folder / CRAWL_FILE) as file:
            whole = [run.id for run in file.runs() if file.summary_of(run)["complete"]]
            self.harm.times_without_whole_run += (
                not whole or self._missing(file.at(whole[-1]).pages()) > 0
            )
