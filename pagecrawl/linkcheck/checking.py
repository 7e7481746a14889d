"""Asking for the link targets that a crawl did not load, through the crawl's own coordinator."""

from collections.abc import Iterable
from typing import Any

from pagecrawl.content.assets import FILE_FINDERS, assets_of, syntax_of
from pagecrawl.coordinator.entry.scope import Scope, is_binary
from pagecrawl.coordinator.frontier.hosts import OTHER_HOST_CONCURRENCY
from pagecrawl.derived.links import LinkIndex
from pagecrawl.linkcheck.answers import NAMES, Checks
from pagecrawl.linkcheck.chains import OUTAGE, ROBOT_WALL, Chains, is_robot_wall
from pagecrawl.model.bodies import unpack
from pagecrawl.model.config import Config, options_for
from pagecrawl.model.options import Use
from pagecrawl.model.records import Target, Visit
from pagecrawl.model.urls import path_of, server_of
from pagecrawl.parse.actions import all_give_orders
from pagecrawl.run.run import STEP_SECONDS, Run
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun


def inherited_options(run: StoredRun, external: bool) -> dict[str, Any]:
    """The options that a check takes from its crawl."""
    options = {name: run.settings[name] for name in options_for(Use.CHECKS)}
    if external:
        # Liberties taken with one's own site do not extend to the sites that it links to.
        options["ignore_robots"] = False
        options["per_host"] = options["per_host"] and min(
            options["per_host"], OTHER_HOST_CONCURRENCY
        )
    return {**options, "scope": "any" if external else "site"}


def plan_checks(
    reader: CrawlReader, index: LinkIndex, config: Config, checks: Checks, again: bool = False
) -> list[Target]:
    """The URLs at which links end, and that nobody has asked. `again` disregards earlier checks.

    One that might change something on the site is saved as skipped instead.
    """
    # The coordinator takes its first targets on trust, so the scope applies here.
    scope = Scope(config, reader.run.seeds)
    index.add_references(checks.references())
    chains = Chains(reader, None if again else checks)
    ends = (
        chain.end for chain in map(chains.follow, index.targets()) if chain.verdict == "unchecked"
    )
    urls = dict.fromkeys(
        end.url
        for end in ends
        if end.kind != "check" or end.reason in ("action", OUTAGE)
        if end.reason != "email-protection" and scope.refusal(end.url) in (None, "binary-extension")
    )
    logs_in = config.has_credentials
    actions = set() if config.follow_actions else _known_actions(reader, index, urls, logs_in)
    checks.save(Visit(url, "skipped", reason="action") for url in urls if url in actions)
    # A style sheet or a manifest is read, since what it names can be broken too.
    linked = index.linked_for_loading() if urls else set()
    endings = (".css", ".js", ".mjs") if config.folder else ".css"  # a folder's cost no download
    read = {
        url
        for url in urls
        if (url in linked and not is_binary(url)) or path_of(url).endswith(endings)
    }
    asked = (url for url in urls if url not in actions)
    return [Target(url, depth=1, kind="document" if url in read else "check") for url in asked]


def _known_actions(
    reader: CrawlReader, index: LinkIndex, urls: Iterable[str], logs_in: bool
) -> set[str]:
    """The actions that the coordinator cannot tell by their URLs."""
    skipped = {visit.url for visit in reader.visits("skipped") if visit.reason == "action"}
    if not logs_in:
        return skipped
    servers = set(map(server_of, reader.run.seeds))
    own = [url for url in urls if server_of(url) in servers]
    index.gather_referrers(own)
    labelled = (
        url
        for url in own
        if all_give_orders({each.text for each in index.referrers(url, None)}, url)
    )
    return skipped.union(index.marked_as_actions(), labelled)


class CheckRun(Run):
    """A run that keeps each answer in the crawl file as it arrives."""

    def __init__(
        self, reader: CrawlReader, config: Config, targets: list[Target], checks: Checks
    ) -> None:
        super().__init__(reader.run.seeds, config, targets=targets)
        self._checks = checks

    def step(self, wait: float = STEP_SECONDS) -> list[Visit]:
        visits = super().step(wait)
        # A redirect out of the scope is no answer: a later --external takes it from there.
        answers = (visit for visit in visits if visit.reason not in ("off-site", "excluded"))
        self._checks.save(map(_as_saved, answers))
        return visits


def _as_saved(visit: Visit) -> Visit:
    """The headers and the body are not kept, so what they show goes in the reason and message."""
    response = visit.response
    if is_robot_wall(visit):
        return visit._replace(reason=ROBOT_WALL)
    if response and response.packed and syntax_of(visit.url, response.content_type) in FILE_FINDERS:
        named = assets_of(
            visit.url, unpack(response.packed), response.content_type, response.encoding
        )
        return visit._replace(message=NAMES + " ".join(named) if named else None)
    return visit
