"""Kill crawls with SIGKILL at random moments, and check that nothing is lost.

The exit status is 1 on any miss. A seed fixes the moments and the victims, not the machine's pace.
"""

import argparse
import random
import sys
from functools import partial
from pathlib import Path
from statistics import mean

from bench.command import positive, run_in_scratch
from bench.harness import Bench
from bench.kills import ORPHAN_SECONDS, Damage, Ordeal, Strike
from bench.report import print_figures
from bench.workloads.generated import latency_site
from pagecrawl.demo import DemoSite, serve
from pagecrawl.errors import PagecrawlError

_MOST_REPEATS = 150


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/stress", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="default: 1")
    add("--kills", type=positive, metavar="N", help="of the group, and of workers (default: 50)")
    add("--short", action="store_true", help="800 pages, 4 kills, and no timing of the speed-up")
    return run_in_scratch(partial(_stress, parser.parse_args()))


def _stress(options: argparse.Namespace, scratch: Path) -> bool:
    site = DemoSite(pages=800 if options.short else 4000, latency=0.02)
    kills = options.kills or (4 if options.short else 50)
    fewer = max(2, kills // 5)
    plan: dict[Strike, int] = {
        Ordeal.kill_group: kills,
        Ordeal.kill_worker: kills,
        Ordeal.kill_parent: fewer,
        Ordeal.kill_early: fewer,
    }
    bench = Bench(scratch, ["sequential"], runs=None, quick=False)
    print(f"{site.pages:,} pages at {site.latency * 1000:.0f} ms, seed {options.seed}")
    for strike, count in plan.items():
        print(f"\nkill -9: {strike.__doc__}", flush=True)
        shown = len(bench.figures)
        rng = random.Random(f"{options.seed} {strike.__name__}")
        _kill_crawls(bench, site, rng, strike, count)
        print_figures(bench.figures[shown:])
    if not options.short:
        _time_speed_up(bench)
    misses = sum(figure.verdict != "met" for figure in bench.figures if figure.relation)
    print(f"\nMissed: {misses}" if misses else "\nAll met")
    return not misses


def _kill_crawls(
    bench: Bench, site: DemoSite, rng: random.Random, strike: Strike, kills: int
) -> None:
    damage, failures = Damage(), 0
    with serve(site) as server:
        while damage.kills < kills and damage.crawls <= kills and not (failures or damage.hangs):
            with bench.folder() as folder:
                try:
                    Ordeal(site, server, folder, rng, damage).run(strike, kills)
                except PagecrawlError as error:
                    print(f"  Failed: {error}")
                    failures += 1
    bench.record("crawls", damage.crawls)
    bench.record("kills with pages still to fetch", damage.kills, "at least", kills)
    bench.record("crawls that failed", failures, "at most", 0)
    bench.record("hangs", damage.hangs, "at most", 0)
    bench.record("pages lost", damage.lost, "at most", 0)
    bench.record("unclean integrity checks", damage.unclean, "at most", 0)
    repeats = damage.repeats
    bench.record("fetched again, worst kill", max(repeats, default=None), "at most", _MOST_REPEATS)
    bench.record("fetched again, mean", mean(repeats) if repeats else None)
    bench.record("fetched again before any kill", damage.repeats_without_kill, "at most", 0)
    if damage.orphan_seconds:
        longest = max(damage.orphan_seconds)
        bench.record("seconds that a worker lived on", longest, "at most", ORPHAN_SECONDS)


def _time_speed_up(bench: Bench) -> None:
    print("\nSpeed-up with the crawl file on: 1,000 pages at 50 ms", flush=True)
    shown = len(bench.figures)
    race = bench.race(latency_site(bench))
    bench.record("times sequential", race.speed_up("sequential"), "at least", 9.0)
    print_figures(bench.figures[shown:])


if __name__ == "__main__":
    sys.exit(main())
