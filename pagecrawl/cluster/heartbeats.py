"""Which nodes are alive and which jobs they hold, as each reports in one Redis hash.

Celery's remote control could tell too, but it would let anyone on the broker stop a node.
"""

import json
import logging
from contextlib import suppress
from typing import Any, NamedTuple

from pagecrawl.model.version import VERSION

KEY = "pagecrawl:nodes"
BROWSER_MARK = "+browser"  # ends the name of a node that has one
INTERVAL_SECONDS = 0.5
SILENT_SECONDS = 3  # after this long without a heartbeat, a node counts as gone
TABS_A_NODE = 4

log = logging.getLogger(__name__)


class Heartbeat(NamedTuple):
    """Every version must be able to read this, to say that the versions differ."""

    version: str
    slots: int  # its requests at once; none while it is stopping
    jobs: list[str]  # that it has taken, until their replies are in Redis
    time: float  # on the broker's clock, just before `jobs` was listed


def send(client: Any, node: str, beat: Heartbeat) -> None:
    with client.pipeline(transaction=False) as commands:
        commands.hset(KEY, node, json.dumps(beat)).expire(KEY, SILENT_SECONDS).execute()


def read(client: Any, now: float) -> dict[str, Heartbeat]:
    """Those of the living nodes, by name. The others are removed."""
    living = {}
    entries = client.hgetall(KEY)
    for node, entry in entries.items():
        with suppress(TypeError, ValueError):
            beat = Heartbeat(*json.loads(entry))
            if now - beat.time < SILENT_SECONDS:
                living[node] = beat
    if gone := entries.keys() - living.keys():
        client.hdel(KEY, *gone)
    return {node.decode(errors="replace"): beat for node, beat in living.items()}


class Roster:
    """What a coordinator concludes from the heartbeats."""

    def __init__(self, broker_name: str, needs_browser: bool) -> None:
        self.nodes: dict[str, Heartbeat] = {}  # those that run our version
        self.tabs: dict[str, int] = {}  # of those that have a browser
        self.slots = 0
        self.held: set[str] = set()
        self._broker_name = broker_name
        self._needs_browser = needs_browser
        self._other_versions: set[str] = set()

    def update(self, beats: dict[str, Heartbeat]) -> None:
        ours = {node: beat for node, beat in beats.items() if beat.version == VERSION}
        slots = sum(beat.slots for beat in ours.values())
        others = {beat.version for beat in beats.values()} - {VERSION}
        if slots and self.slots and slots != self.slots:
            log.info("the cluster's requests at once went from %d to %d", self.slots, slots)
        for version in sorted(others - self._other_versions) if slots else ():
            log.warning("workers that run pagecrawl %s, not %s, are left out", version, VERSION)
        self.nodes, self.slots, self._other_versions = ours, slots, others
        self.held = {job for beat in ours.values() for job in beat.jobs}
        self.tabs = {
            node: min(beat.slots, TABS_A_NODE)
            for node, beat in ours.items()
            if beat.slots and node.endswith(BROWSER_MARK)
        }

    def shortage(self) -> str | None:
        """Why no job can run, if none can."""
        if self.slots and self._needs_browser and not self.tabs:
            return (
                f"no worker at {self._broker_name} has a browser: install Chromium on one,"
                " or start one with --browser PATH"
            )
        if self.slots:
            return None
        if self._other_versions:
            return (
                f"version mismatch: this is pagecrawl {VERSION}, but the workers at"
                f" {self._broker_name} run {', '.join(sorted(self._other_versions))}"
            )
        return f"no worker at {self._broker_name}: start one with `pagecrawl worker --broker URL`"
