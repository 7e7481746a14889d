"""Crawl sequentially and on the Pool with the same settings, and print the speed-up."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pagecrawl.cli.options import JSON, QUIET, REQUESTS, SEEDS, crawl_options, seeds_from
from pagecrawl.cli.running import run_to_end
from pagecrawl.coordinator.frontier.hosts import OTHER_HOST_CONCURRENCY
from pagecrawl.model.config import Config
from pagecrawl.model.options import Option, Use
from pagecrawl.model.summary import Summary
from pagecrawl.model.terminal import printable, say
from pagecrawl.model.urls import canonical, host_of
from pagecrawl.model.values import listed, text
from pagecrawl.reports.charts import write_scaling_plot
from pagecrawl.run.seeds import resolve_seeds
from pagecrawl.store.reader import CrawlReader

BAR_WIDTH = 30


class Trial(NamedTuple):
    processes: int
    summary: Summary  # its seconds include starting and ending the workers
    urls: frozenset[str]


COMPARISON_OPTIONS = {
    **crawl_options(Use.SPEED, but=("broker", "sequential")),
    "processes": Option(
        listed("N,N...", "[1-9][0-9]*", "one of Pool sizes such as 10 or 1,2,5,10"),
        "Pool sizes to try",
        Config.processes,
    ),
    "plot": Option(text("FILE.svg"), "draw the scaling curve against the ideal line"),
    "json": JSON,
    "quiet": QUIET,
}
ARGUMENTS = {**SEEDS, **crawl_options(Use.SEEDS | Use.SCOPE | REQUESTS), **COMPARISON_OPTIONS}


def run(args: argparse.Namespace) -> int:
    return compare(seeds_from(args), args)


def compare(seeds: Sequence[str], args: argparse.Namespace) -> int:
    seeds, config = resolve_seeds(seeds, Config.among(args.given | {"processes": None}))
    trials = []
    for processes in (0, *sorted(set(map(int, args.processes or [Config.processes])))):
        # A new file each, so that no run profits from another.
        with tempfile.TemporaryDirectory(prefix="pagecrawl-") as folder:
            db = os.path.join(folder, "trial.crawl")
            started = time.monotonic()
            ending = run_to_end(
                seeds,
                replace(config, processes=processes, db=db),
                quiet=args.quiet,
                label=f"{_name(processes)} ",
            )
            if ending.exit_status:
                say(f"The comparison stopped in its run: {_name(processes)}.")
                return ending.exit_status
            trials.append(_trial(processes, ending.summary, time.monotonic() - started, db))
    notes = _notes(seeds, config, trials, ending.longest_delay)
    print(json.dumps(_as_json(trials, notes)) if args.json else _as_table(trials, notes))
    if args.plot:
        curve = [(trial.processes, _speedup(trials[0], trial)) for trial in trials[1:]]
        write_scaling_plot(args.plot, curve)
    return 0


def _trial(processes: int, summary: Summary, seconds: float, db: str) -> Trial:
    summary["seconds"] = round(seconds, 3)
    summary["pages_per_second"] = round(summary["pages"] / seconds, 2)
    with CrawlReader(db, "last") as reader:
        return Trial(processes, summary, frozenset(visit.url for visit in reader.visits("page")))


def _name(processes: int) -> str:
    return {0: "sequential", 1: "1 process"}.get(processes, f"{processes} processes")


def _speedup(sequential: Trial, pool: Trial) -> float:
    """By pages a second, which stays fair when a time limit ends both runs."""
    base = sequential.summary["pages_per_second"]
    return round(pool.summary["pages_per_second"] / base, 2) if base else 0.0


def _same_pages(trials: list[Trial]) -> bool:
    return len({trial.urls for trial in trials}) == 1


def _notes(seeds: Sequence[str], config: Config, trials: list[Trial], delay: float) -> list[str]:
    notes = []
    if not _same_pages(trials) and any(trial.summary["state"] == "limit" for trial in trials):
        notes.append("A limit ended the runs, and which pages come before it depends on timing.")
    slots = trials[-1].processes * (config.threads or 1)
    per_host = config.per_host or trials[-1].processes
    hosts = {host_of(url) for url in trials[-1].urls}
    if delay:
        source = "--delay" if delay == config.delay else "A Crawl-delay of"
        notes.append(f"{source} {delay:g} bounds the speed-up: a host gets one request at a time.")
    elif per_host * len(hosts) < slots:
        notes.append(f"--per-host {per_host} bounds the speed-up.")
    elif not config.per_host and hosts - {host_of(canonical(seed)) for seed in seeds}:
        notes.append(
            f"Hosts other than the seeds' get {OTHER_HOST_CONCURRENCY} requests at a time."
        )
    return notes


def _as_json(trials: list[Trial], notes: list[str]) -> dict[str, Any]:
    sequential, *pools = trials
    return {
        "sequential": sequential.summary,
        "pool": pools[-1].summary,
        "speedup": _speedup(sequential, pools[-1]),
        "same_pages": _same_pages(trials),
        "curve": [
            {"processes": pool.processes, "speedup": _speedup(sequential, pool), **pool.summary}
            for pool in pools
        ],
        "notes": notes,
    }


def _as_table(trials: list[Trial], notes: list[str]) -> str:
    speedups = [_speedup(trials[0], trial) for trial in trials]
    lines = [f"{'':14}{'pages':>8}{'seconds':>9}{'pages/s':>9}{'speed-up':>10}"]
    for (processes, summary, _), speedup in zip(trials, speedups, strict=True):
        bar = "#" * round(BAR_WIDTH * speedup / (max(speedups) or 1))
        lines.append(
            f"{_name(processes):14}{summary['pages']:8,}{summary['seconds']:9.2f}"
            f"{summary['pages_per_second']:9.1f}{speedup:9.1f}x  {bar}"
        )
    if _same_pages(trials):
        verdict = "Every run reached the same pages."
    else:
        page_sets = [trial.urls for trial in trials]
        odd = frozenset.union(*page_sets) - frozenset.intersection(*page_sets)
        verdict = f"The runs did not reach the same pages: {len(odd):,} differ, such as {min(odd)}"
    return "\n".join([*lines, "", printable(verdict), *notes])
