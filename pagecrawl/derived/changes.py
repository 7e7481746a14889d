"""What was added, changed, edited and gone between two runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pagecrawl.content.page import Page
from pagecrawl.derived.edits import Difference, SiteChange, classify, difference
from pagecrawl.derived.presence import Presence
from pagecrawl.derived.readables import LinkRules, readables_of
from pagecrawl.derived.update import parsed_documents
from pagecrawl.derived.versions import noise_by_host, noise_test, version_of, version_without
from pagecrawl.derived.workspace import Workspace
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Visit
from pagecrawl.model.urls import host_of, origin_of
from pagecrawl.store import listings
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun


class Changes(NamedTuple):
    added: list[str]
    changed: list[str]  # in any byte
    gone: list[str]
    edited: list[str]  # the part of `changed` whose own title, text or links differ


class Comparison(NamedTuple):
    baseline: StoredRun | None  # the earlier run, if there is one
    changes: Changes
    site_changes: dict[str, SiteChange]  # by origin


def baseline_of(reader: CrawlReader, since: int | None) -> StoredRun | None:
    """The run that the user named, or else the usual one to compare with."""
    if since is None:
        return reader.history.baseline(reader.run)
    named = reader.at(since).run
    if since > reader.run.id:
        raise UsageError(f"--since {since} is later than run {reader.run.id}")
    return named


def compare(
    reader: CrawlReader,
    drop: Sequence[str] = (),
    processes: int | None = None,
    progress: bool = False,
    since: int | None = None,
) -> Comparison:
    """The reader's run against its baseline. What matches a CSS selector of `drop` is no edit."""
    old, new = baseline_of(reader, since), reader.run
    if old is None:
        return Comparison(None, Changes([], [], [], []), {})
    workspace = Workspace(reader, processes, progress)
    changed, common = _changed_and_common(reader, old)
    by_origin: defaultdict[str, dict[str, Difference]] = defaultdict(dict)
    for url, found in _differences(workspace, old, set(changed), drop):
        by_origin[origin_of(url)][url] = found
    verdicts = {origin: classify(each, common[origin]) for origin, each in by_origin.items()}
    changes = Changes(
        added=Presence(workspace, new, old).lacking(),
        changed=changed,
        gone=Presence(workspace, old, new).lacking(),
        edited=sorted(url for edited, _ in verdicts.values() for url in edited),
    )
    return Comparison(old, changes, {key: site for key, (_, site) in verdicts.items() if site})


def _changed_and_common(reader: CrawlReader, old: StoredRun) -> tuple[list[str], Counter[str]]:
    """The URLs whose bodies differ, and how many both runs have at each origin."""
    before = {each.url: each.digest for each in listings.documents(reader, old.id)}
    changed, common = [], Counter[str]()
    for each in listings.documents(reader, reader.run.id):
        if each.url in before:
            common[origin_of(each.url)] += 1
            if each.digest != before[each.url]:
                changed.append(each.url)
    return changed, common


def _differences(
    workspace: Workspace, old: StoredRun, changed: set[str], drop: Sequence[str]
) -> Iterator[tuple[str, Difference]]:
    reader = workspace.reader
    before, after = (
        {each.url: each for each in readables_of(reader, run) if each.url in changed}
        for run in (old, reader.run)
    )
    urls = [url for url in after if url in before]
    noise = noise_by_host(reader)
    if drop:
        read = partial(_difference_without, drop, LinkRules.of(reader.run))
        jobs = ((_both(reader, old, url), noise[host_of(url)]) for url in urls)
        yield from zip(urls, workspace.map("Comparing", read, jobs, len(urls)), strict=True)
        return
    wanted = [side[url] for url in urls for side in (before, after)]
    with parsed_documents(workspace, wanted) as ids:
        for url in urls:
            was, now = (version_of(workspace.db, ids[side[url][:2]]) for side in (before, after))
            is_noise = noise_test(noise[host_of(url)], partial(_both, reader, old, url))
            yield url, difference(was, now, is_noise)


def _difference_without(
    drop: Sequence[str], rules: LinkRules, job: tuple[list[Visit], set[int]]
) -> Difference:
    pair, noise = job
    was, now = (version_without(Page(visit), drop, rules) for visit in pair)
    return difference(was, now, noise_test(noise, lambda: pair))


def _both(reader: CrawlReader, old: StoredRun, url: str) -> list[Visit]:
    visits = (reader.visit(url, run.id) for run in (old, reader.run))
    return [reader.with_body(visit) for visit in visits if visit]
