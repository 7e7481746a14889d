"""What a coordinator concludes from the nodes' reports."""

import logging

from pagecrawl.cluster.roster import Report
from pagecrawl.config import VERSION

CLOCK_MARGIN = 0.25

log = logging.getLogger(__name__)


class Census:
    def __init__(self, broker_name: str) -> None:
        self.processes = 0
        self._broker_name = broker_name
        self._reports: list[Report] = []
        self._held: set[str] = set()
        self._other_versions: set[str] = set()

    def update(self, reports: list[Report]) -> None:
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
        if self.processes:
            return None
        if self._other_versions:
            return (
                f"version mismatch: this is pagecrawl {VERSION}, but the workers at"
                f" {self._broker_name} run {', '.join(sorted(self._other_versions))}"
            )
        return f"no worker at {self._broker_name}: start one with `pagecrawl worker --broker URL`"
