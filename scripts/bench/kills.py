"""One crawl that is killed again and again, and what that did to it."""

import json
import os
import random
import shutil
import signal
import sqlite3
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.contenders import CRAWL_FILE, Task, pool_command
from bench.processes import PAGECRAWL, Group
from bench.sites import page_hits
from pagecrawl import open_crawl
from pagecrawl.demo import DemoSite, Server
from pagecrawl.model.errors import PagecrawlError

ORPHAN_SECONDS = 2.0
_HANG_SECONDS = 30.0  # with no request and no exit
_PROCESS_SECONDS = 300.0
_START_UP_SECONDS = 0.6
_MOST_REQUESTS_BETWEEN = 400  # kills; well over the repeats allowed, so that lost work shows


@dataclass
class Damage:
    """The sum over all crawls that suffered one kind of kill."""

    kills: int = 0
    crawls: int = 0
    hangs: int = 0
    lost: int = 0
    unclean: int = 0  # integrity checks
    repeats_without_kill: int = 0
    repeats: list[int] = field(default_factory=list)  # pages fetched again, for each kill
    orphan_seconds: list[float] = field(default_factory=list)


class Hang(Exception):
    pass


class Ordeal:
    def __init__(
        self, site: DemoSite, server: Server, folder: Path, rng: random.Random, damage: Damage
    ) -> None:
        self._site, self._server, self._folder = site, server, folder
        self._rng, self._damage = rng, damage
        self._kill_times: list[float] = []

    def run(self, strike: "Strike", kills: int) -> None:
        """Crawl to the end, striking until `kills` have landed in all, then judge the result."""
        self._server.clear_log()
        self._damage.crawls += 1
        try:
            while not self._run_process(strike, kills):
                self._check_integrity()
                if self._fetched_all() and self._status()["state"] == "finished":
                    break  # killed after its last commit; the same command would start anew
        except Hang:
            self._damage.hangs += 1
        self._check_integrity()
        self._count_lost()
        self._count_repeats()

    def kill_group(self, group: Group) -> bool:
        """The whole process group, in mid-crawl."""
        if not self._await_random_moment(group):
            return False
        group.kill()
        return True

    def kill_worker(self, group: Group) -> bool:
        """One worker."""
        while self._await_random_moment(group):
            with suppress(ProcessLookupError):
                if workers := group.workers():
                    os.kill(self._rng.choice(workers), signal.SIGKILL)
                    return True
        return False

    def kill_parent(self, group: Group) -> bool:
        """The coordinator alone."""
        if not self._await_random_moment(group):
            return False
        os.kill(group.pid, signal.SIGKILL)
        self._damage.orphan_seconds.append(group.wait_until_empty(2 * ORPHAN_SECONDS))
        return True

    def kill_early(self, group: Group) -> bool:
        """The whole process group, as it starts or resumes."""
        time.sleep(self._rng.uniform(0, _START_UP_SECONDS))
        if not group.is_running():
            return False
        group.kill()
        return True

    def _run_process(self, strike: "Strike", kills: int) -> bool:
        """Run the command once. False if it was killed."""
        command = pool_command(Task(self._server.urls))
        with Group(command, self._folder, _PROCESS_SECONDS) as group:
            while self._damage.kills < kills and strike(self, group):
                fatal = strike is not Ordeal.kill_worker
                if fatal:
                    group.wait([0, -signal.SIGKILL])
                self._kill_times.append(time.monotonic())
                self._damage.kills += not self._fetched_all()  # a later kill proves too little
                if fatal:
                    return False
            self._await_requests(group, float("inf"))
            group.wait()
        return True

    def _await_random_moment(self, group: Group) -> bool:
        """False if the crawl ended first."""
        requests = self._rng.randint(2, _MOST_REQUESTS_BETWEEN)  # the first is for robots.txt
        self._await_requests(group, self._server.request_count() + requests)
        time.sleep(self._rng.uniform(0, self._site.latency))
        return group.is_running()

    def _await_requests(self, group: Group, wanted: float) -> None:
        seen, progressed = 0, time.monotonic()
        while group.is_running() and (count := self._server.request_count()) < wanted:
            if count > seen:
                seen, progressed = count, time.monotonic()
            elif time.monotonic() - progressed > _HANG_SECONDS:
                raise Hang
            time.sleep(0.01)

    def _fetched_all(self) -> bool:
        return len({hit.path for hit in page_hits(self._server.log())}) == self._site.pages

    def _check_integrity(self) -> None:
        try:
            with closing(sqlite3.connect(_copy_of_crawl_file(self._folder))) as database:
                clean = database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            clean = False
        self._damage.unclean += not clean

    def _status(self) -> Any:
        copy = _copy_of_crawl_file(self._folder)
        with Group([*PAGECRAWL, "status", copy.name, "--json"], copy.parent) as group:
            group.wait()
            return json.loads(group.output())

    def _count_lost(self) -> None:
        """A page is safe if it was served, and the file holds it exactly as it was served."""
        site, origins = self._site, self._server.origins
        served = {hit.path for hit in page_hits(self._server.log())}
        stored = {
            page.url: page.html for page in open_crawl(_copy_of_crawl_file(self._folder)).pages()
        }
        lost = sum(
            site.path_of(number) not in served
            or stored.get(origins[0] + site.path_of(number)) != site.html(origins, number)
            for number in range(site.pages)
        )
        self._damage.lost += lost
        status = self._status()
        counts = [status[key] for key in ("state", "pages", "pending", "failed")]
        if not (lost or self._damage.hangs) and counts != ["finished", site.pages, 0, 0]:
            raise PagecrawlError(f"the file holds every page, yet its status is {status}")

    def _count_repeats(self) -> None:
        """Charge each repeat to the first kill since the earlier request, or else the last one."""
        asked: dict[str, float] = {}
        charges: Counter[int] = Counter()
        for hit in page_hits(self._server.log()):
            if hit.path in asked:
                first_since = bisect_left(self._kill_times, asked[hit.path])
                charges[min(first_since, bisect_left(self._kill_times, hit.time) - 1)] += 1
            asked[hit.path] = hit.time
        self._damage.repeats_without_kill += charges[-1]
        self._damage.repeats += [charges[kill] for kill in range(len(self._kill_times))]


def _copy_of_crawl_file(folder: Path) -> Path:
    """Opening the file itself would do the recovery that the next crawl has to be good at."""
    copies = folder / "copies"
    shutil.rmtree(copies, ignore_errors=True)
    copies.mkdir()
    for file in folder.glob(CRAWL_FILE + "*"):
        shutil.copy(file, copies)
    return copies / CRAWL_FILE


Strike = Callable[[Ordeal, Group], bool]  # says whether it killed anything
