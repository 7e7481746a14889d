"""Endless sites end with every item, and finite ones load whole, however their URLs look."""

import calendar
import itertools
import re
import shlex
from functools import cache
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import pytest

from tests.coordinator.simulation import A, Simulation, text

MODES = [{"processes": 0}, {"processes": 10}]
ITEMS = range(36)
MENU = "<nav><a href=/>Home</a><a href=/about>About us</a></nav>"
FRESH = itertools.count()


class Site:
    """Its pages are a function of the path and query, which gives their HTML."""

    def __init__(self, body_of):
        self.body_of = body_of

    def get(self, url, default):
        path = url.removeprefix(A)
        if path == "/robots.txt":
            return default
        if path.startswith("/item/"):
            body = f"<h1>{name(path)}</h1><p>{name(path + 'a')} is {name(path + 'b')}.</p>"
        else:
            body = "<h1>About</h1>" if path == "/about" else self.body_of(path)
        footer = f"<footer>Served in 0.{next(FRESH)} s</footer>"
        return text(f"<title>A site</title>{MENU}{body}{footer}", "text/html")


@cache
def name(seed):
    return "".join(Random(str(seed)).choices("abcdefghijklmnopqrstuvwxyz", k=8))


def links(hrefs, label="more"):
    return "".join(f'<li><a href="{href}">{label}</a>' for href in hrefs)


def listed(items):
    rows = (f'<li><a href="/item/{n}">{name(f"/item/{n}")}</a> ${n + 10}' for n in items)
    return f"<p>{len(items)} results</p>" + "".join(rows)


def query_of(path):
    return dict(parse_qsl(urlsplit(path).query))


def facets(count, values, shown=36, heading=True, in_path=False):
    @cache
    def value_of(item, facet):
        return f"v{Random(f'{item}{facet}').randrange(max(2, values))}"

    def body(path):
        if in_path:
            chosen = dict(part.split("-") for part in path.split("/")[2:])
        else:
            chosen = query_of(path)
        items = [n for n in ITEMS if all(value_of(n, key) == chosen[key] for key in chosen)]
        others = [
            sorted({**chosen, f"f{facet}": f"v{value}"}.items())
            for facet in range(count)
            for value in range(values)
        ]
        hrefs = [
            "/shop/" + "/".join(map("-".join, each))
            if in_path
            else "/shop?" + "&".join(map("=".join, each))
            for each in others
        ]
        labels = ", ".join(name(each) for each in chosen.items()) if heading else ""
        return f"<h1>Shop {labels}</h1>{listed(items[:shown])}{links(hrefs)}"

    return body


