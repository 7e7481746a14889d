"""Endless sites end with every item, and finite ones load whole, however their URLs look."""

import calendar
import datetime
import itertools
import re
from functools import cache
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import pytest

from pagecrawl.coordinator.holds import news
from pagecrawl.coordinator.holds.traps import ENDLESS_GROWTH, GROWTH
from pagecrawl.demo import DemoSite
from pagecrawl.html.fingerprint import fingerprint
from tests.coordinator.simulation import A, Simulation, text

MODES = [{"processes": 0}, {"processes": 10}]
each_mode = pytest.mark.parametrize("mode", MODES, ids=["sequential", "pool"])
ITEMS = range(36)
MENU = "<nav><a href=/>Home</a><a href=/about>About us</a></nav>"
IMPOSSIBLE = re.compile(r"/x[a-z]{12}")
FRESH = itertools.count()


def in_turns(kinds):
    """Each kind in one mode, since each takes thousands of requests."""
    return [pytest.param(*each, id=each[0]) for each in zip(kinds, itertools.cycle(MODES))]


class Site:
    """Its pages are a function of the path and query, which gives their HTML."""

    def __init__(self, body_of):
        self.body_of = body_of

    def get(self, url, default):
        path = url.removeprefix(A)
        if path == "/robots.txt" or IMPOSSIBLE.search(path):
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


def weeks(href):
    """Three views of each week, and an event every month or two."""

    def body(path):
        view, week = re.search(r"(grid|list|agenda)\D*(\d+)|$", path).groups("")
        week = int(week or 2900)
        days = [datetime.date(1970, 1, 5) + datetime.timedelta(7 * week + n) for n in range(7)]
        shown = "".join(f"<td>{day:%A, %d %B %Y}" for day in days)
        others = [href.format(each, week) for each in ("grid", "list", "agenda")]
        others += [href.format(view or "grid", week + step) for step in (-1, 1)]
        events = [n for n in ITEMS if week == 2900 + (n - 10) * 7]
        return f"<h1>{view}</h1><table>{shown}</table>{listed(events)}{links(others)}"

    return body


def noisy(body, noise):
    return lambda path: f"{noise(Random(next(FRESH)))}<main>{body(path)}</main>"


def offsets(path):
    start = int(query_of(path).get("start", 0))
    heading = f"<h1>Results {start + 1} to {start + 10}</h1>"
    return heading + listed(ITEMS[start:][:10]) + links([f"/list?start={start + 10}"])


def both(first, second):
    def body(path):
        if path == "/":
            return first(path) + second(path)
        return first(path) if path.startswith("/shop") else second(path)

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
    "calendar-by-weeks": weeks("/cal?view={}&week={}"),
    "calendar-with-a-counter": noisy(
        months("/events/{}/{:02}/"), lambda random: f"<p>You are visitor {next(FRESH)}</p>"
    ),
    "calendar-with-a-quote": noisy(
        months("/events?when={}-{:02}"), lambda random: f"<p>{name(random.random())}</p>"
    ),
    "facets-with-a-token": noisy(
        facets(8, 5), lambda random: f"<div>Trace {random.getrandbits(64):x}0</div>"
    ),
    "facets-beside-a-calendar": both(facets(8, 5, shown=0), months("/events?year={}&month={}")),
    "offsets": offsets,
    "pagination": past_the_last_page,
    "same-folder": growing(lambda path, n: f"d{n}/"),
    "one-folder": growing(lambda path, n: "next/", 1),
    "fresh-folder": growing(lambda path, n: f"{next(FRESH)}/"),
    "same-parameter": growing(lambda path, n: with_parameter(path, f"p{n}=1")),
    "fresh-value": growing(lambda path, n: f"/list?visit={next(FRESH)}"),
    "fresh-name": growing(lambda path, n: with_parameter(path, f"p{next(FRESH)}=1")),
    "nested": growing(lambda path, n: f"/login{n}?next={quote(path, safe='')}"),
}


@pytest.mark.parametrize(("kind", "mode"), in_turns(ENDLESS))
def test_an_endless_site_ends_with_every_item(kind, mode):
    crawl = Simulation(Site(ENDLESS[kind]), max_pages=5000, **mode)
    assert {f"{A}/item/{n}" for n in ITEMS} <= crawl.pages()
    assert (crawl.state, crawl.summary["complete"]) == ("finished", False)
    assert [warning["code"] for warning in crawl.summary["warnings"]] == ["trap"]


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


WORDS = ["red", "blue", "small", "large", "oak", "steel", "chair", "lamp", "box", "fine", "plain"]


