import math
from functools import partial
from itertools import pairwise
from random import Random

import pytest

from pagecrawl.model.records import Failure
from tests.coordinator.simulation import (
    KILLS_WORKER,
    REFUSED,
    A,
    B,
    Simulation,
    hub,
    in_turn,
    page,
    status,
)

MODES = [{"processes": 0}, {"processes": 10}, {"processes": 3, "threads": 4, "per_host": 12}]


def tangle(seed, size=120):
    """A site with many paths to each page, uneven latency, and some links that redirect."""
    random = Random(seed)
    web = {}
    for number in range(size):
        links = [f"/{random.choice(['', '', 'to'])}{random.randrange(size)}" for _ in range(3)]
        web[f"{A}/{number}"] = page(*links, seconds=random.choice([0.001, 0.05, 2]))
        web[f"{A}/to{number}"] = status(301, Location=f"/{number}", seconds=random.random())
    return web


@pytest.mark.parametrize("mode", MODES)
def test_every_page_is_asked_for_once(mode):
    crawl = Simulation(hub(A, 500), **mode)
    assert crawl.summary["pages"] == 501
    assert len(crawl.log) == 502  # with robots.txt


def test_ten_slots_stay_full():
    crawl = Simulation(hub(A, 1000, page(seconds=0.05)))
    assert crawl.most_at_once() == 10
    assert crawl.now < 1000 * 0.05 / 10 + 0.1


@pytest.mark.parametrize(
    ("order", "expected"), [("bfs", "/ /a /b /a1 /b1"), ("dfs", "/ /b /b1 /a /a1")]
)
def test_order(order, expected):
    web = {A + "/": page("/a", "/b"), A + "/a": page("/a1"), A + "/b": page("/b1")}
    crawl = Simulation(web, processes=0, order=order, ignore_robots=True)
    assert [each.url.removeprefix(A) for each in crawl.asked()] == expected.split()


def test_the_random_order_follows_its_seed():
    def order(seed):
        return [each.url for each in Simulation(hub(A, 30), processes=0, random_seed=seed).log]

    assert order(1) == order(1) != order(2)


@pytest.mark.parametrize("mode", MODES)
def test_max_pages_is_exact_though_some_urls_fail(mode):
    web = hub(A, 300) | {f"{A}/{number}": status(404) for number in range(0, 300, 3)}
    crawl = Simulation(web, max_pages=77, **mode)
    assert (crawl.summary["pages"], crawl.summary["state"]) == (77, "limit")
    assert sum(each.result.status == 200 for each in crawl.log) == 77


def test_a_limit_that_the_site_just_meets_is_no_limit():
    assert Simulation(hub(A, 4), max_pages=5).summary["state"] == "finished"


@pytest.mark.parametrize("mode", MODES)
def test_max_pages_per_host_is_exact(mode):
    web = hub(A, 60) | hub(B, 3) | {f"{A}/{number}": status(500) for number in range(0, 60, 2)}
    crawl = Simulation(web, [A + "/", B + "/"], max_pages_per_host=12, **mode)
    assert sum(url.startswith(A) for url in crawl.pages()) == 12
    assert sum(url.startswith(B) for url in crawl.pages()) == 4
    assert crawl.summary["skipped"]["max-pages-per-host"] == 61 - 12 - crawl.summary["failed"]


def test_max_time():
    crawl = Simulation(hub(A, 100, page(seconds=1)), processes=2, max_time=10)
    assert crawl.summary["state"] == "limit"
    assert 10 <= crawl.now < 11.1


@pytest.mark.parametrize("site", range(8))
def test_max_depth_gives_the_same_pages_in_any_order_and_mode(site):
    web = tangle(site)
    level = expected = {A + "/0"}
    for _ in range(4):
        found = Simulation(web, sorted(level), max_depth=1, processes=0, order="bfs").pages()
        level, expected = found, expected | found
    for options in ({"order": "dfs", "processes": 0}, {"order": "dfs"}, {"random_seed": site}):
        assert Simulation(web, [A + "/0"], max_depth=4, **options).pages() == expected


def test_per_host_limits():
    web = hub(A, 100) | hub(B, 100)
    web[A + "/0"] = page(B + "/")
    crawl = Simulation(web, scope="any")
    assert (crawl.most_at_once(A), crawl.most_at_once(B)) == (10, 2)
    assert Simulation(web, per_host=3).most_at_once(A) == 3
    assert Simulation(web, threads=5).most_at_once(A) == 10


def test_the_delay_holds_between_any_two_requests():
    asked = Simulation(hub(A, 20) | {A + "/3": status(500)}, delay=2).asked()
    assert min(after.start - before.end for before, after in pairwise(asked)) > 1.999


@pytest.mark.parametrize("trouble", [page(seconds=25), status(429, Retry_After="300")])
def test_a_slow_or_paused_host_holds_up_no_other(trouble):
    crawl = Simulation(hub(A, 50, trouble) | hub(B, 200), [A + "/", B + "/"])
    assert len(crawl.asked(B)) == 202
    assert crawl.asked(B)[-1].end < 1


