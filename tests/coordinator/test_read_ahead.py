import subprocess
import sys
import threading

import pytest

from pagecrawl import crawl
from pagecrawl.coordinator.readahead import PAGES_AHEAD
from pagecrawl.parse.links import READ_AHEAD_SIZES, LinkFinder
from tests.coordinator.simulation import A, Simulation, hub, page, text

FILLER = "<p>words</p>" * (READ_AHEAD_SIZES.start // 10)
CROWDED = "<p " + " ".join(f"a{number}" for number in range(20_000)) + ">"


def large(markup):
    return text(FILLER + markup, "text/html")


def test_each_large_page_gets_its_own_links_from_a_thread(monkeypatch):
    count, readers = 3 * PAGES_AHEAD, []
    read_ahead = LinkFinder.read_ahead

    def noted(*arguments):
        readers.append(threading.current_thread())
        return read_ahead(*arguments)

    monkeypatch.setattr(LinkFinder, "read_ahead", noted)
    web = hub(A, count)
    for number in range(count):
        link = f"/from-{number}"
        web[f"{A}/{number}"] = large(f"<a href={link}>") if number % 3 else page(link)
    visits = Simulation(web, processes=10).visits
    assert all(visits[f"{A}/from-{number}"].referrer == f"{A}/{number}" for number in range(count))
    assert len(readers) == 2 * PAGES_AHEAD
    assert threading.current_thread() not in readers


@pytest.mark.parametrize(
    ("markup", "reason"),
    [("</html>", None), ("<div>" * 3000, "too-deep"), (CROWDED, None)],
    ids=["after-html", "too-deep", "huge-tag"],
)
def test_what_a_tree_would_lose_is_found(markup, reason):
    simulation = Simulation({A + "/": large(markup + "<a href=/last>"), A + "/last": page()})
    assert simulation.pages() == {A + "/", A + "/last"}
    assert simulation.visits[A + "/"].reason == reason


def test_robots_directives_and_base_hold_on_a_large_page():
    markup = "<base href=/b/><meta name=robots content=noindex><a href=1><a href=2 rel=nofollow>"
    simulation = Simulation({A + "/": large(markup), A + "/b/1": page()})
    assert simulation.pages() == {A + "/", A + "/b/1"}
    assert simulation.visits[A + "/b/2"].reason == "nofollow"
    assert simulation.visits[A + "/"].noindex


@pytest.fixture
def large_site(site):
    site.page("/next", body=FILLER)
    return site.page("/", "/next", body=FILLER)


def test_no_parser_thread_outlives_its_crawl(large_site):
    before = set(threading.enumerate())
    assert len(list(crawl(large_site, processes=0))) == 2
    assert not [each for each in set(threading.enumerate()) - before if "parser" in each.name]


def test_a_crawl_that_outlives_the_main_thread_still_reads_large_pages(large_site):
    script = """if True:
        import sys, threading, pagecrawl

        def later():
            threading.main_thread().join()
            print(len(list(pagecrawl.crawl(sys.argv[1], processes=0))))

        threading.Thread(target=later).start()
    """
    done = subprocess.run(
        [sys.executable, "-c", script, large_site], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("2\n", "")
