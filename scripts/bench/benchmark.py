"""Measure pagecrawl beside other crawlers, on sites served on loopback.

The exit status is 1 if a workload failed or missed a figure that it must reach.
"""

import argparse
import json
import os
import platform
import sys
from functools import partial
from pathlib import Path
from typing import Any

from bench.command import positive, run_in_scratch
from bench.contenders import PEERS
from bench.harness import DEFAULT_RUNS, SECONDS_A_CONTENDER, Bench
from bench.report import Figure, print_figures, print_note
from bench.workloads import WORKLOADS
from pagecrawl.model.errors import PagecrawlError

_LEGEND = """Cells give the median (least-most) of the runs. Seconds are of the whole process. CPU
and peak memory are of its whole tree, with shared memory counted once; "main" is its first
process alone, in pagecrawl the coordinator. Memory is sampled. "Server CPU" is a share of one
core, and "pages" is judged from the server's log."""
_NOTABLE_STEAL = 0.02
_QUICK = """A quick run has smaller sites than the bounds were set for, so only a failure or a wrong
set of pages decides its exit status."""


def main() -> int:
    options = _parse_arguments()
    if options.list:
        for name in WORKLOADS:
            print(f"{name:<16}{_title(name)}")
        return 0
    return run_in_scratch(partial(_benchmark, options))


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="default: all, in over an hour")
    add(
        "--runs",
        type=positive,
        metavar="N",
        help=f"of each contender (default: {DEFAULT_RUNS}, but no further run once a contender "
        f"has used {SECONDS_A_CONTENDER} s on a site)",
    )
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="default: all; may be empty")
    add("--quick", action="store_true", help="one run, and generated sites a twentieth the size")
    add("--wcxb", type=Path, metavar="FOLDER", help="the dev split of WCXB, for `text` and `facts`")
    add("--list", action="store_true", help="list the workloads")
    add("--json", type=Path, metavar="FILE", help="also write every run and figure to FILE")
    options = parser.parse_args()
    for name in options.workloads:
        if name not in WORKLOADS:
            parser.error(f"no workload is called {name!r}; choose from {', '.join(WORKLOADS)}")
    if options.json and (options.json.is_dir() or not os.access(options.json.parent, os.W_OK)):
        parser.error(f"--json: cannot write {options.json}")
    return options


def _benchmark(options: argparse.Namespace, scratch: Path) -> bool:
    bench = Bench(scratch, options.peers, options.runs, options.quick)
    bench.wcxb = options.wcxb
    results: dict[str, Any] = {}
    report = {"machine": _machine(), "quick": bench.quick, "versions": bench.versions}
    figures: list[Figure] = []
    print(report["machine"])
    print_note(f"{_LEGEND} {_QUICK if bench.quick else ''}")
    for name in options.workloads or WORKLOADS:
        results[name] = _run_workload(name, bench)
        figures += [each._replace(name=f"{name}: {each.name}") for each in bench.figures]
        if options.json:  # after each workload, so that an interrupted run keeps what it has
            options.json.write_text(json.dumps(report | {"workloads": results}, indent=1) + "\n")
    if len(results) > 1:
        print("\nSummary")
        print_figures([figure for figure in figures if figure.relation])
    binding = [figure for figure in figures if figure.any_size or not bench.quick]
    return all(figure.verdict != "MISSED" for figure in binding)


def _run_workload(name: str, bench: Bench) -> dict[str, Any]:
    print(f"\n{name}: {_title(name)}", flush=True)
    bench.figures, bench.races = [], []
    failure = None
    used_before, stolen_before = _cpu_ticks()
    try:
        WORKLOADS[name](bench)
    except PagecrawlError as error:
        failure = str(error)
        print(f"  Failed: {failure}")
        bench.record("failures", 1, "at most", 0, any_size=True)
    used, stolen = _cpu_ticks()
    wanted = used - used_before + stolen - stolen_before
    withheld = (stolen - stolen_before) / max(1, wanted)
    if withheld >= _NOTABLE_STEAL:
        print_note(f"Noise: the hypervisor withheld {withheld:.0%} of the CPU time asked for.")
    print()
    print_figures(bench.figures)
    return {
        "failure": failure,
        "cpu_withheld": withheld,
        "races": [race.as_json() for race in bench.races],
        "figures": [figure._asdict() | {"verdict": figure.verdict} for figure in bench.figures],
    }


def _cpu_ticks() -> tuple[int, int]:
    """How long this machine's cores have run, and how long they wanted to and could not."""
    user, nice, system, _, _, irq, softirq, steal = map(
        int, Path("/proc/stat").read_text().split()[1:9]
    )
    return user + nice + system + irq + softirq, steal


def _title(name: str) -> str:
    return (WORKLOADS[name].__doc__ or "").partition("\n")[0].removesuffix(".")


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    return (
        f"{os.cpu_count()} cores of {models[0] if models else platform.machine()}, "
        f"{memory:.0f} GB, {platform.system()}, Python {platform.python_version()}"
    )


if __name__ == "__main__":
    sys.exit(main())
