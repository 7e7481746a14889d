"""Known-item search: each name on a site's index page should find the page that it links to."""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bench import sites
from bench.harness import Bench
from bench.report import print_note
from pagecrawl import open_crawl
from pagecrawl.api.crawlfile import CrawlFile
from pagecrawl.demo import serve
from pagecrawl.errors import PagecrawlError
from pagecrawl.urls import canonical, resolve

LEAST_MRR = 0.93


class KnownItems(NamedTuple):
    package: str
    index_page: str
    links: str  # an XPath
    folder: str = ""  # of a package that is optional, and has no figure to reach


_SETS = (
    KnownItems("python3.11-doc", "py-modindex.html", "//a[contains(@href, '#module-')]"),
    KnownItems("postgresql-doc-15", "sql-commands.html", "//span[@class='refentrytitle']/a"),
    KnownItems("git-doc", "git.html", "//dt/a[starts-with(@href, 'git')]", "git-doc"),
    KnownItems("sqlite3-doc", "c3ref/funclist.html", "//div[@class='columns']//a", "sqlite3"),
)


def known_items(bench: Bench) -> None:
    """Search quality: MRR@10 of the names on the index pages of documentation sites."""
    print_note(
        """An index page links to each answer with the query as its text, so each set is run again
        without that page's links, and then without the text of any link."""
    )
    for items in _SETS:
        with bench.folder() as folder:
            path = folder / "copy.crawl"
            if _crawl(bench, items, path):
                with open_crawl(path) as crawl:
                    _measure(bench, items, crawl)
            else:
                bench.record(f"{items.package} (not installed): MRR@10", None)


def _crawl(bench: Bench, items: KnownItems, path: Path) -> bool:
    if not items.folder:
        path.write_bytes(bench.crawl_file(items.package).read_bytes())
        return True
    folder = Path("/usr/share/doc", items.folder)
    if not (folder / items.index_page).is_file():
        return False
    with serve(sites.FolderSite.read(folder)) as server:
        bench.pagecrawl(server.url + items.index_page, "--db", path)
    return True


def _measure(bench: Bench, items: KnownItems, crawl: CrawlFile) -> None:
    index_url = resolve(crawl.run.seeds[0], "/" + items.index_page) or ""
    answers = _answers(crawl, index_url, items.links)
    mrr, seconds = _run_queries(crawl, answers)
    bound = () if items.folder else ("at least", LEAST_MRR)
    name = f"{items.package}: MRR@10 of {len(answers)} names"
    bench.record(name, mrr, *bound, any_size=True)
    bench.record(f"{items.package}: median ms a query", 1000 * statistics.median(seconds))

    index_id = "(SELECT id FROM search_urls WHERE url = ?)"
    _alter_links(crawl, f"DELETE FROM search_links WHERE source = {index_id}", index_url)
    bench.record(f"{name}, without the index page's links", _run_queries(crawl, answers)[0])
    _alter_links(crawl, "UPDATE OR REPLACE search_links SET text = ''")
    bench.record(f"{name}, without any link text", _run_queries(crawl, answers)[0])


def _answers(crawl: CrawlFile, index_url: str, links: str) -> list[tuple[str, str]]:
    """Each name with its page, if the site has that page."""
    index = crawl.page(index_url)
    named = {
        " ".join(link.text_content().split()): canonical(resolve(index_url, link.get("href")) or "")
        for link in (index.xpath(links) if index else ())
    }
    answers = [(name, url) for name, url in named.items() if crawl.page(url)]
    if not answers:
        raise PagecrawlError(f"{index_url} names no pages")
    return answers


def _run_queries(crawl: CrawlFile, answers: Sequence[tuple[str, str]]) -> tuple[float, list[float]]:
    reciprocal_ranks, seconds = [], []
    for name, url in answers:
        start = time.perf_counter()
        found = [hit.url for hit in crawl.search(name, limit=10)]
        seconds.append(time.perf_counter() - start)
        reciprocal_ranks.append(1 / (found.index(url) + 1) if url in found else 0)
    return statistics.fmean(reciprocal_ranks), seconds


def _alter_links(crawl: CrawlFile, statement: str, *parameters: str) -> None:
    """With no stamp, the next search works out the ranks and link texts again."""
    crawl.db.execute(statement, parameters)
    crawl.db.execute("UPDATE search_state SET stamp = NULL")
