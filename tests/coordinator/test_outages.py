from pathlib import Path

import pytest

from pagecrawl.coordinator.holds.outages import PATIENCE_SECONDS
from pagecrawl.model.records import Failure
from tests.coordinator.simulation import REFUSED, A, B, Simulation, hub, page, status

FAULTS = [REFUSED, Failure("reset", "..."), Failure("dns", "..."), *map(status, (500, 502, 503))]


def chain(length):
    return {f"{A}/{number or ''}": page(f"/{number + 1}") for number in range(length - 1)} | {
        f"{A}/{length - 1}": page()
    }


def away(web, fault, *periods):
    def answer(usual):
        return lambda now: fault if any(start < now < end for start, end in periods) else usual

    return {url: answer(usual) for url, usual in web.items()}


def codes(crawl):
    return [warning["code"] for warning in crawl.summary["warnings"]]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("seconds", [10, 65])
@pytest.mark.parametrize("processes", [0, 10])
def test_a_chain_of_pages_outlasts_an_outage(fault, seconds, processes):
    crawl = Simulation(away(chain(100), fault, (0.2, seconds)), processes=processes)
    assert (crawl.summary["pages"], crawl.summary["complete"], codes(crawl)) == (100, True, [])
    assert crawl.now < seconds + 15


def test_each_outage_is_waited_for_anew():
    crawl = Simulation(away(chain(500), status(502), (0.2, 60), (75, 130)), delay=0.1)
    assert (crawl.summary["pages"], crawl.now > 130) == (500, True)


@pytest.mark.parametrize("fault", FAULTS[:1] + FAULTS[-2:])
def test_a_lasting_outage_ends_the_run_as_incomplete_and_a_resume_completes_it(fault):
    db = Path("a.crawl")
    crawl = Simulation(away(chain(100), fault, (0.2, 10**6)), db=db)
    assert (crawl.state, crawl.summary["complete"], codes(crawl)) == ("finished", False, ["outage"])
    assert "--resume" in crawl.summary["warnings"][0]["message"]
    assert crawl.now < PATIENCE_SECONDS + 15
    resumed = Simulation(chain(100), db=db, resume=True)
    assert (resumed.summary["pages"], resumed.summary["complete"], codes(resumed)) == (
        100,
        True,
        [],
    )


@pytest.mark.parametrize("code", [500, 502])
def test_one_broken_page_on_a_healthy_site_is_not_waited_for(code):
    crawl = Simulation(hub(A, 5) | {A + "/3": status(code)})
    assert (crawl.summary["failed"], crawl.summary["complete"]) == (1, False)
    assert crawl.now < 3


@pytest.mark.parametrize("web", [{A + "/robots.txt": REFUSED}, {A + "/": status(502)}])
def test_a_seed_that_never_answered_is_not_waited_for(web):
    crawl = Simulation(web)
    assert crawl.summary["failed"] == 1
    assert crawl.now < 3


def test_a_host_that_was_away_at_the_start_is_tried_again_at_the_end():
    late = away(hub(B, 5) | {B + "/robots.txt": status(404)}, REFUSED, (-1, 60))
    crawl = Simulation(hub(A, 100, page(seconds=10)) | late, [A + "/", B + "/"])
    assert crawl.summary["pages"] == 107


def test_a_host_that_was_given_up_is_taken_up_again_at_the_end():
    web = hub(A, 50, page(seconds=20)) | away(hub(B, 500), REFUSED, (0.1, 400))
    crawl = Simulation(web, [A + "/", B + "/"], per_host=2)
    assert (crawl.summary["pages"], crawl.summary["complete"]) == (552, True)


def test_no_retries_means_no_last_round():
    crawl = Simulation(away(chain(100), REFUSED, (0.2, 10)), retries=0)
    assert (crawl.summary["failed"], crawl.now < 1) == (1, True)


def test_a_limit_does_not_wait_for_the_last_round():
    crawl = Simulation(away(chain(100), REFUSED, (0.2, 60)), max_time=10)
    assert (crawl.summary["failed"], crawl.summary["complete"]) == (1, False)
    assert crawl.now < 20
