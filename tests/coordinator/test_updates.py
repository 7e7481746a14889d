"""Crawling again: nothing is gone unless the site says so, and a budget goes where change is."""

import json
import sys
from pathlib import Path
from random import Random
from unittest.mock import Mock

import pytest

from pagecrawl import UsageError, open_crawl, update
from pagecrawl.model.records import Failure
from tests.commands import pagecrawl, summary_of
from tests.coordinator.simulation import REFUSED, A, Simulation, status, text
from tests.coordinator.test_traps import ENDLESS, Site, name

DB = Path("test.crawl")


class Shop:
    """`dated` says what the sitemap gives as a product's date."""

    def __init__(self, count=300, dated=lambda version, day: version):
        self.versions, self.dated, self.day = dict.fromkeys(range(count), 0), dated, 0

    def get(self, url, default):
        path = url.removeprefix(A)
        if path == "/":
            return text("".join(f"<a href=/p/{n}>on</a>" for n in self.versions), "text/html")
        if path == "/sitemap.xml":
            entries = (
                f"<url><loc>{A}/p/{n}</loc><lastmod>{self.dated(version, self.day)}</lastmod></url>"
                for n, version in self.versions.items()
            )
            return text(f"<urlset>{''.join(entries)}</urlset>", "application/xml")
        if path.startswith("/p/") and (number := int(path[3:])) in self.versions:
            return text(f"<title>{name(path)}</title>{self.versions[number]}", "text/html")
        return default

    def update(self, edited=(), **options):
        self.day += 1
        for number in edited:
            self.versions[number] = self.day
        return Simulation(self, db=DB, refresh=True, **options)

    def stale(self):
        with open_crawl(DB) as file:
            bodies = {page.url: page.html for page in file.pages()}
        current = self.versions.items()
        return [n for n, v in current if not bodies.get(f"{A}/p/{n}", "").endswith(f">{v}")]


def changes():
    return pagecrawl("changes", DB, "--json").json


def test_the_articles_of_a_feed_add_up(site):
    for day in range(3):
        urls = [site.page(f"/{day}-{n}", body=name((day, n))) for n in range(3)]
        items = "".join(f"<item><link>{url}</link></item>" for url in urls)
        seed = site.serve(
            "/feed.xml",
            f"<rss><channel>{items}</channel></rss>",
            content_type="application/rss+xml",
        )
        summary = update(DB) if day else summary_of(seed)
    assert (summary["pages"], changes()["added"], changes()["gone"]) == (9, urls, [])
    assert len(changes()["unlinked"]) == 6
    site.remove("/0-1")
    assert (update(DB)["pages"], changes()["gone"]) == (8, [site.url("/0-1")])
    assert (update(DB)["failed"], summary_of(seed)["pages"]) == (0, 3)


def test_unlinked_pages_outlast_days_of_outage():
    web = {A + "/": text("<a href=/old>on</a>", "text/html"), A + "/old": text("Old")}
    Simulation(web, db=DB)
    web[A + "/"] = text("Nothing", "text/html")
    for broken in (
        {},
        dict.fromkeys(web, REFUSED),
        {A + "/old": status(502)},
        {A + "/": status(502)},
    ):
        Simulation(web | broken, db=DB, refresh=True)
        assert changes()["gone"] == []
    assert Simulation(web, db=DB, refresh=True).pages() == set(web)


@pytest.mark.parametrize("refusal", [status(403), status(302, location="/"), Failure("tls", "no")])
def test_an_unlinked_page_that_is_refused_for_some_days_comes_back(refusal):
    web = {A + "/": text("<a href=/old>on</a>", "text/html"), A + "/old": text("Old")}
    Simulation(web, db=DB)
    web[A + "/"] = text("Nothing", "text/html")
    for _ in range(3):
        Simulation(web | {A + "/old": refusal}, db=DB, refresh=True)
    assert Simulation(web, db=DB, refresh=True).pages() == set(web)


def test_a_trap_does_not_grow_with_each_refresh():
    site = Site(ENDLESS["fresh-value"])
    pages = [Simulation(site, db=DB, refresh=True).summary["pages"] for _ in range(3)]
    assert pages[2] < 1.5 * pages[0]


@pytest.mark.parametrize("processes", [0, 10])
def test_a_true_sitemap_finds_every_change_on_its_day(processes):
    shop, random = Shop(), Random(0)
    shop.update(sitemap=True)
    for day in range(5):
        edited = [*random.sample(range(300), 7), 300 + day]  # and a new one
        crawl = shop.update(edited, sitemap=True, budget=12, processes=processes)
        assert (shop.stale(), len(crawl.log), crawl.summary["complete"]) == ([], 12, True)
        assert (crawl.summary["pages"], crawl.summary["carried"]) == (302 + day, 292 + day)
        assert {f"{A}/p/{n}" for n in edited[:7]} == set(changes()["changed"]) - {A + "/"}


def test_a_sitemap_that_dates_everything_anew_loses_its_say():
    shop = Shop(100, dated=lambda version, day: day)
    shop.update(sitemap=True)
    for _ in range(12):
        shop.update([7, 70], sitemap=True, budget=24)
    assert shop.stale() == []


