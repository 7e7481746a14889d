"""A crawl that is logged in as the administrator, and heeds neither robots.txt nor nofollow.

The whole admin has over 1,000 pages. This keeps to its lists, where the dangerous links are.
"""

from pagecrawl import open_crawl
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