def shop(path):
    def label(number):
        return " ".join(Random(number).choices(WORDS, k=3))

    def named(numbers):
        return "".join(f"<li><a href=/product/{n}>{label(n)}</a>" for n in numbers)

    number = int(re.search(r"\d+|$", path)[0] or 0)
    if path.startswith("/product/"):
        related = Random(number).sample(range(2000), 4)
        return f"<h1>{label(number)}</h1><p>${number % 17 + 5}.99</p>{named(related)}"
    return named(range(20 * number, 20 * number + 20)) + links(
        [f"/?page={number + 1}"] * (number < 99)
    )


def days(content, count, href="/day/{}", chained=False):
    def body(path):
        number = int(re.search(r"\d+|$", path)[0] or -1)
        following = range(number + 1, count)[: 1 if chained else count * (path == "/")]
        return content(Random(path), number) + links(map(href.format, following))

    return body


def weather(random, number):
    values = (random.randrange(10, 30), random.randrange(10), random.randrange(30))
    return "<p>{}. High {}, low {}, wind {}.</p>".format(random.choice(["Sun", "Fog"]), *values)


def tides(random, number):
    return "".join(f"<td>{random.randrange(24)}:{random.randrange(60):02}" for _ in range(4))


def picture(random, number):
    return f'<img src="/blank.gif" data-src="/photos/{random.getrandbits(32)}.jpg">'


def translations(path):
    address, _, query = path.partition("?")
    if path == "/":
        return links(f"/article/{n}" for n in range(200))
    is_translated = query and int(address.rpartition("/")[2]) % 20 == 7
    return name(path if is_translated else address) + links([address + "?lang=de"])


def hubs(*widths):
    """Nothing but links, down to the leaves."""

    def body(path):
        level = len(path.strip("/").split("-")) - 1
        if level == len(widths):
            return name(path)
        return links(f"/{path[1:] or 'node'}-{n}" for n in range(widths[level]))

    return body


