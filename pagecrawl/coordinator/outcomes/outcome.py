"""What a rule has decided, for the coordinator to apply."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pagecrawl.model.records import Failure, Request, Result, Target, Visit
from pagecrawl.parse.links import PageLinks
from pagecrawl.parse.robots import Robots

if TYPE_CHECKING:
    from pagecrawl.coordinator.frontier.toload import Job


class Arrival(NamedTuple):
    target: Target
    request: Request
    result: Result
    job: "Job | None" = None  # None if a failure stands for a request that was never made


class Outcome(NamedTuple):
    visit: Visit | None = None  # None if the URL stays pending, or is no part of the run
    links: PageLinks | None = None  # one step further from the seed
    found: Sequence[Target] = ()  # no further: sitemaps, and where a redirect leads
    # An earlier run's pages, each with a reason if it is to be skipped. Known ones are let be.
    unlinked: Sequence[tuple[Target, str | None]] = ()
    dates: dict[str, str] | None = None  # that a sitemap or a feed gives its pages
    assets: Sequence[str] = ()
    delay: float = 0.0  # before those are loaded
    again: Sequence[Target] = ()  # for `toload`, with no check: they are known already
    retracted: Sequence[Visit] = ()  # were recorded, and are pending once more
    rules: Robots | Failure | None = None  # of the origin that is the target's referrer
