"""A site's sections, which are folders of its URLs, and the links between them."""

from collections import Counter, defaultdict
from typing import NamedTuple

from pagecrawl.derived.update import current_tables
from pagecrawl.store.reader import CrawlReader

MOST_SECTIONS = 10
SHARE_TO_SPLIT = 2 / 3
MOST_LEVELS = 8
OTHERS = ""  # stands for the sections that are too small to be named

_PAGES = "SELECT id, url FROM derived_pages JOIN derived_urls USING (id) WHERE NOT stands_in"


class Sections(NamedTuple):
    pages: dict[str, int]  # by the folder's URL, the largest first
    links: Counter[tuple[str, str]]  # from one section to another; a pair of pages counts once


def site_sections(reader: CrawlReader, progress: bool = False) -> Sections:
    with current_tables(reader, progress=progress) as db:
        ids = {url: page for page, url in db.execute(_PAGES)}
        groups = group_by_folder(list(ids))
        folders = {ids[url]: folder for folder, urls in groups.items() for url in urls}
        links = Counter(
            (folders[source], folders[target])
            for source, target in db.execute("SELECT DISTINCT source, target FROM derived_votes")
            if source in folders and target in folders and folders[source] != folders[target]
        )
    return Sections({folder: len(urls) for folder, urls in groups.items()}, links)


def group_by_folder(urls: list[str]) -> dict[str, list[str]]:
    """Origins to begin with. A group that holds most pages is split into its subfolders."""
    groups: dict[str, list[str]] = defaultdict(list)
    for url in urls:
        groups["/".join(url.split("/", 3)[:3]) + "/"].append(url)
    for _ in range(MOST_LEVELS):
        for folder in [each for each in groups if len(groups[each]) > SHARE_TO_SPLIT * len(urls)]:
            groups.update(_split(folder, groups.pop(folder)))
    order = sorted(groups, key=lambda folder: (-len(groups[folder]), folder))
    named = order if len(order) <= MOST_SECTIONS else order[: MOST_SECTIONS - 1]
    others = [url for folder in order[len(named) :] for url in groups[folder]]
    return {folder: groups[folder] for folder in named} | ({OTHERS: others} if others else {})


def _split(folder: str, urls: list[str]) -> dict[str, list[str]]:
    """/blog goes with /blog/first. A page that is alone in its subfolder stays in `folder`."""
    by_name = defaultdict(list)
    for url in urls:
        path = url[len(folder) :].partition("?")[0].partition("#")[0]
        by_name[path.partition("/")[0]].append((url, "/" in path))
    groups: dict[str, list[str]] = defaultdict(list)
    for name, pages in by_name.items():
        is_section = len(pages) > 1 and any(is_inside for _, is_inside in pages)
        groups[f"{folder}{name}/" if is_section else folder] += [url for url, _ in pages]
    return groups
