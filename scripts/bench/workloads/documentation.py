"""Races on real sites, where the right pages are those that `wget -r -l inf` fetches."""

from bench import sites
from bench.harness import Bench


def python(bench: Bench) -> None:
    """Debian's python3.11-doc at 50 ms; the same pages as wget -r -l inf."""
    race = bench.race(
        sites.documentation("python3.11-doc", 0.05), ("sequential", "release", "wget2")
    )
    bench.record("times sequential", race.speed_up("sequential"), "at least", 8.5)
    bench.record("share of wget2's time", race.share_of("wget2"), "at most", 1.1, goal="under 1")


def python_at_once(bench: Bench) -> None:
    """Debian's python3.11-doc, no latency."""
    race = bench.race(sites.documentation("python3.11-doc"))
    bench.record("times Scrapy", race.speed_up("scrapy"), "at least", 10, goal="25")
    bench.record("times wget", race.speed_up("wget"), "at least", 1)
    bench.record("share of wget2's time", race.share_of("wget2"), goal="2")


def postgresql(bench: Bench) -> None:
    """Debian's postgresql-doc-15, no latency; the same pages as wget -r -l inf."""
    bench.race(sites.documentation("postgresql-doc-15"), ("sequential", "release", "wget", "wget2"))
