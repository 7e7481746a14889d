"""A site for the cluster's tests, and a way to crawl it while things happen."""

from pagecrawl.model.config import Config
from pagecrawl.run.run import Run


def fill(site, pages):
    """A tree of pages. Returns their URLs."""
    paths = ["/", *(f"/{number}" for number in range(1, pages))]
    return {site.page(path, *paths[5 * n + 1 : 5 * n + 6]) for n, path in enumerate(paths)}


def crawl(site, after_pages=None, **options):
    """The visits by URL. `after_pages` maps a number of pages to what then happens."""
    events = dict(after_pages or {})
    visits = {}
    with Run(site.url(), Config.from_options(**options)) as run:
        for visit in run.visits():
            assert visit.url not in visits
            visits[visit.url] = visit
            if event := events.pop(len(pages_of(visits)), None):
                event()
    assert not events
    return visits


def pages_of(visits):
    return {url for url, visit in visits.items() if visit.state == "page"}
