from itertools import pairwise

import pytest

from pagecrawl.coordinator.frontier.hosts import MAX_STRIKES
from pagecrawl.model.backoff import MAX_RETRY_AFTER, retry_after
from pagecrawl.model.records import Failure
from tests.coordinator.simulation import REFUSED, A, B, Simulation, hub, in_turn, page, status, text

PASSING = [*map(status, (408, 500, 502, 503, 504))]
PASSING += [Failure(kind, "...") for kind in ("timeout", "reset", "truncated", "connect")]
LASTING = [*map(status, (400, 403, 404, 410, 501, 999))]
LASTING += [Failure(kind, "...") for kind in ("tls", "too-large", "protocol")]


@pytest.mark.parametrize("fault", PASSING)
def test_what_is_transient_is_tried_again_after_growing_pauses(fault):
    assert Simulation(hub(A, 1, in_turn(fault, fault, page()))).summary["pages"] == 2
    crawl = Simulation(hub(A, 30) | {A + "/0": fault})
    assert (crawl.summary["pages"], crawl.summary["failed"]) == (30, 1)
    first, second, _ = (after.start - one.end for one, after in pairwise(crawl.tries(A + "/0")))
    assert first >= 0.5
    assert second >= 1


@pytest.mark.parametrize("fault", LASTING)
def test_what_will_not_pass_is_tried_once(fault):
    crawl = Simulation(hub(A, 1, fault))
    assert (crawl.summary["failed"], len(crawl.tries(A + "/0"))) == (1, 1)


def test_retries_are_jittered():
    crawl = Simulation(hub(A, 8, status(500)), retries=1)
    assert len({crawl.tries(f"{A}/{number}")[1].start for number in range(8)}) == 8


