"""Each application serves what its fixture says that it holds."""

import socket
from html import escape

import pytest

from pagecrawl import crawl
from tests.apps import FolderListing
from tests.commands import wait_until


def load(*urls, **options):
    pages = crawl(urls, processes=0, max_depth=0, ignore_robots=True, **options)
    return {page.url: page.html for page in pages}


def test_wordpress(wordpress):
    before = wordpress.snapshot()
    assert [len(before[name]) for name in ("posts", "comments", "users")] == [15, 37, 2]
    assert "active.php" in before["plugins"][0]["option_value"]
    assert len(wordpress.posts) == 13
    post, url = max(wordpress.posts.items())
    wordpress.edit_post(post, "<p>It's been rewritten.</p>")
    assert "been rewritten" in load(url)[url]
    assert wordpress.snapshot() != before
    wordpress.reset()
    admin = [wordpress.url(f"/wp-admin/{name}") for name in ("", "edit.php", "plugin-install.php")]
    dashboard, posts, new_plugins = map(load(*admin, **wordpress.login).get, admin)
    assert "At a Glance" in dashboard
    assert "action=trash" in posts
    assert "An unexpected error occurred" in new_plugins  # it cannot reach wordpress.org
    assert wordpress.snapshot() == before


def test_dokuwiki(dokuwiki):
    pages = load(*map(dokuwiki.page_url, dokuwiki.pages))
    for page_id, sentence in dokuwiki.pages.items():
        assert [url for url in pages if sentence in pages[url]] == [dokuwiki.page_url(page_id)]


def test_cgit(cgit):
    expected = {cgit.commit_url(commit): subject for commit, subject in cgit.commits.items()}
    expected |= {cgit.file_url(path): escape(text) for path, text in cgit.files.items()}
    pages = load(*expected)
    assert len(pages) == 30
    assert [url for url, text in expected.items() if text not in pages[url]] == []


def test_folder_listing(listing):
    pages = load(*map(listing.url, [*listing.folders, *listing.readmes]))
    assert len(pages) == 21 + 16
    assert "?C=N;O=D" in pages[listing.url("/v1/")]
    assert {path: pages[listing.url(path)] for path in listing.readmes} == listing.readmes
    paths = {*listing.folders, *listing.readmes}
    wait_until(lambda: paths <= {each.path for each in listing.requests()})


def test_nginx(nginx):
    nginx.write({"/index.html": "<p>Hello"})
    pages = load(nginx.url(), nginx.plain_url(), ca_bundle=nginx.ca_bundle)
    assert list(pages.values()) == ["<p>Hello"] * 2
    wait_until(lambda: nginx.requests() == [("GET", "/", 200)] * 2)


def test_an_application_leaves_nothing_behind():
    with FolderListing() as app:
        assert load(app.url())
    assert not app.folder.exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", app.port))
