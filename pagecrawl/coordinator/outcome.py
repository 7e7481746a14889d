"""What a rule has decided, for the coordinator to apply."""

from collections.abc import Sequence
from typing import NamedTuple

from pagecrawl.parse.links import PageLinks
from pagecrawl.parse.robots import Robots
from pagecrawl.records import Failure, Request, Result, Target, Visit


class Arrival(NamedTuple):
    """A result that will not be retried at once."""

    target: Target
    request: Request
    result: Result


class Outcome(NamedTuple):
    visit: Visit | None = None  # None if the URL stays pending, or is no part of the run
    links: PageLinks | None = None  # one step further from the seed
    found: Sequence[Target] = ()  # no further: sitemaps, and where a redirect leads
    assets: Sequence[str] = ()
    delay: float = 0.0  # before those are loaded
    again: Sequence[Target] = ()  # for `toload`, with no check: they are known already
    reopened: Sequence[Target] = ()  # settled as redirects, and to be asked again
    rules: Robots | Failure | None = None  # of the origin that is the target's referrer
    is_held: bool = False  # the target takes no place in its host's quota, so it frees none
