"""An answer of 200 that is not the page is never kept as one."""

import itertools
from pathlib import Path
from random import Random

import pytest
from werkzeug import Response

from pagecrawl import open_crawl
from pagecrawl.coordinator.holds import answers
from tests.commands import pagecrawl, summary_of
from tests.coordinator.simulation import A, Simulation, status, text
from tests.coordinator.test_traps import name

DB = Path("test.crawl")
FRESH = itertools.count(1000)
MENU = "<nav><a href=/>Home</a> <a href=/p/1>First</a></nav>"
FORM = "<form method=post action='/login?next={}'><input name=user><input type=password name=pw>"
WALLS = {
    "plain-text": lambda path: text("Error 60: too many requests"),
    "maintenance": lambda path: html("Wartung", "<h1>Wir sind gleich zurück.</h1>"),
    "challenge": lambda path: html(
        "Just a moment", f"<script src=/c.js?{next(FRESH)}></script>Ray ID: 8a{next(FRESH)}f"
    ),
    "themed": lambda path: html("A site", f"{MENU}<p>Slow down: {path} in {next(FRESH)} s"),
    "login": lambda path: html("Log in", MENU + FORM.format(path)),
    "redirect": lambda path: (
        html("Back soon", "Closed") if path == "/closed" else status(302, location="/closed")
    ),
}
each_mode = pytest.mark.parametrize("processes", [0, 10])
each_wall = pytest.mark.parametrize("wall", WALLS)


def html(title, body):
    return text(f"<title>{title}</title>{body}", "text/html")


class Web:
    """A tree of pages. `is_walled(number of the request, time)` says when `wall` answers."""

    def __init__(self, pages=200, width=5, wall=None, is_walled=None, missing=None, broken=()):
        self.urls = {A + "/": 0} | {f"{A}/p/{n}": n for n in range(1, pages)}
        self.width, self.wall, self.is_walled = width, WALLS.get(wall), is_walled
        self.missing, self.broken, self.requests = missing, broken, itertools.count()

    def get(self, url, default):
        return lambda now: self.answer(url, now) or default

    def answer(self, url, now):
        path, number = url.removeprefix(A), self.urls.get(url)
        if self.wall and self.is_walled(next(self.requests), now):
            return self.wall(path)
        if number is None:
            return self.missing and self.missing(path)
        children = range(number * self.width + 1, len(self.urls))[: self.width]
        hrefs = [f"/p/{n}" for n in children] + [f"/gone/{number}/"] * (number in self.broken)
        return html(name(url), MENU + name(path) + "".join(f"<a href={x}>on</a>" for x in hrefs))


def codes(crawl):
    return [warning["code"] for warning in crawl.summary["warnings"]]


def assert_only_true_pages(db=DB):
    with open_crawl(db) as file:
        assert all(page.title == name(page.url) for page in file.pages())


def changes():
    found = pagecrawl("changes", DB, "--json").json
    return {key: found[key] for key in ("changed", "edited", "gone") if found[key]}


@each_mode
@each_wall
def test_a_wall_spoils_no_refresh_and_a_resume_gets_past_it(wall, processes):
    Simulation(Web(), db=DB, processes=processes)
    for start in (50, 50, 0):
        web = Web(wall=wall, is_walled=lambda request, now, start=start: request >= start)
        crawl = Simulation(web, db=DB, refresh=True, processes=processes)
        assert not crawl.summary["complete"] and "wall" in codes(crawl)
        assert len(crawl.log) < 260 and crawl.now > 60
        assert_only_true_pages()
        assert changes() == {}
    with open_crawl(DB, run=1) as first:
        assert len(list(first.pages())) == 200
    resumed = Simulation(Web(), db=DB, resume=True, processes=processes)
    assert resumed.pages() == set(web.urls) and resumed.summary["complete"]
    assert_only_true_pages()


