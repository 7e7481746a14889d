"""The link report: broken links, missing anchors, redirects, loops and invalid hrefs."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from pagecrawl.derived.links import LinkIndex, open_links
from pagecrawl.derived.schema import Stage
from pagecrawl.linkcheck.answers import Checks
from pagecrawl.linkcheck.problems import KINDS, LinkReport, Problem
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.values import listed
from pagecrawl.store.reader import CrawlReader

if TYPE_CHECKING:
    from pagecrawl.run.run import Run

__all__ = ["KINDS", "LinkCheck", "LinkReport", "Problem"]

MAX_ROUNDS = 5  # a style sheet may import another
STATUSES = listed("CODES", "[1-9][0-9][0-9]", "an HTTP status such as 403")


class LinkCheck:
    """What `links` and `audit` share. `options` are a crawl's, and override those of the run."""

    def __init__(
        self,
        check: bool = False,
        external: bool = False,
        recheck: bool = False,
        accept: object = (),
        **options: Any,
    ) -> None:
        self._is_asked = check or external or recheck
        self._external, self._recheck = external, recheck
        self._accept = frozenset(map(int, STATUSES.read(accept, "--accept")))
        self._options = {name: value for name, value in options.items() if value is not None}
        if self._options.pop("sequential", False):
            self._options["processes"] = 0
        self._exclude = Config.from_options(**self._options).exclude
        self.processes: int | None = self._options.get("processes")
        self.progress = False

    @contextmanager
    def report(self, reader: CrawlReader, stage: Stage = "links") -> Iterator[LinkReport]:
        folder = reader.run.settings["folder"]
        is_gone = folder and not os.path.isdir(folder)
        if is_gone and self._is_asked:
            raise UsageError(f"the crawl is of the folder {folder}, which is gone")
        checks = Checks(reader)
        with open_links(reader, self.processes, self.progress, stage) as index, closing(checks):
            # Looking in a folder makes no request, so nobody has to ask for it.
            if self._is_asked or (folder and not is_gone):
                self._check(reader, index, checks)
            report = LinkReport(reader, index, checks, self._exclude, self._accept)
            if is_gone and report.checkable:
                report.doubt = f"the folder {folder} is gone, so its files went unchecked"
            yield report

    def run_to_end(self, run: "Run") -> bool:
        """False if it was stopped before."""
        while not run.over:
            run.step()
        return True

    def _check(self, reader: CrawlReader, index: LinkIndex, checks: Checks) -> None:
        # With the coordinator, 28 ms, a tenth of the start-up of a report that checks nothing.
        from pagecrawl.linkcheck.checking import CheckRun, inherited_options, plan_checks

        inherited = inherited_options(reader.run, self._external)
        options = inherited | self._options
        options |= {"exclude": [*inherited["exclude"], *self._exclude], "db": None}
        if not self._is_asked:
            options |= {"scope": "prefix", "processes": 0, "broker": None}
        config, again = Config.from_options(**options), self._recheck or not self._is_asked
        asked: set[str] = set()
        for _ in range(MAX_ROUNDS):
            planned = plan_checks(reader, index, config, checks, again)
            if not (targets := [target for target in planned if target.url not in asked]):
                return
            asked.update(target.url for target in targets)
            with CheckRun(reader, config, targets, checks) as run:
                if not self.run_to_end(run):
                    return
