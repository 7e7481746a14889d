import json
import multiprocessing
import threading
import time
from pathlib import Path

import pytest
from werkzeug import Response

from pagecrawl import Crawler, open_crawl
from pagecrawl.cli import main
from tests.sites import html

PATHS = ["/", "/a", "/slow", "/behind", "/missing"]


@pytest.fixture
def gate(site):
    """A site whose /slow answers only once the gate is open."""
    gate = threading.Event()
    site.page("/", "/a", title="Home")
    site.page("/a", "/slow", title="Aardvarks", body="<p>The aardvark digs at night.</p>")
    site.handle(
        "/slow", lambda _: gate.wait(60) and Response(html("/behind"), mimetype="text/html")
    )
    site.page("/behind", "/missing")
    yield gate
    gate.set()


@pytest.fixture
def stalled(open_window, site, gate):
    def stalled(processes=0):
        user = open_window(Crawler(processes, db="site.crawl"), site.url())
        user.controls.start.invoke()
        user.wait_for(lambda: len(user.urls) == 2 and "/slow" in site.requested())
        return user

    return stalled


def saved():
    with open_crawl("site.crawl") as crawl:
        return crawl.summary()["state"], crawl.summary()["pages"], len(crawl.runs())


def clock_stands_still(crawler):
    before = crawler.summary()["seconds"]
    time.sleep(0.005)
    return crawler.summary()["seconds"] == before


@pytest.mark.parametrize("processes", [0, 2])
def test_read_search_and_pause_while_a_host_stalls(stalled, site, gate, processes):
    user = stalled(processes)
    user.click_row(user.browser.pages, 1)
    user.read("digs at night")
    assert user.browser.links.get("1.0", "end").split() == [site.url("/slow")]
    user.search("aardvark")
    user.wait_for(lambda: [hit.url for hit in user.browser.hits.items] == [site.url("/a")])

    user.controls.pause.invoke()
    assert (user.status, user.controls.pause["text"]) == ("Paused.", "Resume")
    # The clock stops once the crawl's thread has seen the pause.
    user.wait_for(lambda: clock_stands_still(user.crawler))
    gate.set()
    later = time.monotonic() + 0.3
    user.wait_for(lambda: time.monotonic() > later)
    assert "/behind" not in site.requested()

    user.press_and_wait(user.controls.pause)
    assert site.requested() == PATHS
    assert user.urls == [site.url(path) for path in PATHS]
    assert user.status == "Finished. Saved in site.crawl."
    assert user.cells(user.browser.pages)[-1] == ["/missing", "404", "", "HTTP 404 Not Found"]
    assert user.window.counters.labels["pages"]["text"] == "4"


def test_start_after_stop_resumes_in_another_mode_and_keeps_the_earlier_line(stalled, site, gate):
    user = stalled()
    user.press_and_wait(user.controls.stop)
    assert saved() == ("interrupted", 2, 1)
    gate.set()
    user.controls.sequential.set(False)
    user.controls.processes.set("2")
    user.press_and_wait(user.controls.start)
    assert saved() == ("finished", 4, 1)
    assert sorted(user.urls) == sorted(map(site.url, PATHS))
    assert site.requested().count("/a") == 1
    assert [trace.name for trace in user.window.chart.traces] == ["sequential", "2 processes"]
    assert len(user.window.chart.find_withtag("trace")) == 2


@pytest.mark.parametrize("start_over", [False, True])
def test_an_unfinished_crawl_is_dropped_only_on_request(stalled, site, gate, start_over):
    user = stalled()
    user.press_and_wait(user.controls.stop)
    gate.set()
    user.controls.noquery.set(not start_over)
    user.press_and_wait(user.controls.start_over if start_over else user.controls.start)
    assert "unfinished crawl" in user.status
    assert saved() == ("interrupted", 2, 1)
    user.wait_for(user.window.status.drop.winfo_viewable)
    user.press_and_wait(user.window.status.drop)
    assert saved() == ("finished", 4, 1)
    assert site.requested().count("/a") == 2


