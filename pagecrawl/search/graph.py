"""The second step of an update: what the links say of each page."""

from collections import Counter, defaultdict
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pagecrawl.search.pagerank import pagerank
from pagecrawl.search.sources import Snapshot
from pagecrawl.search.tables import execute_in_transactions
from pagecrawl.store.reader import CrawlReader


class Standing(NamedTuple):
    rank: float
    link_texts: Counter[str]  # how many pages link to this one with each text


def update_graph(reader: CrawlReader, snapshot: Snapshot) -> dict[int, Standing]:
    """Store where each link ends and each page's rank. The result is by page id."""
    pages = [page for (page,) in reader.rows("SELECT id FROM search_pages")]
    numbers = {page: number for number, page in enumerate(pages)}
    ends = {
        url: numbers[page]
        for url, page in _follow_redirects(reader, snapshot).items()
        if page in numbers
    }
    incoming: list[list[int]] = [[] for _ in pages]
    texts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    links = reader.rows("SELECT source, target, text FROM search_links ORDER BY source")
    for page, its_links in groupby(links, itemgetter(0)):
        source = numbers[page]
        for target, text in {(ends.get(url, source), text) for _, url, text in its_links}:
            if target != source:
                texts[target][text] += 1
                if source not in incoming[target][-1:]:
                    incoming[target].append(source)
    ranks = pagerank(incoming)
    execute_in_transactions(
        reader,
        "UPDATE search_pages SET rank = ?, linked_from = ? WHERE id = ?",
        zip(ranks, map(len, incoming), pages, strict=True),
    )
    return {page: Standing(ranks[number], texts[number]) for page, number in numbers.items()}


def _follow_redirects(reader: CrawlReader, snapshot: Snapshot) -> dict[int, int | None]:
    """For each URL's id, that of the page at which it ends."""
    urls = list(reader.rows("SELECT id, url, leads_to FROM search_urls"))
    ids = {url: number for number, url, _ in urls}
    ends = {number: ids.get(snapshot.destination(url)) for number, url, _ in urls}
    execute_in_transactions(
        reader,
        "UPDATE search_urls SET leads_to = ? WHERE id = ?",
        ((ends[number], number) for number, _, before in urls if ends[number] != before),
    )
    return ends


def forget_unused_urls(reader: CrawlReader) -> None:
    unused = reader.rows(
        "SELECT id FROM search_urls WHERE leads_to IS NULL"
        " EXCEPT SELECT target FROM search_links EXCEPT SELECT id FROM search_pages"
    )
    execute_in_transactions(reader, "DELETE FROM search_urls WHERE id = ?", list(unused))