FINITE = {
    "shop": (shop, 2100),
    "weather": (days(weather, 1000), 1001),
    "weather-in-a-chain": (days(weather, 2400, chained=True), 2401),
    "tides": (days(tides, 1000, "/tides?day={}"), 1001),
    "tides-in-a-chain": (days(tides, 2400, "/tides?day={}", chained=True), 2401),
    "gallery": (days(picture, 300), 301),
    "gallery-in-a-chain": (days(picture, 2400, chained=True), 2401),
    "documents": (days(lambda random, n: f"<link href=/files/{n}.pdf>", 2400, chained=True), 2401),
    "translations": (translations, 401),
    "odd-comment": (days(lambda random, n: f"<!-- theme --!>{name(n)}", 2400, chained=True), 2401),
    "mostly-missing": (mostly_missing, 1001),
    "wide-hubs": (hubs(30, 30, 3, 1), 6331),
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


@pytest.mark.parametrize(("kind", "mode"), in_turns(FINITE))
def test_a_finite_site_loads_whole(kind, mode):
    body, pages = FINITE[kind]
    summary = Simulation(Site(body), **mode).summary
    assert (summary["pages"], summary["skipped"], summary["complete"]) == (pages + 1, {}, True)


def random_site(random):
    """The HTML of each path."""
    href = random.choice(["/p/{}", "/index.php?id={}", "/{0}/{0}/", "/a?x=1&n={}"]).format
    count, reach = random.choice([50, 400, 1200]), random.choice([1, 3, 50, 10**6])
    dull_share = random.choice([0, 0.5, 0.95, 0.999, 1])
    dull = random.choice([lambda n: "", lambda n: f"<h1>Page {n}</h1>", lambda n: WORDS[n % 11]])
    exits = {number: random.sample(range(count), random.randrange(3)) for number in range(count)}
    exits = exits if random.random() < 0.5 else {number: [] for number in exits}
    for number in range(1, count):
        exits[random.randrange(max(0, number - reach), number)].append(number)
    is_dull = [random.random() < dull_share for _ in exits]
    site = {
        href(n): (dull(n) if is_dull[n] else name(n)) + links(map(href, exits[n])) for n in exits
    }
    return site | {"/": links([href(0)])}


@pytest.mark.parametrize("seed", range(30))
def test_no_page_of_a_finite_site_is_lost(seed):
    """None of these has as many URLs as it takes to call a family endless."""
    site = random_site(Random(seed))
    crawl = Simulation(Site(site.__getitem__), random_seed=seed, **MODES[seed % 2])
    assert crawl.pages() == {A + path for path in [*site, "/about"]}
    assert crawl.summary["complete"]


@pytest.mark.parametrize("seed", range(8))
def test_a_page_is_lost_only_beyond_the_stated_run_and_then_the_run_says_so(seed):
    random = Random(seed)
    width, stated = random.choice([1, 2, 7]), ENDLESS_GROWTH // sum(GROWTH["none"])
    length = random.choice([stated, random.randrange(stated), ENDLESS_GROWTH + 500])

    def body(path):
        number = int(re.search(r"\d+|$", path)[0] or 0)
        if path.startswith("/leaf") or number == length:
            return name(path) * (number == length)
        return links([f"/step/{number + 1}", *(f"/leaf/{number}/{n}" for n in range(1, width))])

    crawl = Simulation(Site(body), **MODES[seed % 2])
    assert (
        (f"{A}/step/{length}" in crawl.pages()) == (length <= stated) == crawl.summary["complete"]
    )


def test_a_url_that_a_page_with_news_names_is_loaded_though_a_trap_named_it_first():
    wanted = "/shop?f0=v0&f1=v0&f2=v0&f3=v0&f4=v0&f5=v0&f6=v0&f7=v0&f8=v0"
    trap, calendar_page = facets(8, 5), months("/events?year={}&month={}")

    def body(path):
        if path.startswith("/shop"):
            return trap(path.replace("&f8=v0", "")) + links([wanted] * (path.count("&") > 2))
        named = [wanted] * (path == "/events?year=2033&month=6") + ["/shop"] * (path == "/")
        return calendar_page(path) + name(path) * bool(named) + links(named)

    assert A + wanted in Simulation(Site(body)).pages()


def articles(parameter, count):
    def body(path):
        address = urlsplit(path).path
        return name(address) + links(f"/{n}?{parameter()}" for n in range(count))

    return body


@each_mode
def test_a_parameter_that_is_new_each_time_ends_and_can_be_stripped(mode):
    crawl = Simulation(Site(articles(lambda: f"visit={next(FRESH)}", 20)), **mode)
    assert {url.partition("?")[0] for url in crawl.pages()} >= {f"{A}/{n}" for n in range(20)}
    assert crawl.summary["pages"] < 1500
    fresh = articles(lambda: f"a=1&visit={next(FRESH)}", 100)
    stripped = Simulation(Site(fresh), strip_param="vis*")
    assert (stripped.summary["pages"], stripped.summary["skipped"]) == (102, {})


def test_a_value_that_changes_nothing_says_nothing_of_another():
    def body(path):
        if path == "/":
            return links(f"/list/{n}{query}" for n in range(30) for query in ("", "?page=1"))
        is_last = path.startswith("/list/29")
        return name(path.removesuffix("?page=1")) + links(["/list/29?page=2"] * is_last)

    assert A + "/list/29?page=2" in Simulation(Site(body), processes=0, order="bfs").pages()


def test_the_skips_name_their_family_and_no_exclusion_is_advised():
    crawl = Simulation(Site(ENDLESS["same-folder"]))
    [warning] = crawl.summary["warnings"]
    assert "behind a.test/" in warning["message"] and "--exclude" not in warning["message"]
    assert all("behind a.test/" in each.message for each in crawl.visits.values() if each.reason)


def test_what_was_learnt_survives_a_resume_and_can_be_overruled():
    site, db = Site(ENDLESS["fresh-value"]), Path("a.crawl")
    whole = Simulation(site).summary["pages"]
    for most in range(50, whole, 100):
        Simulation(site, db=db, resume=True, max_pages=most)
    ended = Simulation(site, db=db, resume=True).summary
    assert ended["pages"] < 1.3 * whole
    again = Simulation(site, db=db, resume=True, no_trap="elsewhere")
    assert (again.summary["warnings"], again.summary["pages"]) == (
        ended["warnings"],
        ended["pages"],
    )
    further = Simulation(site, db=db, resume=True, no_trap="visit=", max_pages=2 * whole).summary
    assert (further["pages"], further["skipped"], further["warnings"]) == (2 * whole, {}, [])


@each_mode
def test_a_plain_site_sees_no_extra_request_and_is_seldom_looked_into(mode, monkeypatch):
    looks, site = [], DemoSite(pages=3000, page_size=1500)
    monkeypatch.setattr(news, "fingerprint", lambda *args: looks.append(1) or fingerprint(*args))
    web = {A + site.path_of(n): text(site.html([A], n), "text/html") for n in range(site.pages)}
    crawl = Simulation(web, **mode)
    assert (crawl.summary["pages"], len(crawl.log)) == (3000, 3001)
    assert 0 < len(looks) < 30
