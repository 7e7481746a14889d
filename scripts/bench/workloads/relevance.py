"""Whether search finds the right pages: by their names, and by questions."""

import os
import sqlite3
import statistics
import time
from collections.abc import Sequence
from configparser import ConfigParser
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bench import sites
from bench.cranfield import Cranfield
from bench.harness import Bench
from bench.report import print_note
from pagecrawl import open_crawl
from pagecrawl.api.crawlfile import CrawlFile
from pagecrawl.demo import serve
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.urls import canonical, resolve

# What version 0.1 scores.
LEAST_MRR = {"python3.11-doc": 0.998, "postgresql-doc-15": 1.0}
CRANFIELD = "PAGECRAWL_CRANFIELD"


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
                _measure(bench, items, path)
            else:
                bench.record(f"{items.package} (not installed): MRR@10", None)


def questions(bench: Bench) -> None:
    """Search quality: model-labelled questions on two manuals, some with slips."""
    labelled = ConfigParser(delimiters="=")
    labelled.read_string(Path(__file__).with_name("questions.txt").read_text())
    answered = []
    for package in labelled.sections():
        with bench.folder() as folder:
            path = folder / "copy.crawl"
            path.write_bytes(bench.crawl_file(package).read_bytes())
            with open_crawl(path) as crawl:
                its_own = [
                    any(
                        _name_of(hit.url) in pages.split()
                        for hit in crawl.search(question, limit=5)
                    )
                    for question, pages in labelled[package].items()
                ]
        bench.record(f"{package}: of {len(its_own)}, with a right page in the top 5", sum(its_own))
        answered += its_own
    name = f"% of {len(answered)} questions with a right page in the top 5"
    bench.record(name, 100 * statistics.fmean(answered), "at least", 85, any_size=True)


def cranfield(bench: Bench) -> None:
    """Search quality: nDCG@10 on Cranfield, from the folder that PAGECRAWL_CRANFIELD names."""
    name = "nDCG@10 of 225 questions, in %"
    if not os.getenv(CRANFIELD):
        bench.record(f"{name} ({CRANFIELD} is not set)", None)
        return
    collection = Cranfield.read(Path(os.environ[CRANFIELD]))
    with bench.folder() as folder:
        path = folder / "cranfield.crawl"
        with serve(collection.site()) as server:
            bench.pagecrawl(server.url + "index.html", "--db", path)
        with open_crawl(path) as crawl:
            ndcg = collection.ndcg(
                lambda text: [int(_name_of(hit.url)) for hit in crawl.search(text)]
            )
    bench.record(name, 100 * ndcg, "at least", 40, any_size=True)
    bench.record(f"{name}, plain FTS5 with Porter stems", 100 * collection.ndcg_of_fts5())


def _name_of(url: str) -> str:
    return url.split("/", 3)[3].removesuffix(".html")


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


def _measure(bench: Bench, items: KnownItems, path: Path) -> None:
    with open_crawl(path) as crawl:
        index_url = resolve(crawl.run.seeds[0], "/" + items.index_page) or ""
        answers = _answers(crawl, index_url, items.links)
    mrr, seconds = _run_queries(path, answers)
    bound = () if items.folder else ("at least", LEAST_MRR[items.package])
    name = f"{items.package}: MRR@10 of {len(answers)} names"
    bench.record(name, mrr, *bound, any_size=True)
    bench.record(f"{items.package}: median ms a query", 1000 * statistics.median(seconds))

    index = "(SELECT document FROM derived_pages JOIN derived_urls USING (id) WHERE url = ?)"
    _alter_links(path, f"DELETE FROM derived_references WHERE document = {index}", index_url)
    bench.record(f"{name}, without the index page's links", _run_queries(path, answers)[0])
    _alter_links(path, "UPDATE derived_references SET text = ''")
    bench.record(f"{name}, without any link text", _run_queries(path, answers)[0])
    with closing(sqlite3.connect(path)) as db:
        left = (
            "SELECT 1 FROM search_entries WHERE link_words != ''"
            " UNION SELECT 1 FROM links WHERE source = ?"
        )
        if db.execute(left, (index_url,)).fetchall():
            raise PagecrawlError("the search still had links that were to be taken out")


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


def _run_queries(path: Path, answers: Sequence[tuple[str, str]]) -> tuple[float, list[float]]:
    reciprocal_ranks, seconds = [], []
    with open_crawl(path) as crawl:
        for name, url in answers:
            start = time.perf_counter()
            found = [hit.url for hit in crawl.search(name, limit=10)]
            seconds.append(time.perf_counter() - start)
            reciprocal_ranks.append(1 / (found.index(url) + 1) if url in found else 0)
    return statistics.fmean(reciprocal_ranks), seconds


def _alter_links(path: Path, statement: str, *parameters: str) -> None:
    """With no stamps, the next search works out the ranks and link texts again."""
    with closing(sqlite3.connect(path)) as db, db:
        if not db.execute(statement, parameters).rowcount:
            raise PagecrawlError(f"no link was altered by: {statement}")
        db.execute("UPDATE derived_state SET stamp = NULL")
        db.execute("UPDATE search_state SET stamp = NULL")
