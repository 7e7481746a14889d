"""An option that is added on a resume opens what it would have opened from the start."""

import pytest
from werkzeug import Response

from pagecrawl.model.config import Config
from pagecrawl.parse.resolver import Resolver
from pagecrawl.parse.tags import TagReader
from pagecrawl.run.run import Run
from tests.commands import summary_of
from tests.coordinator.simulation import Simulation, hub
from tests.sites import html


@pytest.fixture
def seed(site):
    site.page("/behind")
    for path in ("/shy", "/written", "/orphan", "/forbidden"):
        site.page(path, "/behind")
    site.page("/large", "/behind", body="x" * 5000)
    site.robots("User-agent: pagecrawl\nDisallow: /forbidden")
    site.serve("/sitemap.xml", site.url("/orphan"), content_type="text/plain")
    private = Response(html("/behind"), content_type="text/html")
    site.handle("/private", lambda request: private if request.authorization else Response("", 401))
    body = f"<a rel=nofollow href=/shy></a> {site.url('/written')}"
    return site.page("/", "/large", "/private", "/forbidden", body=body)


@pytest.mark.parametrize(
    ("added", "opened"),
    [
        (["--ignore-nofollow"], "/shy"),
        (["--sitemap"], "/orphan"),
        (["--text-links"], "/written"),
        (["--auth", "me:pw"], "/private"),
        (["--max-size", "1m"], "/large"),
        (["--ignore-robots"], "/forbidden"),
        (["--user-agent", "other"], "/forbidden"),
    ],
)
def test_what_an_option_opens_is_loaded(site, seed, added, opened):
    assert summary_of(seed, "--max-size", "2k")["pages"] == 1
    site.log.clear()
    summary = summary_of(seed, "--max-size", "2k", "--resume", *added)
    assert summary["pages"] == 3
    assert {opened, "/behind"} <= set(site.requested())
    assert "/" not in site.requested()
    needs_new_run = "needs-new-run" in [warning["code"] for warning in summary["warnings"]]
    assert needs_new_run == ("--auth" in added)


def test_a_resume_with_the_same_options_asks_for_nothing(site, seed):
    options = "--max-size", "2k", "--sitemap", "--text-links", "--max-depth", 3
    summary_of(seed, *options)
    site.log.clear()
    summary_of(seed, *options, "--resume")
    assert site.log == []


@pytest.mark.parametrize("processes", [0, 10])
def test_a_long_list_of_seeds_costs_requests_in_proportion_to_its_pages(processes, tmp_path):
    origins = [f"http://host{number}.test" for number in range(1000)]
    web = {url: answer for origin in origins for url, answer in hub(origin, 2).items()}
    options = {"seeds": [origin + "/" for origin in origins], "db": tmp_path / "a.crawl"}
    for most in (5, 10):
        crawl = Simulation(web, max_pages=most, resume=True, processes=processes, **options)
        assert crawl.summary["pages"] == most
        assert len(crawl.log) <= 15


def test_a_stop_while_links_are_parsed_ends_the_step_and_leaves_the_page_pending(site, monkeypatch):
    seed = site.page("/", site.page("/behind"))
    with Run(seed, Config(processes=0, db="test.crawl")) as run, monkeypatch.context() as patch:
        patch.setattr(TagReader, "close", lambda reader: run.stop())
        patch.delattr(Resolver, "resolve_all")
        assert list(run.visits()) == []
    assert (run.summary()["state"], run.summary()["pending"]) == ("interrupted", 1)
    assert summary_of(seed)["pages"] == 2
