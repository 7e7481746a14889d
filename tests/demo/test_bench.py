"""The benchmark's instruments must be able to give a bad verdict."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from bench import processes
from bench.report import Figure
from bench.sites import Coverage, FolderSite
from bench.workloads.slow import StallClock

from pagecrawl.demo import Hit

# The program leaves behind a child that works on, as a coordinator leaves its forkserver.
PROGRAM = """
import os, time
if os.fork() == 0:
    while time.process_time() < 0.2: pass
"""
MEASURE = """
import json, pathlib, sys
from bench.processes import Group
with Group([sys.executable, "-c", sys.argv[1]], pathlib.Path()) as group:
    group.wait_until_empty(60)
    print(json.dumps(group.wait()._asdict()))
"""


def hit(path, time=0.0, delay=0.0, status=200):
    return Hit(0, path, time, status, delay)


def test_coverage_counts_each_kind_of_fault():
    log = [hit("/"), hit("/"), hit("/"), hit("/x.html"), hit("/a.html", status=404), hit("/i.png")]
    assert Coverage.of(log, {(0, "/"), (0, "/a.html")}) == (1, 1, 2)


def test_the_stall_clock_runs_only_while_slow_answers_have_the_crawler_to_themselves():
    hits = [hit("/slow", 10, 5), hit("/a", 10, 1), hit("/behind", 15, 1), hit("/late", 20, 1)]
    clock = StallClock(hits, latency=1, few=1)
    assert [clock.at(moment) for moment in (10, 11, 15, 20)] == [0, 0, 4, 4]


@pytest.mark.parametrize(
    ("measured", "relation", "verdict"),
    [
        (9.0, "at least", "met"),
        (8.999, "at least", "MISSED"),
        (9.0, "under", "MISSED"),
        (None, "at most", "not measured"),
    ],
)
def test_verdicts(measured, relation, verdict):
    assert Figure("ratio", measured, relation, 9.0).verdict == verdict


def test_a_folder_is_served_with_its_content_types(tmp_path):
    for name in ("index.html", "a b.css", "notes.html.gz"):
        (tmp_path / name).write_text(name)
    site = FolderSite.read(tmp_path)
    paths = ["/", "/a%20b.css?v=1", "/notes.html.gz", "/notes.html"]
    assert [site.answer([], 0, path)[:2] for path in paths] == [
        (200, "text/html"),
        (200, "text/css"),
        (200, "application/octet-stream"),
        (404, "text/plain"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="processes are measured through /proc")
def test_the_cpu_time_of_orphans_is_counted():
    environment = os.environ | {"PYTHONPATH": str(Path(processes.__file__).parents[1])}
    command = [sys.executable, "-c", MEASURE, PROGRAM]
    usage = json.loads(subprocess.check_output(command, env=environment))
    assert usage["cpu"] - usage["main_cpu"] >= 0.19
