"""Which nodes are alive and which jobs they hold, as each reports in one Redis hash.

Celery's remote control could tell too, but it would let anyone on the broker stop a node.
"""

import json
from contextlib import suppress
from typing import Any, NamedTuple

KEY = "pagecrawl:nodes"
BROWSER_MARK = "+browser"  # ends the name of a node that has one
REPORT_SECONDS = 0.5
SILENT_SECONDS = 3  # after this long without a report, a node counts as gone


class Report(NamedTuple):
    """Every version must be able to read this, to say that the versions differ."""

    version: str
    processes: int  # that take new jobs
    jobs: list[str]
    time: float  # on the broker's clock, just before `jobs` was listed


def write_report(client: Any, node: str, report: Report) -> None:
    with client.pipeline(transaction=False) as commands:
        commands.hset(KEY, node, json.dumps(report)).expire(KEY, SILENT_SECONDS).execute()


def withdraw_report(client: Any, node: str) -> None:
    client.hdel(KEY, node)


def read_reports(client: Any, now: float) -> dict[str, Report]:
    """Those of the living nodes, by name. The others are removed."""
    living = {}
    entries = client.hgetall(KEY)
    for node, entry in entries.items():
        with suppress(TypeError, ValueError):
            report = Report(*json.loads(entry))
            if now - report.time < SILENT_SECONDS:
                living[node] = report
    if gone := entries.keys() - living.keys():
        client.hdel(KEY, *gone)
    return {node.decode(errors="replace"): report for node, report in living.items()}
