"""The names under one registrable domain are one server."""

from itertools import pairwise

import pytest

from tests.coordinator.simulation import REFUSED, Simulation, hub, in_turn, page, status, text

SEED = "http://site.co.uk/"
NAMES = [f"http://n{number}.site.co.uk" for number in range(30)]


def domain(pages=3, seconds=0.1):
    web = {SEED: page(*(name + "/" for name in NAMES))}
    for name in NAMES:
        web |= hub(name, pages, page(seconds=seconds))
    return web


def crawl(web, **options):
    return Simulation(web, [SEED], scope="domain", **options)


@pytest.mark.parametrize(("options", "most"), [({}, 10), ({"per_host": 3}, 3)])
def test_they_share_the_requests_at_once(options, most):
    run = crawl(web := domain(), threads=20, **options)
    assert run.pages() == set(web) and run.most_at_once() == most


@pytest.mark.parametrize("by_robots", [False, True])
def test_they_share_the_delay(by_robots):
    web = domain(1)
    robots = {SEED + "robots.txt": text("User-agent: *\nCrawl-delay: 2")} if by_robots else {}
    run = crawl(web | robots, delay=0 if by_robots else 2)
    assert run.pages() == set(web)
    assert min(later.start - each.end for each, later in pairwise(run.asked())) > 1.999


@pytest.mark.parametrize("form", ["http://n{}.co.uk", "http://n{}.github.io", "http://10.0.0.{}"])
def test_separate_domains_share_nothing(form):
    web = {form.format(number) + "/": page(seconds=1) for number in range(30)}
    assert Simulation(web, list(web), threads=20, per_host=1).most_at_once() == 30


def test_a_429_from_one_pauses_all():
    web = domain()
    web[NAMES[0] + "/1"] = in_turn(status(429, retry_after="20"), page())
    run = crawl(web)
    refused = run.tries(NAMES[0] + "/1")[0].end
    assert run.pages() == set(web)
    assert [each for each in run.log if refused + 0.3 < each.start < refused + 20] == []
    assert len([each for each in run.log if each.start >= refused + 20]) > 1


def test_dead_names_cost_the_others_nothing():
    web = domain()
    dead = {url: REFUSED for name in NAMES[:20] for url in (name + "/", name + "/robots.txt")}
    run = crawl(web | dead)
    alive = {url for url in web if url.startswith(tuple(NAMES[20:]))}
    assert run.pages() == {SEED, *alive}
    assert max(each.end for each in run.log if each.url in alive) < 2


def test_a_server_that_refuses_every_name_is_given_up_as_one():
    web = domain() | {name + "/robots.txt": status(429) for name in NAMES}
    run = crawl(web)
    assert run.pages() == {SEED} and not run.summary["complete"]
    assert len(run.log) < 11 * len(NAMES) / 2


def test_a_connection_stays_open_only_if_few_would_and_it_may_be_used_again():
    def kept(run):
        return {url for url, request in run.requests.items() if request.keep_alive}

    assert kept(crawl(domain())) == {SEED, SEED + "robots.txt"}
    assert len(kept(crawl(domain(100)))) > 80 * len(NAMES)
    one_host = hub(SEED[:-1], 50, page(seconds=1)) | {SEED + "robots.txt": status(404, seconds=1)}
    assert kept(crawl(one_host, processes=200)) >= set(one_host)
    assert kept(crawl(one_host, processes=200, per_host=2)) == set()
