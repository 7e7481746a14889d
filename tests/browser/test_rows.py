"""Rows that scrolling or a click takes out of the page, and controls that nobody has pressed."""

import re
import shlex

import pytest

from pagecrawl import crawl
from tests.browser.pages import PROSE, app, data, rendered, shown
from tests.optional import chromium
from tests.sites import Site

# Calls draw(the numbers of the rows in view) at the start, and after each scroll.
IN_A_BOX = """
const inView = () => {
    const first = Math.floor(box.scrollTop / HEIGHT), count = Math.ceil(400 / HEIGHT) + 1;
    return Array.from({length: Math.min(count, COUNT - first)}, (_, n) => first + n);
};
space.style.height = COUNT * HEIGHT + 'px';
draw(inView());
box.addEventListener('scroll', () => later(() => draw(inView())));
"""
BOX = """<h1>Top</h1><div id=box style="height: 400px; overflow: auto">
    <div id=space style="position: relative"></div></div><p>Bottom</p>"""
ROW = "`<div style='position: absolute; top: ${n * HEIGHT}px; height: ${HEIGHT}px'>CONTENT</div>`"
REDRAW = "const draw = rows => space.innerHTML = rows.map(n => ROW).join('');".replace("ROW", ROW)
PLAIN = REDRAW.replace("CONTENT", "row ${n}")


def in_a_box(draw, count=80, height=40, later="work => work()"):
    return (
        f"const COUNT = {count}, HEIGHT = {height}, later = {later}; {draw} {IN_A_BOX}",
        BOX,
        count,
    )


LISTS = {
    "redrawn": in_a_box(PLAIN),
    "over-forty-screens": in_a_box(PLAIN, count=450),
    "debounced": in_a_box(
        PLAIN, 40, later="work => { clearTimeout(window.t); window.t = setTimeout(work, 80) }"
    ),
    "tall-rows": in_a_box(
        REDRAW.replace("CONTENT", "<h2>row ${n}</h2><p>text ${n}</p>"), count=12, height=300
    ),
    "recycled": in_a_box(
        """space.innerHTML = '<div style="position: absolute; height: 40px">.</div>'.repeat(11);
        const draw = rows => [...space.children].forEach((row, place) => {
            row.hidden = place >= rows.length;
            row.firstChild.data = row.hidden ? '' : 'row ' + rows[place];
            row.style.top = rows[place] * HEIGHT + 'px';
        });"""
    ),
    "fetched": in_a_box(
        """const draw = async rows => {
            const put = text => space.innerHTML = rows.map(n => ROW).join('');
            put('wait'); put(await get('/word'));
        };""".replace("ROW", ROW.replace("CONTENT", "${text} ${n}")),
        count=40,
    ),
    "table": in_a_box(
        """const draw = rows => space.innerHTML =
            `<table style="position: absolute; top: ${rows[0] * HEIGHT}px; border-spacing: 0">`
            + rows.map(n => `<tr style="height: 40px"><td>row ${n}<td>yes`).join('');"""
    ),
    "whole-page": (
        """(onscroll = () => {
            const first = Math.max(0, Math.floor((scrollY - list.offsetTop) / 50));
            const end = Math.min(80, Math.ceil((scrollY + innerHeight - list.offsetTop) / 50));
            list.style.paddingTop = first * 50 + 'px';
            list.innerHTML = Array.from({length: Math.max(0, end - first)},
                (_, n) => `<li style="height: 50px">row ${first + n}`).join('');
            meter.textContent = 'read ' + scrollY;
        })()""",
        """<p id=meter style="position: fixed"></p><h1 style="height: 2500px">Top</h1>
        <ul id=list style="height: 4000px; box-sizing: border-box"></ul><p>Bottom</p>""",
        80,
    ),
}


@pytest.fixture(scope="module")
def lists():
    chromium()
    site = Site()
    data(site, "/word", "row", seconds=0.06)
    seeds = [
        app(site, f"/{name}", script, PROSE + body) for name, (script, body, _) in LISTS.items()
    ]
    try:
        pages = crawl(seeds, render="always", processes=4, timeout=120)
        yield {page.url.rpartition("/")[2]: page for page in pages}
    finally:
        site.stop()


@pytest.mark.parametrize("name", LISTS)
def test_every_row_of_a_list_that_keeps_only_the_visible_ones(lists, name):
    text = shown(lists[name]).partition("Top")[2]
    rows = [f"row {number}" for number in range(LISTS[name][2])]
    assert re.findall(r"(?:row|wait|read) \d+|Bottom", text) == [*rows, "Bottom"]


def test_rows_stay_in_their_table(lists):
    assert [len(table.xpath(".//tr")) for table in lists["table"].css("table")] == [80]


PAGED = """let page = 0;
const draw = () => {
    list.innerHTML = Array.from({length: 12}, (_, n) => `<li>item ${page * 12 + n}`).join('');
    at.textContent = `page ${page + 1} of 4`;
    document.querySelector('nav').lastChild.disabled = page == 3;
};
document.querySelector('nav').lastChild.addEventListener('click', () => { page++; draw() });
draw();
"""
PAGER = """<ul id=list></ul>
<nav><button>Previous</button><span id=at></span><button>Next ›</button></nav>"""


def test_the_control_that_a_warning_names_brings_every_row(site):
    seed = app(site, "/", PAGED, PAGER)
    summary, _ = rendered(seed, mode="auto")
    [warning] = summary["warnings"]
    assert warning["code"] == "unpressed-control" and "Next" in warning["message"]
    selector = shlex.split(warning["message"].partition("--click")[2])[0]
    summary, pages = rendered(seed, "--click", selector, mode="auto")
    assert re.findall(r"item (\d+)", shown(pages["/"])) == list(map(str, range(48)))
    assert summary["warnings"] == [] and shown(pages["/"]).count(" of 4") == 1


def test_cards_with_a_click_handler_get_a_warning(site):
    script = """for (const card of document.querySelectorAll('.card'))
        card.addEventListener('click', () => location = '/item/' + card.dataset.n)"""
    cards = "".join(f"<div class=card data-n={n}><h3>Item {n}</h3></div>" for n in range(5))
    items = {site.page(f"/item/{n}", body=f"{PROSE}{n}") for n in range(5)}
    seed = app(site, "/", script, cards)
    [warning] = rendered(seed, mode="auto")[0]["warnings"]
    assert "--click div.card " in warning["message"] and site.requested() == ["/"]
    _, pages = rendered(seed, "--click", "div.card", mode="auto")
    assert {page.url for page in pages.values()} == {seed, *items}


def test_controls_that_lead_to_no_other_page_get_none(site):
    body = PROSE + "".join(
        f"""<div class=question onclick=0>Question {n}</div><div hidden>Answer</div>
        <div class=card onclick=0><a href=/>Linked card {n}</a></div>
        <div role=tab onclick=0>Tab {n}</div><button>Add to cart</button>"""
        for n in range(4)
    )
    body += """<div class=carousel><button>Next</button></div><p><button disabled>Next</button></p>
        <nav><a href=/>2</a><button>Next</button></nav><form><input><button>Next</button></form>"""
    assert rendered(app(site, "/", "", body))[0]["warnings"] == []
