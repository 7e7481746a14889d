"""How much of a subject a crawl with a budget gets."""

import re
import statistics

from bench import sites
from bench.harness import Bench, seeds_of
from bench.report import print_note
from pagecrawl import crawl
from pagecrawl.demo import serve

BUDGET = 100
LEAST_MENTIONS = 5
LEAST_SHARE = round(100 * 60 / 84, 1)
# What --about is given, and what a page on that subject says.
SUBJECTS = {
    "replication standby": "replicat|standby",
    "triggers": "trigger",
    "authentication password": "authenticat|password",
    "full text search": "text search|tsvector|tsquery",
}


def subjects(bench: Bench) -> None:
    """--about with 100 pages of postgresql-doc-15, on four subjects."""
    print_note(
        f"""A page is on a subject if its whole text names it {LEAST_MENTIONS} times or more.
        Figures are medians of three crawls."""
    )
    site = sites.documentation("postgresql-doc-15")
    with serve(site) as server:
        seeds = seeds_of(site, server)
        texts = {page.url: page.tree.text_content() for page in crawl(seeds, processes=0)}

        def found(wanted: set[str], **options: object) -> int:
            crawls = (crawl(seeds, max_pages=BUDGET, **options) for _ in range(3))
            return statistics.median_low(
                sum(page.url in wanted for page in each) for each in crawls
            )

        for about, said in SUBJECTS.items():
            mentions = re.compile(said, re.I).findall
            wanted = {url for url, text in texts.items() if len(mentions(text)) >= LEAST_MENTIONS}
            name, on_the_pool = f"{about}: of {len(wanted)} pages", found(wanted, about=about)
            bench.record(f"{name}, at random", found(wanted))
            bench.record(f"{name}, sequential", found(wanted, about=about, processes=0))
            bench.record(f"{name}, on the Pool", on_the_pool)
            bench.record(
                f"{about}: % on the Pool", 100 * on_the_pool / len(wanted), "at least", LEAST_SHARE
            )
