"""What the search index costs to build, to keep and to ask."""

import os
import random
import shutil
import sqlite3
import statistics
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bench import sites
from bench.contenders import RELEASE_COMMAND, install_release
from bench.harness import Bench, seeds_of
from bench.processes import PAGECRAWL, Group
from bench.report import print_note
from pagecrawl import open_crawl
from pagecrawl.api.crawlfile import CrawlFile
from pagecrawl.demo import DemoSite, prose, serve
from pagecrawl.derived.graph import pagerank

QUERIES_A_KIND = 30
AIM = "under 20"
QUESTION = "a question of ten words"
KEPT_INDEX = "PAGECRAWL_SEARCH_100K"


def small(bench: Bench) -> None:
    """The search index of 10,000 generated pages, and PageRank on a million links."""
    _index_and_ask(bench, bench.size(10_000))
    _rank_random_links(bench, bench.size(100_000), bench.size(1_000_000))


def large(bench: Bench) -> None:
    """The search index of 100,000 generated pages; PAGECRAWL_SEARCH_100K keeps it in that file."""
    kept = os.getenv(KEPT_INDEX)
    _index_and_ask(bench, bench.size(100_000), Path(kept).resolve() if kept else None)


def size(bench: Bench) -> None:
    """The size of the search index beside the last release's, on the manuals and 10,000 pages."""
    install_release()
    served = {package: sites.documentation(package) for package in sites.DOCUMENTATION}
    generated = DemoSite(pages=bench.size(10_000))
    for name, site in (*served.items(), (f"{generated.pages:,} generated pages", generated)):
        with bench.folder() as folder:
            with serve(site) as server:
                _run(RELEASE_COMMAND, folder, *seeds_of(site, server), "--db=then.crawl")
            shutil.copyfile(folder / "then.crawl", folder / "now.crawl")
            _run(RELEASE_COMMAND, folder, "search", "then.crawl", "list")
            _run(PAGECRAWL, folder, "search", "now.crawl", "list")
            then, now = (_index_bytes(folder / f"{each}.crawl") for each in ("then", "now"))
        bench.record(f"{name}: index MB", now / 1e6)
        bench.record(f"{name}: times the release's", now / then, "at most", 1.5, any_size=True)


def _run(program: Sequence[str], folder: Path, *arguments: str) -> None:
    with Group([*program, *arguments], folder) as group:
        group.wait()


def _index_bytes(path: Path) -> int:
    with closing(sqlite3.connect(path)) as db:
        [(size,)] = db.execute("SELECT sum(pgsize) FROM dbstat WHERE name GLOB 'search_*'")
    return size


def _index_and_ask(bench: Bench, pages: int, kept: Path | None = None) -> None:
    print_note(
        """A rare word is on a page or so. The site has few words, so each common one is on a
        seventh of the pages or more. Queries run in process, each once, for 10 hits."""
    )
    with bench.folder() as folder:
        path = kept or folder / "copy.crawl"
        if not path.exists():
            shutil.copyfile(bench.crawl_file(DemoSite(pages=pages)), path)
            bench.record("crawl file MB, without the index", path.stat().st_size / 1e6)
            usage, _ = bench.pagecrawl("search", path, "harbour")
            bench.record(f"seconds to index {pages:,} pages", usage.seconds)
            bench.record("CPU seconds to index", usage.cpu)
            bench.record("peak MB while indexing", usage.memory / 1e6)
        with open_crawl(path) as crawl:
            bench.record("pages", crawl.summary()["pages"], "at least", pages)
            crawl.search("harbour")  # a kept index may be of another version
            bench.record("index MB", _index_bytes(path) / 1e6)
            usage, _ = bench.pagecrawl("search", path, "harbour")
            bench.record("seconds of the next search command", usage.seconds)
            for kind, queries in _queries(pages).items():
                times = [_milliseconds(bench, crawl, query) for query in queries]
                bound = ("at most", 50) if kind.startswith(QUESTION) else ()
                bench.record(f"median ms, {kind}", statistics.median(times), *bound, goal=AIM)
            times = [_milliseconds(bench, crawl, topic, "count") for topic in prose.TOPICS]
            bench.record("median ms, a common word sorted by count", statistics.median(times))


def _queries(pages: int) -> dict[str, list[str]]:
    rng = random.Random(0)
    numbers = rng.sample(range(pages // 2, pages), QUERIES_A_KIND)
    titles = [prose.titles()[number % len(prose.titles())].split() for number in numbers]
    things = [thing for each in prose.TOPICS.values() for thing in each.split(", ")]
    single = [thing for thing in things if " " not in thing]
    questions = [
        f"when did visitors repair the {title[1]} {thing} near {title[4]} {title[2]}"
        for title, thing in zip(titles, single, strict=False)
    ]
    return {
        "a rare word": [str(number) for number in numbers],
        "a common word": rng.sample([*prose.TOPICS, *single], QUERIES_A_KIND),
        "a word that is on every page": ["the", "of", "is", "this", "entry"],
        "three words": [f"{title[1]} {title[2]} {title[4]}" for title in titles],
        "a phrase of three words": [f'"{" ".join(title[2:])}"' for title in titles],
        "a prefix": [f"{title[4][:4]}*" for title in titles],
        QUESTION: questions,
        f"{QUESTION}, with a slip": [each.replace("visitors", "vistors") for each in questions],
    }


def _milliseconds(bench: Bench, crawl: CrawlFile, query: str, sort: str = "relevance") -> float:
    start = time.perf_counter()
    hits = crawl.search(query, sort)
    seconds = time.perf_counter() - start
    if not hits:
        bench.record(f"hits for {query}", 0, "at least", 1, any_size=True)
    return 1000 * seconds


def _rank_random_links(bench: Bench, pages: int, links: int) -> None:
    """Most links stay near their page, which slows convergence; a tenth of the pages have none."""
    rng = random.Random(0)
    edges: set[tuple[int, int]] = set()
    while len(edges) < links:
        source = rng.randrange(pages * 9 // 10)
        is_near = rng.random() < 0.8
        target = source + rng.randint(-50, 50) if is_near else int(pages * rng.random() ** 3)
        edges.add((source, target % pages))
    incoming: list[list[int]] = [[] for _ in range(pages)]
    for source, target in sorted(edges):
        incoming[target].append(source)
    start = time.perf_counter()
    pagerank(incoming)
    name = f"seconds of PageRank on {links:,} links among {pages:,} pages"
    bench.record(name, time.perf_counter() - start)
