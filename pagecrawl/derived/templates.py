"""Learning from a crawl file which blocks repeat across each of its sites."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import itemgetter

from pagecrawl.content.boilerplate import MIN_PAGES, Sample, learn
from pagecrawl.content.lines import TextOptions
from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.model.urls import origin_of
from pagecrawl.pools.passes import map_on_pool
from pagecrawl.store.listings import html_bodies
from pagecrawl.store.reader import CrawlReader

MOST_PAGES_A_SITE = 40
FEWEST_PAGES_A_SITE = 8
MOST_PAGES = 4000
MAX_SAMPLED_SIZE = 1 << 20  # a larger page takes long, and shows no more of the template


def site_cleaner(
    reader: CrawlReader, cleaner: Cleaner, processes: int | None = None, progress: bool = False
) -> Cleaner:
    """The Cleaner, with the templates of the run's sites. The same pages always give the same."""
    if not cleaner.options.finds_content:
        return cleaner
    urls = sampled_urls(reader, reader.run.id)
    pages = (Page(reader.with_body(visit)) for url in urls if (visit := reader.visit(url)))
    # The sample of one site is read before a Pool could start.
    processes = processes if len(urls) > 2 * MOST_PAGES_A_SITE else 0
    read, label = (
        partial(_sample, Cleaner(TextOptions(drop=cleaner.options.drop))),
        "Sampling" if progress else None,
    )
    samples = map_on_pool(read, pages, processes=processes, progress=label, total=len(urls))
    return with_templates(cleaner, samples)


def with_templates(cleaner: Cleaner, samples: Iterable[tuple[str, Sample]]) -> Cleaner:
    """`samples` are those of `sampled_urls`, in that order, each with its origin."""
    learnt = {
        origin: learn(sample for _, sample in group)
        for origin, group in groupby(samples, itemgetter(0))
    }
    return replace(cleaner, boilerplate={key: each for key, each in learnt.items() if each.common})


def _sample(cleaner: Cleaner, page: Page) -> tuple[str, Sample]:
    return origin_of(page.url), cleaner.sample(page)


def sampled_urls(reader: CrawlReader, run: int) -> list[str]:
    """Site by site, the pages with the lowest digests: an even spread, and each body once."""
    sizes = Counter(origin for origin, _, _ in _candidates(reader, run))
    largest = sizes.most_common(MOST_PAGES // FEWEST_PAGES_A_SITE)
    chosen: dict[str, list[tuple[bytes, str]]] = {
        origin: [] for origin, size in largest if size >= MIN_PAGES
    }
    quota = min(MOST_PAGES_A_SITE, MOST_PAGES // (len(chosen) or 1))
    for origin, digest, url in _candidates(reader, run):
        lowest = chosen.get(origin)
        if lowest is None or (len(lowest) == quota and digest > lowest[-1][0]):
            continue
        if all(digest != known for known, _ in lowest):
            insort(lowest, (digest, url))
            del lowest[quota:]
    return [url for lowest in chosen.values() for _, url in lowest]


def _candidates(reader: CrawlReader, run: int) -> Iterator[tuple[str, bytes, str]]:
    for url, digest in html_bodies(reader, run, MAX_SAMPLED_SIZE):
        yield origin_of(url), digest, url