@each_mode
@each_wall
@pytest.mark.parametrize("when", ["for-a-while", "for-a-moment", "now-and-then"])
def test_a_wall_that_lifts_costs_no_page(wall, when, processes):
    is_walled = {
        "for-a-while": lambda request, now: request >= 50 and now < 20,
        "for-a-moment": lambda request, now: 50 <= request < 54,
        "now-and-then": lambda request, now: request > 9 and Random(request).random() < 0.3,
    }[when]
    web = Web(wall=wall, is_walled=is_walled)
    crawl = Simulation(web, db=DB, processes=processes)
    assert crawl.pages() == set(web.urls) and crawl.summary["complete"]
    assert_only_true_pages()


@pytest.mark.parametrize("wall", ["maintenance", "challenge"])
def test_a_wall_that_only_one_url_of_a_chain_meets(wall):
    crawl = Simulation(Web(width=1, wall=wall, is_walled=lambda request, now: request > 30), db=DB)
    assert (crawl.summary["failures"], crawl.summary["complete"]) == ({"wall": 1}, False)
    assert_only_true_pages()


def test_answers_from_before_an_interruption_are_taken_back():
    web = Web(wall="themed", is_walled=lambda request, now: request > 50)
    assert Simulation(web, db=DB, processes=0, max_pages=52).summary["pages"] == 52
    assert Simulation(web, db=DB, resume=True).summary["pages"] == 50
    assert_only_true_pages()


@each_mode
def test_a_session_that_keeps_expiring_is_renewed_each_time(processes):
    logins = []

    def log_in():
        logins.append(next(web.requests))

    web = Web(wall="login", is_walled=lambda request, now: request > max([0, *logins]) + 80)
    crawl = Simulation(web, db=DB, log_in=log_in, processes=processes)
    assert (crawl.pages(), crawl.summary["complete"], len(logins)) == (set(web.urls), True, 2)
    assert_only_true_pages()


@pytest.mark.parametrize("wall", ["login", "maintenance"])
def test_a_login_that_does_not_help_is_made_once(wall):
    logins, web = [], Web(wall=wall, is_walled=lambda request, now: request > 50)
    crawl = Simulation(web, log_in=lambda: logins.append(1))
    assert (len(logins), codes(crawl)) == (1, ["wall"])


NOT_FOUND = {
    "relative-links": lambda path: html("Oops", "Sorry.<a href=help/>a</a><a href=more/>b</a>"),
    "echo": lambda path: html(f"{path} not found", f"{MENU}<p>No page at <b>{path}</b>."),
    "counter": lambda path: html("Nicht da", f"{MENU}<p>Nicht gefunden<p>Anfrage {next(FRESH)}"),
    "front-page": lambda path: Web().answer(A + "/", 0),
}


@each_mode
@pytest.mark.parametrize("kind", NOT_FOUND)
def test_a_soft_404_is_no_page_and_links_reports_it(kind, processes):
    web = Web(missing=NOT_FOUND[kind], broken=range(7, 200, 40))
    crawl = Simulation(web, db=DB, processes=processes)
    assert (crawl.pages(), crawl.summary["complete"]) == (set(web.urls), True)
    assert (set(crawl.summary["failures"]), codes(crawl)) == ({"soft-404"}, ["soft-404"])
    assert len(crawl.log) < 240
    report = pagecrawl("links", DB, "--sequential")
    assert report.status == 3 and all(f"/gone/{n}/" in report.out for n in web.broken)


@each_mode
@pytest.mark.parametrize(
    ("page", "answers_any_path"),
    [
        (lambda n: "<p>Coming soon</p>", False),
        (lambda n: "<div id=app></div><script src=/app.js></script>", True),
        (lambda n: f"<p>Price: {n * 37 + 500}</p>", True),
        (lambda n: f"<img src=/{name(n)}.jpg>", True),
    ],
    ids=["equal", "shells", "numbers", "pictures"],
)
def test_real_pages_that_are_equal_are_neither(page, answers_any_path, processes):
    class Equal(dict):
        def get(self, url, default):
            return super().get(url, html("Site", page(0)) if answers_any_path else default)

    web = Equal({f"{A}/{n}": html("Site", page(n)) for n in range(1, 300)})
    web[A + "/"] = html("Site", "".join(f"<a href={url}>on</a>" for url in web))
    crawl = Simulation(web, processes=processes)
    assert (crawl.pages(), crawl.summary["warnings"][1:], crawl.summary["failed"]) == (
        set(web),
        [],
        0,
    )
    assert len(crawl.log) < 340


