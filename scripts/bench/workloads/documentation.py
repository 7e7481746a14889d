"""Races on real sites, where the right pages are those that `wget -r -l inf` fetches."""

from bench import sites
from bench.harness import Bench


def python(bench: Bench) -> None:
    """Debian's python3.11-doc, no latency; the same pages as wget -r -l inf."""
    race = bench.race(sites.documentation("python3.11-doc"))
    bench.record("times Scrapy", race.speed_up("scrapy"), "at least", 10, goal="25")
    bench.record("times wget", race.speed_up("wget"), "at least", 1)
    bench.record("times wget2", race.speed_up("wget2"), goal="0.5")


def postgresql(bench: Bench) -> None:
    """Debian's postgresql-doc-15, no latency; the same pages as wget -r -l inf."""
    bench.race(sites.documentation("postgresql-doc-15"), ("sequential", "wget", "wget2"))
