"""PageRank, by power iteration."""

from collections.abc import Sequence
from operator import mul, sub

DAMPING = 0.85
TOLERANCE = 1e-11  # of a rank's mean change in one round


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
