"""What the search index costs to build, to keep and to ask."""

import random
import statistics
import time

from bench.harness import Bench
from bench.report import print_note
from pagecrawl import open_crawl
from pagecrawl.api.crawlfile import CrawlFile
from pagecrawl.demo import DemoSite, prose
from pagecrawl.derived.pagerank import pagerank

QUERIES_A_KIND = 30
AIM = "under 20"


def small(bench: Bench) -> None:
    """The search index of 10,000 generated pages, and PageRank on a million links."""
    _index_and_ask(bench, bench.size(10_000))
    _rank_random_links(bench, bench.size(100_000), bench.size(1_000_000))


def large(bench: Bench) -> None:
    """The search index of 100,000 generated pages."""
    _index_and_ask(bench, bench.size(100_000))


def _index_and_ask(bench: Bench, pages: int) -> None:
    print_note(
        """A rare word is on a page or so. The site has few words, so each common one is on a
        seventh of the pages or more. Queries run in process, each once, for 10 hits."""
    )
    with bench.folder() as folder:
        path = folder / "copy.crawl"
        size = path.write_bytes(bench.crawl_file(DemoSite(pages=pages)).read_bytes())
        usage, _ = bench.pagecrawl("search", path, "harbour")
        bench.record(f"seconds to index {pages:,} pages", usage.seconds)
        bench.record("CPU seconds to index", usage.cpu)
        bench.record("peak MB while indexing", usage.memory / 1e6)
        bench.record("crawl file MB, without the index", size / 1e6)
        bench.record("index MB", (path.stat().st_size - size) / 1e6)
        usage, _ = bench.pagecrawl("search", path, "harbour")
        bench.record("seconds of the next search command", usage.seconds)
        with open_crawl(path) as crawl:
            for kind, queries in _queries(pages).items():
                times = [_milliseconds(bench, crawl, query) for query in queries]
                bench.record(f"median ms, {kind}", statistics.median(times), goal=AIM)
            times = [_milliseconds(bench, crawl, topic, "count") for topic in prose.TOPICS]
            bench.record("median ms, a common word sorted by count", statistics.median(times))


def _queries(pages: int) -> dict[str, list[str]]:
    rng = random.Random(0)
    numbers = rng.sample(range(pages // 2, pages), QUERIES_A_KIND)
    titles = [prose.titles()[number % len(prose.titles())].split() for number in numbers]
    things = [thing for each in prose.TOPICS.values() for thing in each.split(", ")]
    single = [thing for thing in things if " " not in thing]
    return {
        "a rare word": [str(number) for number in numbers],
        "a common word": rng.sample([*prose.TOPICS, *single], QUERIES_A_KIND),
        "a word that is on every page": ["the", "of", "is", "this", "entry"],
        "three words": [f"{title[1]} {title[2]} {title[4]}" for title in titles],
        "a phrase of three words": [f'"{" ".join(title[2:])}"' for title in titles],
        "a prefix": [f"{title[4][:4]}*" for title in titles],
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
