"""What the rules may ask of a run. Each answer is worked out once, when first wanted."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from pagecrawl.derived import inventory
from pagecrawl.derived.inventory import PageFacts
from pagecrawl.linkcheck import LinkCheck, LinkReport, Problem
from pagecrawl.linkcheck.chains import Chain
from pagecrawl.model.bodies import unpack
from pagecrawl.model.records import Response
from pagecrawl.parse.sitemap import parse_sitemap
from pagecrawl.store.reader import CrawlReader


@contextmanager
def open_site(reader: CrawlReader, check: LinkCheck) -> Iterator["AuditedSite"]:
    with check.report(reader, "text") as links:
        yield AuditedSite(reader, links)


class AuditedSite:
    def __init__(self, reader: CrawlReader, links: LinkReport) -> None:
        self.seeds = reader.run.seeds
        self.summary = reader.summary_of(reader.run)
        self.is_whole = reader.history.ending(reader.run).complete  # traps apart
        self.links = links
        self._reader = reader
        self._db = links.index.db

    def follow(self, url: str) -> Chain:
        return self.links.chains.follow(url)

    @cached_property
    def pages(self) -> dict[str, PageFacts]:
        """The HTML pages, by URL."""
        return {page.url: page for page in inventory.html_pages(self._db)}

    @cached_property
    def indexable(self) -> list[PageFacts]:
        """The pages that a search engine would find and show."""
        return [page for page in self.real_pages if page.url not in self.unlisted]

    @cached_property
    def real_pages(self) -> list[PageFacts]:
        """Neither copies, nor noindex, nor the stubs with which a static site redirects."""
        refreshing = inventory.refreshing_pages(self._db)
        own = (page for page in self.pages.values() if page.stands_for_itself)
        return [page for page in own if page.h1s or page.url not in refreshing]

    @cached_property
    def unlisted(self) -> set[str]:
        """The pages of a folder to which neither links nor a sitemap lead."""
        if not self._reader.run.settings["folder"]:
            return set()
        starts = (self.follow(url).end.url for url in [*self.seeds, *self.sitemap_urls])
        return self.pages.keys() - inventory.clicks_from(self._db, starts).keys()

    @cached_property
    def link_problems(self) -> list[Problem]:
        return list(self.links.problems())

    @cached_property
    def clicks(self) -> dict[str, int]:
        """From a seed, for each page that links lead to."""
        return inventory.clicks_from(self._db, (self.follow(seed).end.url for seed in self.seeds))

    @cached_property
    def sitemap_urls(self) -> list[str]:
        sitemaps = (each for each in self._reader.visits("skipped") if each.kind == "sitemap")
        urls: set[str] = set()
        for visit in map(self._reader.with_body, sitemaps):
            if visit.response and visit.response.packed:
                urls.update(parse_sitemap(unpack(visit.response.packed), visit.url).pages)
        return sorted(urls)

    def insecure_resources(self) -> Iterator[tuple[str, str]]:
        return inventory.insecure_resources(self._db)

    def responses(self) -> Iterator[tuple[str, Response]]:
        """Of the pages, without their bodies."""
        return ((each.url, each.response) for each in self._reader.visits("page") if each.response)