@each_wall
def test_titles_that_recur_cost_few_readings_and_hide_no_wall(wall, monkeypatch):
    read, gists = [], answers.gists_of_page
    monkeypatch.setattr(answers, "READINGS_IN_VAIN_A_HOST", 20)
    monkeypatch.setattr(answers, "gists_of_page", lambda *x: read.append(x[2]) or gists(*x))
    pages = {
        f"{A}/p/{n}": html(name(n % 100), f"{MENU}<p>{name(n)} {'.' * n}") for n in range(1, 900)
    }
    pages[A + "/"] = html("Site", "".join(f"<a href={url}>on</a>" for url in pages))
    assert Simulation(pages).pages() == set(pages) and len(read) < 100

    class Walled(dict):
        def get(self, url, default):
            answer, path = super().get(url, default), url.removeprefix(A)
            return lambda now: WALLS[wall](path) if 0.7 < now < 5 else answer

    crawl = Simulation(Walled(pages), db=DB)
    assert crawl.pages() == set(pages) and crawl.now > 5
    assert all(crawl.visits[url].response.sha256 == pages[url].sha256 for url in pages)


def test_pages_that_differ_by_their_own_number_are_no_cause_to_ask():
    web = {f"{A}/p/{n}": html(f"Page {n}", f"{MENU}<p>This is page {n}.") for n in range(1, 99)}
    web[A + "/"] = html("Site", "".join(f"<a href={url}>on</a>" for url in web))
    assert len(Simulation(web).log) == 100


def test_a_soft_404_can_be_overruled():
    web = Web(missing=NOT_FOUND["echo"], broken=range(7, 200, 40))
    assert Simulation(web, db=DB).summary["failures"] == {"soft-404": 5}
    assert Simulation(web, db=DB, resume=True, no_trap="/gone/").summary["pages"] == 205


def test_a_new_design_of_a_script_site_is_no_wall():
    for design in ("<title>Old</title>", "<title>New design</title><div></div>"):
        shell = text(f"{design}<script src=/app.js></script>", "text/html")
        web = {f"{A}/{n}": shell for n in ("", *range(20))}
        assert Simulation(web, list(web), db=DB).summary["pages"] == 21


@pytest.mark.parametrize("mode", [("--sequential",), ("--processes", 3)])
def test_a_real_crawl_logs_in_again(site, mode):
    sessions = {}

    def log_in(request):
        if request.method != "POST":
            return Response(FORM.format(""), content_type="text/html")
        sessions[key := str(next(FRESH))] = 40
        return Response("", 303, {"Location": "/", "Set-Cookie": f"session={key}"})

    def members_only(request):
        key = request.cookies.get("session")
        if sessions.get(key, 0) <= 0:
            return Response(FORM.format(request.path), content_type="text/html")
        sessions[key] -= 1
        hrefs = "".join(f"<a href=/{n}>on</a>" for n in range(59))
        return Response(f"<title>{name(request.path)}</title>{hrefs}", content_type="text/html")

    site.handle("/login", log_in), site.handle("/login?next=", log_in), site.robots("")
    site.fallback = members_only
    login = "--login", site.url("/login"), "--login-field", "user=a", "--login-field", "pw=b"
    summary = summary_of(site.url(), *login, *mode)
    assert (summary["pages"], summary["complete"], len(sessions)) == (60, True, 2)
    with open_crawl(DB) as file:
        assert not any("password" in page.html for page in file.pages())
