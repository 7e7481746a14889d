"""Seeded random sites, faults and options, against what must hold for every crawl."""

import math
from collections import Counter
from random import Random

import pytest

from pagecrawl.model.records import Failure
from pagecrawl.model.urls import host_of
from tests.coordinator.simulation import KILLS_WORKER, REFUSED, A, B, Simulation, page, status, text

SEEDS = [A + "/0"]
FAULTS = [status(500), status(503), status(429, retry_after="2"), Failure("reset", "reset")]
FAULTS += [REFUSED, Failure("timeout", "timed out"), KILLS_WORKER]


class Web:
    """Pages, redirects, cookie checks and errors. A passing fault strikes a URL's first request."""

    def __init__(self, seed, lasting_faults=False):
        random = Random(seed)
        urls = [f"{origin}/{n}" for origin in (A, B) for n in range(random.randint(2, 20))]
        self.answers, self.exits = {}, {}
        self.wants_cookie = set(random.sample(urls, 2))
        for url in urls:
            roll = 1 if url in SEEDS else random.random()
            if roll < 0.2:
                target = random.choice(urls)
                self.answers[url], self.exits[url] = status(302, location=target), ([target], 0)
            elif roll < 0.3:
                self.answers[url] = random.choice(FAULTS) if lasting_faults else status(404)
            else:
                links = random.sample(urls, random.randint(1, 4))
                self.answers[url] = page(*links, seconds=random.choice([0.001, 0.02, 0.4]))
                self.exits[url] = links, 1
        self.forbidden = random.choice([url for url in urls if url.startswith(B)])
        self.answers[B + "/robots.txt"] = status(301, location=A + "/rules")
        self.answers[A + "/rules"] = text(f"User-agent: *\nDisallow: {self.forbidden[len(B) :]}$")
        self.passing = {url: random.choice(FAULTS) for url in self.answers if random.random() < 0.1}

    def get(self, url, default):
        if url in self.passing:
            return self.passing.pop(url)
        name = "seen" + url.rpartition("/")[2]
        if url in self.wants_cookie and f"{name}=" not in str(
            self.simulation.requests[url].headers
        ):
            return status(302, location=url, set_cookie=f"{name}=1")
        return self.answers.get(url, default)

    def pages_within(self, max_depth):
        depths, left = {}, [(url, 0) for url in SEEDS]
        while left:
            url, depth = left.pop()
            if url != self.forbidden and depth <= max_depth and depth < depths.get(url, math.inf):
                depths[url] = depth
                urls, distance = self.exits.get(url, ((), 0))
                left += [(each, depth + distance) for each in urls]
        return {url for url in depths if self.exits.get(url, ((), 0))[1]}


class StoredCrawl(Simulation):
    def __init__(self, web, db, steps=math.inf, **options):
        web.simulation = self
        super().__init__(web, SEEDS, steps, db=db, scope="any", **options)


def random_options(random):
    return {
        "processes": random.choice([0, 1, 3, 10]),
        "order": random.choice(["random", "bfs", "dfs"]),
        "per_host": random.choice([None, 1, 4]),
        "delay": random.choice([0, 0, 0.3]),
        "max_depth": random.choice([None, 1, 2, 3, 5]),
        "sitemap": random.random() < 0.2,
    }


def crawl_with_interruptions(web, db, random, **options):
    for _ in range(random.randint(0, 3)):
        crawl = StoredCrawl(web, db, random.randint(1, 30), **options)
        if crawl.state != "interrupted":
            return crawl
    return StoredCrawl(web, db, **options)


@pytest.mark.parametrize("seed", range(40))
def test_passing_faults_and_interruptions_cost_no_page(seed, tmp_path):
    random, web = Random(seed), Web(seed)
    options = random_options(random)
    crawl = crawl_with_interruptions(web, tmp_path / "a.crawl", random, **options)
    assert crawl.pages() == web.pages_within(options["max_depth"] or math.inf)


@pytest.mark.parametrize("seed", range(40))
def test_limits_are_exact_and_resuming_past_them_finds_the_rest(seed, tmp_path):
    random, web, db = Random(seed), Web(seed, lasting_faults=True), tmp_path / "a.crawl"
    options = random_options(random)
    most, most_a_host = random.randint(1, 12), random.randint(1, 8)
    limits = {"max_pages": most, "max_pages_per_host": most_a_host}
    crawl = crawl_with_interruptions(web, db, random, **options, **limits)
    by_host = Counter(map(host_of, crawl.pages()))
    assert by_host.total() == most if crawl.state == "limit" else by_host.total() <= most
    assert max(by_host.values()) <= most_a_host
    for url, visit in crawl.visits.items():
        assert visit.reason != "max-pages-per-host" or by_host[host_of(url)] == most_a_host
    options["max_depth"] = options["max_depth"] and options["max_depth"] + 1
    rest = StoredCrawl(web, db, resume=True, **options)
    assert rest.pages() == web.pages_within(options["max_depth"] or math.inf)


@pytest.mark.parametrize("seed", range(20))
def test_a_depth_limit_added_on_a_resume_misses_no_page(seed, tmp_path):
    random, web, db = Random(seed), Web(seed), tmp_path / "a.crawl"
    before = StoredCrawl(web, db, order="dfs", processes=0, max_pages=random.randint(2, 12)).pages()
    depth = random.randint(1, 4)
    after = StoredCrawl(web, db, resume=True, max_depth=depth).pages()
    assert after == before | web.pages_within(depth)
