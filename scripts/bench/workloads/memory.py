"""The coordinator's memory with more URLs than a benchmark could load."""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from hashlib import sha256
from pathlib import Path
from random import Random

from bench.harness import Bench
from bench.report import print_note
from pagecrawl.coordinator.crawler import Coordinator
from pagecrawl.coordinator.hooks import Hooks
from pagecrawl.coordinator.outcomes.ledger import Ledger
from pagecrawl.coordinator.rules import Rules
from pagecrawl.fetch.loader import Loader
from pagecrawl.fetch.session import Session
from pagecrawl.model.bodies import pack
from pagecrawl.model.config import Config
from pagecrawl.model.records import Request, Response, Target
from pagecrawl.pools.sequential import NoPool
from pagecrawl.store.writer import CrawlWriter

_LINKS = 50
_HOSTS = 1000
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_METHOD = f"""The real coordinator, loader and crawl file run in one process, on a simulated network
of {_HOSTS:,} hosts. Each page names {_LINKS} new URLs of about 75 characters, so nearly all are
still pending at the end, which is when they cost most."""


class _Web:
    def __init__(self, urls: int) -> None:
        self.left = urls

    def fetch(self, request: Request) -> Response:
        if request.kind == "robots":
            return Response(404)
        numbers = range(self.left, 0, -1)[:_LINKS]
        self.left -= len(numbers) if request.kind == "page" else 0  # a probe's are not followed
        words = sha256(request.url.encode()).hexdigest().translate(_AS_LETTERS)
        links = "".join(
            f'<a href="/articles/a-title-of-some-few-words-{number}.html">more</a>'
            for number in numbers
        )
        body = f"<title>{words[:12]}</title><p>{words[12:24]}</p>{links}".encode()
        return Response(200, (), "text/html", "utf-8", pack(body), sha256(body).digest(), len(body))

    def close(self) -> None:
        """It holds nothing."""


def known_urls(bench: Bench) -> None:
    """10,000,000 known URLs, by simulation."""
    print_note(_METHOD)
    named = bench.size(10_000_000)
    with (
        bench.folder() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        known, peak = process.submit(_crawl, named, folder).result()
    bench.record("URLs named but not in all_links", named - known, "at most", 0, any_size=True)
    bench.record(f"peak GB, for {known:,} URLs", peak / 1e9, "at most", 2)
    bench.record("bytes a URL", peak / known)


def _crawl(wanted: int, folder: Path) -> tuple[int, int]:
    seeds = [f"https://www.site-{number}.example/" for number in range(_HOSTS)]
    config = Config.from_options(processes=0, db=str(folder / "site.crawl"))
    web = _Web(wanted - len(seeds))
    recorder = CrawlWriter(str(config.db), seeds, config)
    rules = Rules(
        config,
        seeds,
        recorder=recorder,
        session=Session(config, seeds),
        hooks=Hooks(),
        clock=time.monotonic,
        random=Random(0),
    )
    ledger = Ledger(recorder, time.monotonic)
    coordinator = Coordinator(NoPool(), Loader(config, web).load_page, rules, ledger)
    coordinator.start(map(Target, seeds))
    while (web.left or coordinator.in_flight) and not coordinator.ending():
        if not web.left:  # only what is out is seen to its end
            coordinator.pool.capacity = 0
        coordinator.step(0.1)
    ledger.close(ledger.summary("interrupted"))
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return len(coordinator.all_links), int(peak) * 1024
