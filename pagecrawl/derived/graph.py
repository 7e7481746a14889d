"""Where each link ends, and what the links say of each page."""

from collections.abc import Sequence
from operator import mul, sub

from pagecrawl.derived.readables import RunPages
from pagecrawl.derived.workspace import Workspace

DAMPING = 0.85
TOLERANCE = 1e-11  # of a rank's mean change in one round


def update_destinations(workspace: Workspace, run_pages: RunPages, url_ids: dict[str, int]) -> None:
    changes = []
    for number, url, before in workspace.db.execute("SELECT id, url, leads_to FROM derived_urls"):
        destination = run_pages.destination(url)
        if (leads_to := destination and url_ids[destination]) != before:
            changes.append((leads_to, number))
    workspace.execute_for_each("UPDATE derived_urls SET leads_to = ? WHERE id = ?", changes)


def update_ranks(workspace: Workspace) -> None:
    db = workspace.db
    pages = [page for (page,) in db.execute("SELECT id FROM derived_pages")]
    places = {page: place for place, page in enumerate(pages)}
    incoming: list[list[int]] = [[] for _ in pages]
    for source, target in db.execute("SELECT source, target FROM derived_votes ORDER BY source"):
        if places[source] not in (sources := incoming[places[target]])[-1:]:
            sources.append(places[source])
    workspace.execute_for_each(
        "UPDATE derived_pages SET rank = ?, linked_from = ? WHERE id = ?",
        zip(pagerank(incoming), map(len, incoming), pages, strict=True),
    )


def pagerank(incoming: Sequence[Sequence[int]]) -> list[float]:
    """The ranks, which add up to 1, where `incoming[n]` lists the pages that link to page n."""
    pages = len(incoming)
    if not pages:
        return []
    links_out = [0] * pages
    for sources in incoming:
        for source in sources:
            links_out[source] += 1
    shares = [DAMPING / count if count else 0.0 for count in links_out]
    ranks = [1 / pages] * pages
    while True:
        given_by = list(map(mul, ranks, shares)).__getitem__
        received = [sum(map(given_by, sources)) for sources in incoming]
        # What no link carried, the rank of dangling pages included, goes to all pages alike.
        rest = (1 - sum(received)) / pages
        before, ranks = ranks, [each + rest for each in received]
        if sum(map(abs, map(sub, ranks, before))) < TOLERANCE * pages:
            return ranks
