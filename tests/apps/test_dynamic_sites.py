"""Real applications that make endless URLs for a few pages."""

import pytest

from pagecrawl import crawl

each_mode = pytest.mark.parametrize("processes", [0, 10])


def crawled(app, processes, most_requests):
    app.forget_requests()
    pages = crawl(app.url(), processes=processes, ignore_nofollow=True, max_pages=2 * most_requests)
    sources = {page.url: page.html for page in pages}
    assert app.request_count() <= most_requests
    return sources


@each_mode
def test_a_folder_listing(listing, processes):
    pages = crawled(listing, processes, 300)
    assert set(map(listing.url, [*listing.folders, *listing.readmes])) <= set(pages)


@each_mode
def test_a_wiki(dokuwiki, processes):
    pages = crawled(dokuwiki, processes, 500)
    for name, sentence in dokuwiki.pages.items():
        assert sentence in pages[dokuwiki.page_url(name)]


@each_mode
def test_a_repository_browser(cgit, processes):
    pages = crawled(cgit, processes, 2300)
    assert set(map(cgit.commit_url, cgit.commits)) <= set(pages)
    assert set(map(cgit.file_url, cgit.files)) <= set(pages)