def test_the_same_limit_makes_a_new_run_and_a_higher_one_goes_on(open_window, site, gate):
    gate.set()
    user = open_window(Crawler(0, db="site.crawl", max_pages=2), site.url())
    for limit, expected in [("2", (2, 1)), ("2", (2, 2)), ("3", (3, 2))]:
        user.controls.limit.set(limit)
        user.press_and_wait(user.controls.start)
        assert saved() == ("limit", *expected)
        assert len(user.urls) == expected[0]


def test_closing_ends_the_workers_and_the_command_line_resumes(stalled, site, gate, capsys):
    others = set(multiprocessing.active_children())
    user = stalled(processes=2)
    workers = set(multiprocessing.active_children()) - others
    user.window.close()
    assert [worker.is_alive() for worker in workers] == [False, False]
    gate.set()
    assert main([site.url(), "--db", "site.crawl", "--sequential"]) == 0
    assert "Resuming" in capsys.readouterr().err
    assert saved() == ("finished", 4, 1)


def test_errors_appear_in_the_window(open_window, site, tmp_path):
    (tmp_path / "notes.txt").write_text("not a crawl file\n" * 20)
    crawler = Crawler(0)
    user = open_window(crawler)
    for url, limit, db, words in [
        ("", "", None, "Type the address"),
        ("ftp://127.0.0.1/", "", None, "not an http or https URL"),
        (site.url(), "many", None, "must be a whole number"),
        (site.url(), "", None, f"No page loaded. {site.url()}: HTTP 404"),
        (site.url(), "", "notes.txt", "is not a pagecrawl crawl file"),
    ]:
        crawler.config(db=db)
        user.controls.url.set(url)
        user.controls.limit.set(limit)
        user.press_and_wait(user.controls.start)
        assert words in user.status
        assert user.controls.start.instate(["!disabled"])


class Plain:
    """A crawler with the four methods and nothing else."""

    def __init__(self, results):
        self.results = results

    def config(self, domain, noquery):
        self.switches = domain, noquery

    def set_url(self, url):
        self.left = iter(self.results)

    def get_page(self):
        result = next(self.left, None)
        if isinstance(result, Exception):
            raise result
        return result

    def n_links(self):
        return len(self.results)


def test_a_search_mends_a_slip_and_opens_the_section(site, open_window):
    site.page(
        "/", title="Zoo", body="<h2>Moles</h2><p>They dig.</p><h2>Otters</h2><p>They swim.</p>"
    )
    user = open_window(Crawler(db="site.crawl", processes=0), site.url())
    user.press_and_wait(user.controls.start)
    user.search("where do ottres swim")
    user.click_row(user.browser.hits, 0)
    user.read("…\nOtters\nThey swim.")
    assert user.cells(user.browser.hits)[0][0] == "Zoo › Otters"
    assert user.browser.hits.master.tab(2, "text") == "Found 1, ottres → otters"


def test_a_crawl_with_no_file_is_searched_and_a_line_starts_before_the_match(site, open_window):
    text = "We decaffeinate nothing, and have never thought of doing so, at the Café Royal."
    site.page("/", body=f"<p>{text}")
    user = open_window(Crawler(0), site.url())
    user.press_and_wait(user.controls.start)
    assert (user.status, user.crawler.settings.db) == ("Finished.", None)
    user.search("cafe")
    user.wait_for(lambda: user.cells(user.browser.hits))
    assert user.cells(user.browser.hits)[0][1] == "… so, at the Café Royal."


def test_any_stepwise_object_can_be_driven_read_and_searched(open_window):
    crawler = Plain(
        [
            ("http://site.test/", html("/x", title="{$x} [exit]", body="<p>An otter.</p>"), None),
            (None, None, None),
            ("http://site.test/a b\\{\x1b", None, "gone [exit] {"),
            KeyError("oops"),
        ]
    )
    user = open_window(crawler, "site.test")
    user.controls.noquery.set(True)
    user.press_and_wait(user.controls.start)
    assert crawler.switches == (True, True)
    assert user.status == "KeyError: 'oops'"
    assert user.cells(user.browser.pages)[1] == ["/a b\\{\\x1b", "", "", "gone [exit] {"]
    user.search("OTTER")
    user.click_row(user.browser.hits, 0)
    user.read("An otter.")
    assert user.browser.heading["text"] == "{$x} [exit]"

    user.controls.limit.set("1")
    user.press_and_wait(user.controls.start)
    assert (user.status, user.urls) == ("Reached the limit.", ["http://site.test/"])


