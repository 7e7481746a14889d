"""What a coordinator concludes from the nodes' reports."""

import logging

from pagecrawl.cluster.roster import BROWSER_MARK, Report
from pagecrawl.model.version import VERSION

CLOCK_MARGIN = 0.25
TABS_A_NODE = 4

log = logging.getLogger(__name__)


class Census:
    def __init__(self, broker_name: str, needs_browser: bool = False) -> None:
        self.processes = 0
        self.tabs = 0
        self._needs_browser = needs_browser
        self._broker_name = broker_name
        self._reports: list[Report] = []
        self._held: set[str] = set()
        self._other_versions: set[str] = set()

    def update(self, by_node: dict[str, Report]) -> None:
        reports = by_node.values()
        self.tabs = sum(
            min(report.processes, TABS_A_NODE)
            for node, report in by_node.items()
            if report.version == VERSION and node.endswith(BROWSER_MARK)
        )
        ours = [report for report in reports if report.version == VERSION]
        processes = sum(report.processes for report in ours)
        others = {report.version for report in reports} - {VERSION}
        if processes and self.processes and processes != self.processes:
            log.info("the cluster's processes went from %d to %d", self.processes, processes)
        for version in sorted(others - self._other_versions) if processes else ():
            log.warning("workers that run pagecrawl %s, not %s, are left out", version, VERSION)
        self._reports, self.processes, self._other_versions = ours, processes, others
        self._held = {job for report in ours for job in report.jobs}

    def hold(self, job: str) -> bool:
        return job in self._held

    def idle(self) -> bool:
        return not self._held

    def passed_over(self, job: str, start_by: float, now: float) -> bool:
        """Whether no node is running the job, and it is too late for any to begin."""
        known_until = min((report.time for report in self._reports), default=now)
        return known_until > start_by + CLOCK_MARGIN and job not in self._held

    def shortage(self) -> str | None:
        """Why no job can run, if none can."""
        if self.processes and self._needs_browser and not self.tabs:
            return (
                f"no worker at {self._broker_name} has a browser: install Chromium on one,"
                " or start one with --browser PATH"
            )
        if self.processes:
            return None
        if self._other_versions:
            return (
                f"version mismatch: this is pagecrawl {VERSION}, but the workers at"
                f" {self._broker_name} run {', '.join(sorted(self._other_versions))}"
            )
        return f"no worker at {self._broker_name}: start one with `pagecrawl worker --broker URL`"
