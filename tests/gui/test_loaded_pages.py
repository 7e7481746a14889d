from pagecrawl.cli import main
from pagecrawl.gui.loaded_pages import PagesInCrawlFile, PagesInTemporaryFile

TEXT = "We decaffeinate nothing, and have never thought of doing so, at the Café Royal."


def test_a_line_starts_just_before_what_the_index_matched(site):
    site.page("/", body=f"<p>{TEXT}")
    assert main([site.url(), "--sequential", "--db", "site.crawl", "-q"]) == 0
    [found] = PagesInCrawlFile("site.crawl").search("cafe").hits
    assert found.snippet == "… so, at the Café Royal."


def test_a_line_starts_just_before_the_match_without_an_index():
    loaded = PagesInTemporaryFile()
    loaded.keep("http://site.test/", f"<title>Menu</title><p>{TEXT}")
    assert [found.snippet for found in loaded.search("menu CAFÉ").hits] == [
        "… so, at the Café Royal."
    ]
    assert [found.snippet for found in loaded.search("menu").hits] == [TEXT]
