"""Asking for the link targets that a crawl did not load, through the crawl's own coordinator."""

from collections.abc import Iterator
from typing import Any

from pagecrawl.api.run import STEP_SECONDS, Run
from pagecrawl.config import Config
from pagecrawl.coordinator.frontier import OTHER_HOST_LIMIT
from pagecrawl.coordinator.scope import Scope
from pagecrawl.derived.links import LinkIndex
from pagecrawl.records import Job, Visit
from pagecrawl.reports.links.chains import Chains
from pagecrawl.store.checks import Checks
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun

_INHERITED = (
    *("processes", "threads", "per_host", "delay", "timeout", "retries", "ignore_robots"),
    *("user_agent", "no_cookies", "ca_bundle", "insecure", "exclude"),
)


def inherited_options(run: StoredRun, external: bool) -> dict[str, Any]:
    """The options that a check takes from its crawl."""
    options = {name: run.settings[name] for name in _INHERITED}
    if external:
        # Liberties taken with one's own site do not extend to the sites that it links to.
        options["ignore_robots"] = False
        options["per_host"] = options["per_host"] and min(options["per_host"], OTHER_HOST_LIMIT)
    return {**options, "scope": "any" if external else "site"}


def unanswered(
    reader: CrawlReader, index: LinkIndex, config: Config, checks: Checks | None
) -> Iterator[Job]:
    """A job for each URL that a link ends at and that neither the crawl nor `checks` asked."""
    # The coordinator takes its first jobs on trust, so the scope applies here.
    scope = Scope(config, reader.run.seeds)
    chains = Chains(reader, checks)
    for target in index.targets():
        chain = chains.follow(target)
        is_open = chain.verdict == "unchecked" and chain.end.kind != "check"
        if is_open and scope.refusal(chain.end.url) in (None, "binary-extension"):
            yield Job(chain.end.url, depth=1, kind="check")


class CheckRun(Run):
    """A run that keeps each answer in the crawl file as it arrives."""

    def __init__(
        self, reader: CrawlReader, config: Config, jobs: list[Job], checks: Checks
    ) -> None:
        super().__init__(reader.run.seeds, config, jobs=jobs)
        self._checks = checks

    def step(self, wait: float = STEP_SECONDS) -> list[Visit]:
        visits = super().step(wait)
        # A redirect out of the scope is no answer: a later --external takes it from there.
        answers = (visit for visit in visits if visit.reason not in ("off-site", "excluded"))
        self._checks.save(answers)
        return visits
