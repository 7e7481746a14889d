"""Following stored redirects."""

from collections.abc import Callable

from pagecrawl.model.records import MAX_REDIRECTS, Visit


def follow(visit: Visit, look_up: Callable[[str], Visit | None]) -> list[Visit]:
    """The visit, and that of each URL to which it redirects in turn.

    The last one still has a `location` if the redirects loop, are too many, or lead to a URL
    that `look_up` does not know.
    """
    chain = [visit]
    while (location := chain[-1].location) and len(chain) <= MAX_REDIRECTS:
        if any(location == seen.url for seen in chain) or not (following := look_up(location)):
            break
        chain.append(following)
    return chain