def test_no_page_starves_beside_pages_that_always_change():
    shop = Shop(60)
    shop.update()
    shop.update(range(60), budget=22)
    for _ in range(25):
        shop.update(range(30), budget=22)
    assert [number for number in shop.stale() if number >= 30] == []


def test_new_urls_beyond_the_budget_are_left_for_the_next_update():
    shop = Shop(5)
    shop.update()
    summary = shop.update(range(5, 20), budget=10).summary
    assert (summary["skipped"], summary["complete"]) == ({"budget": 7}, False)
    assert shop.update(budget=10).summary["complete"] and shop.stale() == []


@pytest.mark.parametrize("steps", [1, 4, 9, 14])
def test_an_interrupted_update_resumes_within_its_budget(steps):
    shop = Shop(50)
    shop.update(sitemap=True)
    first = shop.update([3, 4, 5], sitemap=True, budget=20, steps=steps, processes=0)
    rest = Simulation(shop, db=DB, refresh=True, sitemap=True, budget=20, processes=0)
    assert (first.state, rest.summary["pages"], shop.stale()) == ("interrupted", 51, [])
    assert len(rest.log) + first.summary["pages"] - first.summary["carried"] <= 24


def test_an_outage_under_a_budget_loses_no_page():
    shop = Shop(50)
    shop.update()
    down = dict.fromkeys([A + "/", *(f"{A}/p/{n}" for n in range(50))], status(502))
    for _ in range(3):
        Simulation(down, db=DB, refresh=True, budget=20)
        assert changes()["gone"] == []
    assert shop.update(budget=3).summary["pages"] == 51


def test_what_was_loaded_with_credentials_is_not_carried_into_a_run_without():
    shop = Shop(20)
    shop.update(auth="me:pw")
    summary = shop.update(budget=5).summary
    assert (summary["carried"], summary["warnings"][0]["code"]) == (0, "no-budget")


def test_update_takes_the_files_options_and_asks_for_its_secrets(site):
    site.page("/", "/a", "/b"), site.page("/a"), site.page("/b")
    summary_of(site.url(), "--exclude", "/b", "--auth", "me:pw", "--keep-runs", "all")
    with pytest.raises(UsageError, match="crawled with --auth"):
        update(DB)
    for _ in range(2):
        summary = pagecrawl("update", DB, "--auth", "me:pw", "--json").json
    assert (summary["pages"], summary["skipped"], summary["warnings"]) == (2, {"excluded": 1}, [])
    assert len(pagecrawl("status", DB, "--runs", "--json").json) == 3
    [warning] = summary_of(site.url(), "--refresh")["warnings"]
    assert '--exclude ["/b"]' in warning["message"] and "pagecrawl update" in warning["message"]


def test_a_folder_is_updated(tmp_path):
    (tmp_path / "public").mkdir()
    (tmp_path / "public/index.html").write_text("One")
    summary_of("./public")
    (tmp_path / "public/new.html").write_text("Two")
    assert update(DB)["pages"] == 2


def test_a_feed_that_a_page_announces_is_read_as_a_sitemap(site):
    site.serve("/", "<link rel=alternate type=application/atom+xml href=/feed>")
    site.serve(
        "/feed",
        f"<feed><entry><link href='{site.page('/post')}'/></entry></feed>",
        content_type="application/atom+xml",
    )
    assert (summary_of(site.url())["pages"], summary_of(site.url(), "--sitemap")["pages"]) == (1, 2)


def told_by_update():
    Path("got").write_text("")
    script = "import sys; open('got', 'a').write(sys.stdin.read())"
    pagecrawl("update", DB, "--retries", 0, "--on-change", f'"{sys.executable}" -c "{script}"')
    return [json.loads(line)["changed"] for line in Path("got").read_text().splitlines()]


@pytest.mark.parametrize("then", ["second", "first"])
def test_a_command_hears_once_of_what_a_partial_run_saw_and_of_its_undoing(site, then):
    summary_of(site.page("/", site.page("/a", body="first"), site.page("/b")))
    site.page("/a", body="second"), site.serve("/b", status=500)
    assert told_by_update() == [[site.url("/a")]]
    site.page("/a", body=then), site.page("/b")
    assert told_by_update() == ([[site.url("/a")]] if then == "first" else [])


def test_a_command_gets_the_changes_of_a_round_that_was_cut_off_after_its_run(site, monkeypatch):
    summary_of(site.page("/", body="first"))
    site.page("/", body="second")
    with monkeypatch.context() as patch:
        patch.setattr("pagecrawl.cli.rounds._changes", Mock(side_effect=KeyboardInterrupt))
        assert told_by_update() == []
    assert told_by_update() == [[site.url()]]
    assert told_by_update() == []


def test_a_command_that_fails_gets_its_changes_again(site):
    script = "import sys; open('got', 'a').write(sys.stdin.read())"
    works, fails = f'"{sys.executable}" -c "{script}"', "exit 5"
    summary_of(site.page("/", body="first"))
    site.page("/", "/$(touch x)", body="second"), site.page("/$(touch%20x)")
    failed = pagecrawl("update", DB, "--on-change", fails)
    assert (failed.status, "exited with 5" in failed.err) == (1, True)
    for _ in range(2):
        assert pagecrawl("update", DB, "--on-change", works).status == 0
    assert json.loads(Path("got").read_text())["added"] == [site.url("/$(touch%20x)")]
    assert not Path("x").exists()
