"""Which pages --render auto sends to a browser. A function stands in for the browser."""

from hashlib import sha256

import pytest

from pagecrawl.coordinator.holds.rendering import MAX_WAITING
from pagecrawl.fetch.browser.renderer import Renderer
from pagecrawl.model.bodies import pack, unpack
from pagecrawl.model.records import Browsing, Rendering
from tests.coordinator.simulation import A, Simulation, text
from tests.sites import html

PROSE = "<p>" + "Enough text for a page not to look like a shell. " * 6
SCRIPT = "<script src=/site.js></script>"
BANNER = "This site uses cookies and other things that you have to accept"


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def news(number):
    return " ".join(letter + word(number) for letter in "uvwxyz")


@pytest.fixture
def crawl(monkeypatch):
    """`pages` has the markup of each path, and `added` what its scripts add, besides a banner."""
    monkeypatch.setattr(Simulation, "tabs", 4)

    def crawl(pages, added=(), **options):
        rendered = []

        def render(self, url, order):
            rendered.append(path := url.removeprefix(A))
            more = f"{BANNER} {dict(added).get(path, '')}"
            body = unpack(order.page.packed) + more.encode()
            return order.page._replace(
                rendering=Rendering(pack(body), sha256(body).digest(), len(body), True),
                browsing=Browsing(added_words=tuple(more.split())),
            )

        monkeypatch.setattr(Renderer, "render", render)
        web = {A + path: text(html(body=body), "text/html") for path, body in pages.items()}
        web[A + "/"] = text(html(*pages, body=PROSE), "text/html")
        options = {"render": "auto", "ignore_traps": True, **options}
        return Simulation(web, **options), rendered

    return crawl


def alike(count, folder="", body=PROSE + SCRIPT):
    return {f"{folder}/{number}": body for number in range(count)}


def test_shells_are_rendered_and_pages_without_a_script_are_not(crawl):
    _, rendered = crawl(alike(20, "/app", SCRIPT) | alike(20, "/plain", PROSE))
    assert sorted(rendered) == sorted(alike(20, "/app"))


@pytest.mark.parametrize("count", [20, 1000])
def test_a_banner_on_every_page_costs_only_the_samples(crawl, count):
    pages = {
        f"/{word(n % 9)}/{n}": f"{PROSE}{SCRIPT}<div id={word(n)}></div>" for n in range(count)
    }
    run, rendered = crawl(pages)
    assert len(rendered) == max(5, count // 50)
    assert (run.summary["pages"], run.summary["rendered"]) == (count + 1, 1)


@pytest.mark.parametrize("addition", [news, word, "<a href=/new{}>".format])
def test_a_long_footer_does_not_hide_that_scripts_add_something(crawl, addition):
    pages = alike(40)
    run, rendered = crawl(pages, {path: addition(path[1:]) for path in pages})
    assert sorted(rendered) == sorted(pages) and run.summary["rendered"] == 40


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_page_with_an_empty_container_is_found(crawl, seed):
    ajax = alike(3, "/x", f'{PROSE}{SCRIPT}<div data-src="/reviews.json"></div>')
    added = {path: news(path[3:]) for path in ajax}
    run, rendered = crawl(alike(100, "/x") | alike(50, "/y") | ajax, added, random_seed=seed)
    assert set(ajax) <= set(rendered) and len(rendered) < 15 and run.summary["warnings"] == []


def test_pages_passed_over_before_a_later_sample_are_owned_up_to(crawl):
    pages = alike(600)
    added = {f"/{number}": news(number) for number in range(100, 600)}
    run, rendered = crawl(pages, added, order="bfs", processes=0)
    (warning,) = run.summary["warnings"]
    assert "/599" in rendered and warning["code"] == "rendered-late"
    assert warning["message"].startswith(f"{600 - len(rendered)} pages")


@pytest.mark.parametrize("body", [SCRIPT, PROSE + SCRIPT])
def test_max_pages_is_exact(crawl, body):
    run, rendered = crawl({f"/{n}": word(n) + body for n in range(50)}, max_pages=12)
    assert run.summary["pages"] == 12 and len(rendered) <= 11


def test_pages_do_not_pile_up_in_front_of_the_browser(crawl, monkeypatch):
    monkeypatch.setattr(Simulation, "tabs", 0)
    run, _ = crawl(alike(2000, body=SCRIPT), steps=5000)
    assert MAX_WAITING <= len(run.asked()) < 1000 and run.summary["pages"] == 1