def test_a_hundred_thousand_rows_cost_tk_one_screenful(open_window):
    results = [(f"http://site.test/{number}", None, "no") for number in range(100_000)]
    user = open_window(Plain(results), "site.test")
    user.press_and_wait(user.controls.start)
    table = user.browser.pages
    assert 5 < len(user.cells(table)) < 50
    assert user.cells(table)[-1][0] == "/99999"
    user.key(table.tree, "<Home>")
    user.key(table.tree, "<Down>")
    user.read("http://site.test/1\n")
    table.tree.event_generate("<Button-5>")
    assert user.cells(table)[0][0] == "/3"


def test_the_ending_shows_that_a_crawl_is_incomplete_and_why(site, open_window):
    site.page("/", site.serve("/down", status=502))
    user = open_window(Crawler(db="site.crawl", processes=0, retries=0), site.url())
    user.press_and_wait(user.controls.start)
    assert user.status.startswith("Finished, but incomplete. Saved in site.crawl.")
    user.wait_for(user.window.warnings.winfo_viewable)
    assert "--resume" in user.window.warnings.get("1.0", "end")

    site.page("/down")
    user.press_and_wait(user.controls.start)
    assert not user.window.warnings.winfo_viewable()


def test_exclusions_apply_and_skipped_urls_are_listed_with_their_reasons(site, open_window):
    site.page("/", "/a.b", "/axb", "/tag/1", "mailto:me@site.test")
    site.page("/axb")
    user = open_window(Crawler(0, db="site.crawl"), site.url())
    for bad, words in [("'tag", "not closed"), ("(tag", "(tag")]:
        user.controls.exclude.set(bad)
        user.press_and_wait(user.controls.start)
        assert words in user.status
    user.controls.exclude.set(r"a\.b --exclude '/tag/\d'")
    user.press_and_wait(user.controls.start)
    assert site.requested() == ["/", "/axb"]
    skips = user.browser.skips
    skips.master.select(skips)
    user.wait_for(lambda: len(user.cells(skips)) == 3)
    assert user.cells(skips)[0] == ["/a.b", "excluded", "Matches an --exclude pattern."]
    user.click_row(skips, 2)
    user.read(f"Not an http or https address.\n\nLinked from {site.url()}")


def test_the_controls_show_the_options_given_and_keep_them(site, open_window):
    site.page("/")
    patterns = (r"a b\.c", "it's")
    user = open_window(Crawler(0, exclude=patterns, render="auto"), site.url())
    assert user.controls.render.get() == "auto"
    user.controls.render.set("never")
    user.press_and_wait(user.controls.start)
    assert (user.crawler.settings.exclude, user.crawler.settings.render) == (patterns, "never")
    assert user.window.saving.report.instate(["disabled"])  # there is no crawl file


def test_the_buttons_write_a_report_and_an_export(site, open_window, monkeypatch):
    def save(button, name, words):
        monkeypatch.setattr("tkinter.filedialog.asksaveasfilename", lambda **_: name)
        button.invoke()
        user.wait_for(lambda: words in user.status)

    site.page("/", "/a", title="Otters")
    user = open_window(Crawler(0, db="site.crawl", max_pages=1), site.url())
    saving = user.window.saving
    assert saving.export.instate(["disabled"])
    user.press_and_wait(user.controls.start)
    save(saving.report, "site.html", "Wrote the report to site.html.")
    assert "<h1>Crawl of 127.0.0.1" in Path("site.html").read_text(encoding="utf-8")
    save(saving.export, "site.jsonl", "Wrote 1 page to site.jsonl. Run 1 is partial")
    assert json.loads(Path("site.jsonl").read_bytes())["title"] == "Otters"
    save(saving.export, "site.xlsx", "end the name in .jsonl, .csv")
    save(saving.export, "nowhere/site.csv", "cannot write nowhere/site.csv")