def test_no_retries_means_none():
    assert len(Simulation(hub(A, 5, status(429)), retries=0).log) == 7


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry_After": "7"}, 7),
        ({"Retry_After": "1.5"}, 1.5),
        ({"Retry_After": "9" * 400}, MAX_RETRY_AFTER),
        (
            {"Retry_After": "Sun, 06 Nov 1994 08:49:37 GMT", "Date": "6 Nov 1994 08:49:07 GMT"},
            30,
        ),
        ({"Retry_After": "-1"}, None),
        ({"Retry_After": "nan"}, None),
        ({"Retry_After": "Sun, 06 Nov 99999999999 08:49:37 GMT"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(status(429, **headers)) == seconds


@pytest.mark.parametrize("code", [429, 503])
@pytest.mark.parametrize("latency", [0.002, 0.05, 2])
def test_a_refusal_pauses_the_whole_host_then_halves_it_then_lets_it_recover(code, latency):
    web = hub(A, int(60 / latency**0.5) * 10, page(seconds=latency))
    order = [each.url for each in Simulation(web, order="bfs", max_pages=60).asked()]
    web[order[40]] = in_turn(status(code, Retry_After="20", seconds=0.001), page())
    crawl = Simulation(web, order="bfs")
    refused = crawl.tries(order[40])[0].end
    assert not [each for each in crawl.log if refused + 0.5 < each.start < refused + 20]
    assert crawl.summary["pages"] == len(web)
    crawl.log = [each for each in crawl.log if refused + 20 <= each.start][:600]
    assert crawl.most_at_once(before=refused + 20.9) <= 5
    assert latency < 1 or crawl.most_at_once() == 10


@pytest.mark.parametrize(
    ("code", "most", "seconds"), [(429, 5, 1), (503, 5, 1), (429, 1, 5), (503, 20, 10)]
)
def test_a_rate_limit_costs_no_page(code, most, seconds):
    served = {}

    def limited(now):
        served[now // seconds] = count = served.get(now // seconds, 0) + 1
        return page(seconds=0.001) if count <= most else status(code, seconds=0.001)

    assert Simulation(hub(A, 300, limited)).summary["pages"] == 301


@pytest.mark.parametrize(
    "fault", [REFUSED, Failure("reset", "..."), *map(status, (429, 500, 502, 503))]
)
def test_an_outage_of_a_minute_costs_no_page(fault):
    crawl = Simulation(hub(A, 3000, lambda now: fault if 1 < now < 61 else page()))
    assert crawl.summary["pages"] == 3001


def test_a_few_pages_that_always_refuse_do_not_condemn_their_host():
    web = hub(A, 400) | {f"{A}/{number}": status(503) for number in range(0, 400, 5)}
    assert Simulation(web).summary["pages"] == 321


def test_a_long_stretch_of_broken_pages_does_not_condemn_their_host():
    web = hub(A, 400) | {f"{A}/{number}": status(500) for number in range(300)}
    crawl = Simulation(web, order="bfs")
    assert (crawl.summary["pages"], crawl.summary["failures"]) == (101, {"http": 300})
    assert crawl.now < 300


def test_a_dead_host_is_given_up_and_its_urls_are_reported():
    crawl = Simulation(hub(A, 1000, REFUSED) | hub(B, 5), [A + "/", B + "/"])
    assert crawl.summary["pages"] == 7
    assert crawl.summary["failed"] == 1000
    assert crawl.summary["failures"]["host-given-up"] > 990
    assert len(crawl.asked(A)) <= 2 + 20 + 3 * MAX_STRIKES  # with the last round


def test_robots_is_fetched_once_and_first():
    crawl = Simulation(hub(A, 20) | {A + "/robots.txt": text("User-agent: *\nDisallow: /1")})
    robots, *rest = crawl.asked()
    assert robots.url == A + "/robots.txt"
    assert robots.end <= rest[0].start
    assert len(rest) == crawl.summary["pages"] == 10
    assert crawl.summary["skipped"] == {"robots": 11}


@pytest.mark.parametrize(
    ("second", "pages"), [(text("User-agent: *\nDisallow: /"), 24), (REFUSED, 31)]
)
def test_robots_is_fetched_again_after_a_day(second, pages):
    crawl = Simulation(hub(A, 30) | {A + "/robots.txt": in_turn(text(""), second)}, delay=3660)
    assert crawl.tries(A + "/robots.txt")[1].start > 86400
    assert abs(crawl.summary["pages"] - pages) <= 1


@pytest.mark.parametrize("fault", [status(500), status(503), Failure("timeout", "stalled")])
def test_unreachable_robots_hold_the_host_and_are_reported(fault):
    crawl = Simulation(hub(A, 3) | {A + "/robots.txt": fault})
    assert [each.url for each in crawl.log] == [A + "/robots.txt"] * 3
    assert crawl.summary["failures"] == {"robots-unreachable": 1}


@pytest.mark.parametrize("answer", [status(403), status(404), status(302, Location="/robots.txt")])
def test_unavailable_robots_allow_everything(answer):
    assert Simulation(hub(A, 3) | {A + "/robots.txt": answer}).summary["pages"] == 4


def test_robots_on_another_host_apply_to_the_first_only():
    web = hub(A, 2) | hub(B, 2)
    web[A + "/robots.txt"] = status(301, Location=B + "/rules")
    web[B + "/rules"] = text("User-agent: *\nDisallow: /0")
    pages = Simulation(web, [A + "/", B + "/"]).pages()
    assert (A + "/0" in pages, B + "/0" in pages) == (False, True)


@pytest.mark.parametrize(("asked", "kept"), [(3, 3), (86400, 60)])
def test_crawl_delay_is_obeyed_capped_and_announced(asked, kept, caplog):
    caplog.set_level("INFO")
    crawl = Simulation(
        hub(A, 3) | {A + "/robots.txt": text(f"User-agent: *\nCrawl-delay: {asked}")}
    )
    gaps = [after.start - before.end for before, after in pairwise(crawl.asked())]
    assert gaps == pytest.approx([kept] * 4, abs=0.02)
    assert f"asks for {asked} s" in caplog.text
