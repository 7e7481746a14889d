"""A crawl that is logged in as the administrator, and heeds neither robots.txt nor nofollow.

The whole admin has over 1,000 pages. This keeps to its lists, where the dangerous links are.
"""

from pathlib import Path

from pagecrawl import open_crawl
from pagecrawl.model.config import Config
from pagecrawl.run.run import Run
from tests.apps.apache import SharedApache
from tests.commands import pagecrawl, summary_of

LISTS = ("edit.php", "edit-comments.php", "users.php", "plugins.php")
SLOW_PAGES = r"customize|-editor|widgets|-install|action=edit|orderby|\?p=|[?&]s="


def test_a_logged_in_crawl_and_link_check_leave_wordpress_as_it_was(wordpress):
    before = wordpress.snapshot()
    options = *wordpress.login_arguments, "--ignore-robots"
    scope = "--ignore-nofollow", "--max-depth", 1, "--exclude", SLOW_PAGES, "--processes", 4
    summary = summary_of(*(wordpress.url("/wp-admin/" + name) for name in LISTS), *options, *scope)
    assert wordpress.snapshot() == before
    assert (summary["state"], summary["skipped"]["action"] > 20) == ("finished", True)
    with open_crawl("test.crawl") as crawl:
        for name in LISTS:
            assert crawl.page(wordpress.url("/wp-admin/" + name)).css("table.wp-list-table")

    wordpress.forget_requests()
    assert pagecrawl("links", "test.crawl", "--check", *options, "-o", "links.csv").status in (0, 3)
    assert any(method == "HEAD" for method, _, _ in wordpress.requests())
    assert wordpress.snapshot() == before


def test_an_anonymous_crawl_locks_no_page_of_a_wiki(dokuwiki):
    summary = summary_of(dokuwiki.page_url("start"), "--ignore-nofollow", "--max-depth", 2)
    assert summary["skipped"]["action"] >= 5
    assert list((dokuwiki.folder / "data/locks").iterdir()) == []


def test_a_crawl_of_many_subdomains_leaves_no_connection_to_hold_apache_up(start_app):
    apache = start_app(SharedApache(pages=60))
    with Run(apache.url("/names.html"), Config(scope="domain", processes=4)) as run:
        assert sum(visit.state == "page" for visit in run.visits()) == 61
        sockets = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        still_open = [
            row for row in sockets if row[2].endswith(f":{apache.port:04X}") and row[3] == "01"
        ]
    assert len(still_open) <= 2  # those of the seed and its robots.txt