def months(href, with_days=False):
    """Events are spread over ten years, with gaps of up to four."""
    start = 2026 * 12
    offsets = [*range(-6, 26), -30, 40, 88, 89]

    def body(path):
        numbers = [int(number) for number in re.findall(r"\d+", path)] or [2026, 1]
        now = numbers[0] * 12 + numbers[1] - 1
        year, month = now // 12, now % 12 + 1
        if len(numbers) == 3:
            return f"<h1>{numbers[2]} {calendar.month_name[month]} {year}</h1>Nothing is planned."
        steps = [href.format(each // 12, each % 12 + 1) for each in (now - 1, now + 1)]
        days = [f"/day/{year}/{month}/{day}" for day in range(1, 29)] * with_days
        events = [n for n in ITEMS if start + offsets[n] == now]
        return f"<h1>{calendar.month_name[month]} {year}</h1>{listed(events)}{links(steps + days)}"

    return body


def past_the_last_page(path):
    page = int(query_of(path).get("page", 0))
    return f"<h1>Page {page}</h1>{listed(ITEMS[page * 5 :][:5])}{links([f'/list?page={page + 1}'])}"


def growing(href, width=3):
    return lambda path: listed(ITEMS) + links(href(path, n) for n in range(width))


def with_parameter(path, parameter):
    return path + ("&" if "?" in path else "?") + parameter


ENDLESS = {
    "facets": facets(8, 5),
    "facets-with-no-heading": facets(8, 5, heading=False),
    "facets-that-show-a-few": facets(8, 5, shown=5),
    "facets-in-the-path": facets(8, 5, in_path=True),
    "checkboxes": facets(25, 1, shown=10),
    "calendar": months("/events?year={}&month={}"),
    "calendar-in-the-path": months("/events/{}/{:02}/"),
    "calendar-with-days": months("/events?when={}-{:02}", with_days=True),
    "pagination": past_the_last_page,
    "same-folder": growing(lambda path, n: f"d{n}/"),
    "one-folder": growing(lambda path, n: "next/", 1),
    "fresh-folder": growing(lambda path, n: f"{next(FRESH)}/"),
    "same-parameter": growing(lambda path, n: with_parameter(path, f"p{n}=1")),
    "fresh-value": growing(lambda path, n: f"/list?visit={next(FRESH)}"),
    "fresh-name": growing(lambda path, n: with_parameter(path, f"p{next(FRESH)}=1")),
    "nested": growing(lambda path, n: f"/login{n}?next={quote(path, safe='')}"),
}


@pytest.mark.parametrize("mode", MODES, ids=["sequential", "pool"])
@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_site_ends_with_every_item(kind, mode):
    crawl = Simulation(Site(ENDLESS[kind]), max_pages=3000, **mode)
    assert {f"{A}/item/{n}" for n in ITEMS} <= crawl.pages()
    assert (crawl.state, crawl.summary["complete"]) == ("finished", True)
    assert len(crawl.log) <= 1500


def fifty(href):
    hrefs = [href.format(n) for n in range(50)]
    return lambda path: links(hrefs) if path == "/" else f"<p>{name(path)}</p>"


def tree(own_text):
    def body(path):
        return own_text(path) + links(f"{n}/" for n in "abcdef" if path.count("/") < 5)

    return body


def finite_facets(own_text):
    def body(path):
        chosen = query_of(path)
        others = [{**chosen, facet: value} for facet in "abcde" for value in ("x", "y", "z")]
        return own_text(path) + links("/?" + urlencode(sorted(each.items())) for each in others)

    return body


def products(path):
    """They differ by one number, which the listing has shown before."""
    query = query_of(path)
    if "id" in query:
        return f"<h1>Bolt, size {query['id']}</h1>" + links([f"/item/{int(query['id']) % 3}"])
    page = int(query.get("page", 0))
    rows = [f"<a href=/p?id={n}>Bolt, size {n}</a>" for n in range(page * 20, page * 20 + 20)]
    return "".join(rows) + links([f"/?page={page + 1}"] * (page < 49))


def chain(href, length):
    def body(path):
        number = int(re.search(r"\d+|$", path)[0] or 0)
        return f"<p>Part {number}</p>" + links([href.format(number + 1)] * (number < length))

    return body


def mostly_missing(path):
    if path == "/":
        return links(f"/user?id={n}" for n in range(1000))
    return name(path) if int(query_of(path)["id"]) % 20 == 19 else "No such user."


FINITE = {
    "repeated-segments": (fifty("/cars/all/all/all/all/page{}"), 51),
    "dashes": (fifty("/-/-/-/-/{}"), 51),
    "repeated-parameters": (fifty("/f?op[]=eq&op[]=eq&op[]=eq&op[]=eq&v={}"), 51),
    "many-parameters": (fifty("/f?" + "".join(f"p{n}=1&" for n in range(44)) + "v={}"), 51),
    "tree": (tree(name), 1555),
    "tree-that-names-its-path": (tree(str), 1555),
    "facets": (finite_facets(name), 1024),
    "facets-that-name-their-filters": (finite_facets(str), 1024),
    "ids": (lambda path: name(path) + links(f"/?id={n}" for n in range(5000) if path == "/"), 5001),
    "products": (products, 1053),
    "pagination": (chain("/?sort=new&page={}", 2000), 2001),
    "chain": (chain("/part/{}", 2000), 2001),
}


@pytest.mark.parametrize("mode", MODES, ids=["sequential", "pool"])
@pytest.mark.parametrize("kind", FINITE)
def test_a_finite_site_loads_whole(kind, mode):
    body, pages = FINITE[kind]
    crawl = Simulation(Site(body), **mode)
    assert (crawl.summary["pages"], crawl.summary["skipped"]) == (pages + 1, {})


def test_a_dry_family_is_taken_up_again_when_a_sample_has_news():
    crawl = Simulation(Site(mostly_missing))
    assert {f"{A}/user?id={n}" for n in range(19, 1000, 20)} <= crawl.pages()


def articles(parameter):
    def body(path):
        address = urlsplit(path).path
        return name(address) + links(f"/{n}?{parameter()}" for n in range(100))

    return body


@pytest.mark.parametrize("mode", MODES, ids=["sequential", "pool"])
def test_a_parameter_that_changes_nothing_makes_duplicates(mode):
    crawl = Simulation(Site(articles(lambda: f"visit={next(FRESH)}")), max_pages=3000, **mode)
    assert {url.partition("?")[0] for url in crawl.pages()} >= {f"{A}/{n}" for n in range(100)}
    assert crawl.summary["pages"] < 600
    [warning] = crawl.summary["warnings"]
    assert "(--strip-param visit)" in warning["message"]
    stripped = Simulation(Site(articles(lambda: f"a=1&visit={next(FRESH)}")), strip_param="vis*")
    assert (stripped.summary["pages"], stripped.summary["skipped"]) == (102, {})


def test_a_value_that_changes_nothing_says_nothing_of_another():
    def body(path):
        if path == "/":
            return links(f"/list/{n}{query}" for n in range(30) for query in ("", "?page=1"))
        is_last = path.startswith("/list/29")
        return name(path.removesuffix("?page=1")) + links(["/list/29?page=2"] * is_last)

    assert A + "/list/29?page=2" in Simulation(Site(body), processes=0, order="bfs").pages()


def test_the_skips_name_their_family_and_an_exclusion_that_works():
    crawl = Simulation(Site(ENDLESS["calendar"]))
    skips = [visit for visit in crawl.visits.values() if visit.reason == "trap"]
    assert skips
    assert all("a.test/events?month&year" in visit.message for visit in skips)
    [warning] = crawl.summary["warnings"]
    _, pattern = shlex.split(re.search(r"\((--exclude '.*?')\)", warning["message"])[1])
    assert Simulation(Site(ENDLESS["calendar"]), exclude=pattern).summary["skipped"] == {
        "excluded": 2
    }


def test_what_was_learnt_survives_a_resume_and_can_be_overruled():
    site, db = Site(ENDLESS["facets-with-no-heading"]), Path("a.crawl")
    whole = Simulation(site).summary["pages"]
    for most in range(50, whole, 50):
        Simulation(site, db=db, resume=True, max_pages=most)
    ended = Simulation(site, db=db, resume=True).summary
    assert ended["pages"] < 1.3 * whole
    assert Simulation(site, db=db, resume=True).summary["warnings"] == ended["warnings"]
    further = Simulation(site, db=db, resume=True, ignore_traps=True, max_pages=2 * whole).summary
    assert (further["pages"], further["skipped"], further["warnings"]) == (2 * whole, {}, [])


def test_a_static_site_is_seldom_surveyed():
    site = Site(lambda path: name(path) + links(f"/{n}" for n in range(3000) if path == "/"))
    requests = Simulation(site).requests.values()
    assert 0 < sum(request.wants_survey for request in requests) < 0.025 * len(requests)
