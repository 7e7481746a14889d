"""`changes` on applications whose pages differ with every request."""

from pagecrawl import open_crawl
from tests.commands import pagecrawl, summary_of

DB = "test.crawl"


def edited_by_refresh(app, *options):
    summary_of(app.url("/"), "--ignore-nofollow", "--refresh", *options)
    return pagecrawl("changes", DB, "--json").json["edited"]


def pages_that_show(words):
    with open_crawl(DB) as file:
        return [page.url for page in file.pages() if words in page.html]


def test_wordpress_has_only_the_pages_that_show_an_edit(wordpress):
    edited_by_refresh(wordpress)
    assert edited_by_refresh(wordpress) == []
    loaded_before = pages_that_show("")
    post, url = list(wordpress.posts.items())[3]
    wordpress.edit_post(post, "<p>Quinces ripen late in the year.</p>")
    edited = edited_by_refresh(wordpress)
    assert url in edited
    # Each run loads other samples of a page's copies, such as those with ?replytocom.
    assert edited == [url for url in pages_that_show("Quinces ripen") if url in loaded_before]


def test_dokuwiki_has_no_edit_when_nobody_made_one(dokuwiki):
    # Opening the editor locks a page, which the wiki then shows. In a session, each page also lists
    # those that were visited before it.
    options = "--max-pages", "60", "--order", "bfs", "--exclude", "do=edit", "--no-cookies"
    edited_by_refresh(dokuwiki, *options)
    assert edited_by_refresh(dokuwiki, *options) == []
