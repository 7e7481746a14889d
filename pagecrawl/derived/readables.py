"""Which stored documents the derived tables should show."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from pagecrawl.content.readers import is_readable
from pagecrawl.model.records import Visit, follow
from pagecrawl.store import listings
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun


class LinkRules(NamedTuple):
    """The options of a run that bear on what a page links to."""

    text_links: bool
    strip_param: tuple[str, ...]
    routes: bool  # "#/route" leads to a page of its own

    @classmethod
    def of(cls, run: StoredRun) -> "LinkRules":
        settings = run.settings
        routes = settings["render"] != "never"
        return cls(settings["text_links"], tuple(settings["strip_param"]), routes)


class Readable(NamedTuple):
    """A stored page or file that can be read."""

    url: str
    fingerprint: str  # of all that its reading depends on, but the URL
    run: int
    noindex: bool
    rules: LinkRules


def readables_of(reader: CrawlReader, run: StoredRun) -> Iterator[Readable]:
    rules = LinkRules.of(run)
    options = json.dumps(rules) if any(rules) else ""
    for each in listings.documents(reader, run.id):
        if each.is_page or is_readable(each.url, each.content_type):
            parts = each.digest, each.content_type, each.encoding, options, each.link_headers
            yield Readable(each.url, " ".join(parts), run.id, each.noindex, rules)


def stamp_of(reader: CrawlReader) -> str:
    """Changes when the pages may have, or a crawl stops. It costs the same at any size."""
    runs = [(run.id, reader.state_of(run)) for run in reader.runs()]
    return json.dumps(
        [reader.run.id, LinkRules.of(reader.run), runs, listings.last_response(reader)]
    )


class RunPages:
    """The documents and redirects of the reader's run.

    Until a run ends, a page that it has not reached is not gone: an earlier run's stands in.
    """

    def __init__(self, reader: CrawlReader) -> None:
        self.readables: dict[str, Readable] = {}
        self._redirects: dict[str, str] = {}
        run = reader.run
        earlier = None if run.ended else reader.history.baseline(run)
        if earlier and set(earlier.seeds) == set(run.seeds):
            self._add(reader, earlier)
            for url in listings.settled_urls(reader, run.id):
                self.readables.pop(url, None)
                self._redirects.pop(url, None)
        self._add(reader, run)

    def destination(self, url: str) -> str | None:
        """The document at which a link to `url` ends, if there is one."""
        if url in self._redirects:
            url = follow(self._visit(url), self._visit)[-1].url
        return url if url in self.readables else None

    def _add(self, reader: CrawlReader, run: StoredRun) -> None:
        self.readables.update((readable.url, readable) for readable in readables_of(reader, run))
        self._redirects.update(listings.redirects(reader, run.id))

    def _visit(self, url: str) -> Visit:
        location = self._redirects.get(url)
        return Visit(url, "redirect" if location else "page", location=location)