def list_of_sites(count, pages, stalled=()):
    web = {}
    for number in range(count):
        answer = page(seconds=25 if number in stalled else 0.1)
        web |= hub(f"http://site{number}.test", pages, answer)
    return web, [url for url in web if url.endswith("/")]


def test_many_hosts_get_threads_unless_their_number_is_given():
    assert Simulation(*list_of_sites(100, 10)).most_at_once() == 250
    assert Simulation(*list_of_sites(100, 10), threads=1).most_at_once() == 10


@pytest.mark.parametrize("per_host", [None, 50])
def test_the_threads_for_other_hosts_give_no_host_more(per_host):
    web = hub(A, 200, page(seconds=0.2)) | hub(B, 50)
    web |= {f"{A}/{number}": page(B + "/", seconds=0.2) for number in range(0, 200, 20)}
    crawl = Simulation(web, scope="any", per_host=per_host)
    assert crawl.most_at_once(A) == 10 < crawl.most_at_once()


def test_a_host_that_is_found_while_another_stalls_in_every_slot_does_not_wait():
    web = hub(A, 50, page(seconds=25)) | hub(B, 5)
    web[A + "/0"] = page(B + "/", seconds=1)
    crawl = Simulation(web, scope="any", order="bfs")
    assert crawl.most_at_once(A) == 10
    assert crawl.asked(B)[-1].end < 2


def test_stalled_requests_leave_their_slots_to_healthy_hosts():
    def healthy_end(stalled):
        crawl = Simulation(*list_of_sites(300, 10, stalled), max_time=20)
        ends = [each.end for each in crawl.log if each.end - each.start < 1]
        assert len(ends) >= 12 * (300 - len(stalled))
        return max(ends)

    assert healthy_end(range(0, 300, 15)) < 1.2 * healthy_end(())


def behind_one_gateway(web, limit, refusal):
    ends = []

    def through(answer, now):
        ends[:] = [end for end in ends if end > now]
        if len(ends) >= limit:
            return refusal
        ends.append(now + answer.seconds)
        return answer

    robots = {url + "robots.txt": status(404, 0.1) for url in web if url.endswith("/")}
    return {url: partial(through, answer) for url, answer in (web | robots).items()}


@pytest.mark.parametrize("refusal", [status(503), status(429), Failure("proxy", "too many")])
@pytest.mark.parametrize(("sites", "limit"), [(14, 10), (30, 20), (100, 10), (400, 20), (400, 100)])
def test_a_gateway_that_refuses_the_added_threads_costs_no_page(sites, limit, refusal):
    web, seeds = list_of_sites(sites, 4)
    crawl = Simulation(behind_one_gateway(web, limit, refusal), seeds)
    assert crawl.pages() == set(web)


def test_the_threads_come_back_after_the_line_was_down():
    web, seeds = list_of_sites(100, 80)
    for url, answer in web.items():
        web[url] = lambda now, answer=answer: REFUSED if 0.5 < now < 0.7 else answer
    crawl = Simulation(web, seeds)
    late = [each.start for each in crawl.log if each.start > crawl.now - 0.5]
    assert crawl.pages() == set(web)
    assert sum(2 < each.start < 3 for each in crawl.log) <= 110 < len(late) / 4


def test_dead_sites_cost_the_others_no_threads():
    web, seeds = list_of_sites(200, 10)
    crawl = Simulation(web | {seed + "robots.txt": REFUSED for seed in seeds[::2]}, seeds)
    assert max(each.end for each in crawl.log if each.kind == "page") < 1


def test_a_line_on_which_all_is_slow_gets_no_more_requests():
    assert Simulation(*list_of_sites(60, 10, range(60))).most_at_once(after=1) == 250


def test_a_host_gets_the_slots_that_others_leave():
    web = hub(A, 300, page(seconds=0.2)) | hub(B, 3, page(seconds=1))
    web[A + "/"] = page(B + "/", *hub(A, 300))
    crawl = Simulation(web, scope="any", threads=1)
    assert crawl.most_at_once(A, after=0.5, before=1.5) == 8
    assert crawl.most_at_once(A, after=3) == 10


def test_a_killed_worker_costs_no_page():
    crawl = Simulation(hub(A, 200) | {A + "/7": in_turn(KILLS_WORKER, page())})
    assert (crawl.summary["pages"], crawl.rebuilds) == (201, 1)


@pytest.mark.parametrize("fault", [KILLS_WORKER, page(seconds=math.inf)])
def test_a_url_that_always_takes_its_worker_down_fails_alone(fault):
    crawl = Simulation(hub(A, 200) | {A + "/7": fault, A + "/90": fault})
    assert crawl.summary["pages"] == 199
    assert crawl.summary["failures"] == {"worker-lost": 2}


def test_a_private_address_is_a_skip_with_its_reason():
    web = {A + "/": page(B + "/x"), B + "/robots.txt": Failure("private-address", "private")}
    assert Simulation(web, scope="any").summary["skipped"] == {"private-address": 1}
