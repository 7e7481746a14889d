"""Races on generated sites."""

from bench.harness import Bench
from bench.report import print_note
from pagecrawl.demo import DemoSite
from pagecrawl.demo.site import MENU_LINKS

HOST_THREADS = 20


def latency(bench: Bench) -> None:
    """1,000 pages at 50 ms, 10 processes."""
    race = bench.race(latency_site(bench))
    bench.record("times sequential", race.speed_up("sequential"), "at least", 9.3, goal="9.8")
    bench.record("times wget2", race.speed_up("wget2"), goal="1")


def https(bench: Bench) -> None:
    """1,000 pages at 50 ms over HTTPS, 10 processes."""
    race = bench.race(latency_site(bench), https=True)
    bench.record("times sequential", race.speed_up("sequential"), "at least", 8.5)


def throughput(bench: Bench) -> None:
    """5,000 pages of 20 KB and 50 links, no latency."""
    race = bench.race(DemoSite(pages=bench.size(5000), page_size=20_000, links=50 - MENU_LINKS))
    bench.record("times Scrapy", race.speed_up("scrapy"), "at least", 10, goal="25")
    bench.record("times sequential", race.speed_up("sequential"), "over", 1)
    bench.record("times wget", race.speed_up("wget"), "over", 1)


def one_page(bench: Bench) -> None:
    """A site of one page, which is all start-up."""
    bench.race(DemoSite(pages=1), ("sequential", "release"))


def hosts(bench: Bench) -> None:
    """10,000 pages on 100 hosts at 100 ms, 10 processes of 20 threads."""
    site = hosts_site(bench)
    alone = site.pages * site.latency
    print_note(f"sequential and wget are left out: one request at a time takes {alone:,.0f} s.")
    print_note("Crawlee fetches robots.txt from one host at a time, which is part of its seconds.")
    race = bench.race(site, ("release", "scrapy", "crawlee", "wget2"), HOST_THREADS)
    bench.record("share of wget2's time", race.share_of("wget2"), "at most", 1.3, goal="1")
    bench.record("times Scrapy", race.speed_up("scrapy"), "at least", 10)
    seconds = race.seconds("pagecrawl")
    bench.record("pages a second", seconds and site.pages / seconds, goal="1,800")


def latency_site(bench: Bench) -> DemoSite:
    return DemoSite(pages=bench.size(1000), latency=0.05)


def hosts_site(bench: Bench) -> DemoSite:
    return DemoSite(pages=bench.size(10_000), hosts=100, latency=0.1)
