import pytest

from pagecrawl import open_crawl
from tests.commands import pagecrawl

DB = "test.crawl"


def crawl(site, *options):
    output = pagecrawl(site.url(), "--sequential", "--order", "bfs", "--db", DB, *options)
    assert output.status == 0, output.err


def hits(query, **options):
    with open_crawl(DB) as file:
        return file.search(query, **options)


def found(query, **options):
    """The paths of the hits, in order."""
    return ["/" + hit.url.split("/", 3)[3] for hit in hits(query, **options)]


def links(*paths, text="more"):
    return "".join(f'<p><a href="{path}">{text}</a></p>' for path in paths)


@pytest.fixture
def publish(site):
    """Serve a page for each path and body, and a start page that links to them; then crawl."""

    def serve_and_crawl(bodies, titles=(), start=""):
        site.page("/", body=links(*bodies) + start)
        for path, body in bodies.items():
            site.page(path, title=dict(titles).get(path, ""), body=body)
        crawl(site)

    return serve_and_crawl
