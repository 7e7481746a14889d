"""Kill crawls at random moments, take their site away, and check that nothing is lost.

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
from bench.mishaps import FickleSite, Mishaps
from bench.report import print_figures
from pagecrawl.demo import DemoSite, serve
from pagecrawl.model.errors import PagecrawlError

_MOST_REPEATS = 150


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/stress", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="default: 1")
    add("--kills", type=positive, metavar="N", help="of the group, and of workers (default: 50)")
    add("--events", type=positive, metavar="N", help="in the mix of mishaps (default: 200)")
    add("--short", action="store_true", help="800 pages, 4 kills and 20 events")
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
    bench = Bench(scratch, [], runs=None, quick=False)
    print(f"{site.pages:,} pages at {site.latency * 1000:.0f} ms, seed {options.seed}")
    for strike, count in plan.items():
        print(f"\nkill -9: {strike.__doc__}", flush=True)
        shown = len(bench.figures)
        rng = random.Random(f"{options.seed} {strike.__name__}")
        _kill_crawls(bench, site, rng, strike, count)
        print_figures(bench.figures[shown:])
    _mix_mishaps(bench, options.events or (20 if options.short else 200), options.seed)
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


def _mix_mishaps(bench: Bench, events: int, seed: int) -> None:
    print(f"\n{events} outages, refreshes, kills and slow readers, on one crawl file", flush=True)
    shown = len(bench.figures)
    with bench.folder() as folder:
        site = FickleSite(DemoSite(pages=150, latency=0.005), folder / "outage")
        with serve(site) as server:
            mishaps = Mishaps(site, server, folder, random.Random(f"{seed} mishaps"))
            mishaps.run(events)
    harm = mishaps.harm
    for name, count in sorted(harm.events.items()):
        bench.record(f"events: {name}", count)
    bench.record("pages lost", harm.pages_lost, "at most", 0)
    bench.record("short exports", harm.short_exports, "at most", 0)
    bench.record("times that no whole run was there", harm.times_without_whole_run, "at most", 0)
    bench.record("thin runs called complete", harm.thin_runs_called_complete, "at most", 0)
    print_figures(bench.figures[shown:])


if __name__ == "__main__":
    sys.exit(main())
