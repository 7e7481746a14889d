"""Where each link ends, and what the links say of each page."""

from pagecrawl.derived.pagerank import pagerank
from pagecrawl.derived.readables import RunPages
from pagecrawl.derived.workspace import Workspace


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
    ends = db.execute("SELECT id, leads_to FROM derived_urls WHERE leads_to NOT NULL")
    place_of_end = {url: places[page] for url, page in ends}
    incoming: list[list[int]] = [[] for _ in pages]
    for page, url in db.execute("SELECT source, target FROM derived_votes ORDER BY source"):
        source = places[page]
        target = place_of_end.get(url, source)
        if target != source and source not in incoming[target][-1:]:
            incoming[target].append(source)
    workspace.execute_for_each(
        "UPDATE derived_pages SET rank = ?, linked_from = ? WHERE id = ?",
        zip(pagerank(incoming), map(len, incoming), pages, strict=True),
    )
