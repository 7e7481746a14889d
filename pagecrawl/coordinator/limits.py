"""--max-pages and --max-time."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pagecrawl.coordinator.outcomes.ledger import Ledger
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS
from pagecrawl.model.records import Target
from pagecrawl.pools.inflight import InFlight

if TYPE_CHECKING:
    from pagecrawl.coordinator.holds.rendering import RenderPolicy


class Limits:
    """With --assets a crawl goes on after its last page, so a `Quota` then counts the pages."""

    def __init__(self, config: Config, ledger: Ledger, rendering: "RenderPolicy | None") -> None:
        self._config = config
        self._ledger = ledger
        self._rendering = rendering

    def pages_wanted(self, in_flight: InFlight[Any, Any]) -> int:
        """--max-pages is exact, because every URL that is out counts as a page until it is back."""
        wanted = sys.maxsize
        if self._config.max_pages and not self._config.assets:
            wanted = self._config.max_pages - self._ledger.tally.states["page"] - in_flight.count()
        return self._rendering.room(wanted) if self._rendering else wanted

    def is_one_too_many(self, answered: Target) -> bool:
        """An answer that a hold has kept may find its place taken. Its URL stays pending."""
        return self._has_all_pages() and KINDS[answered.kind].is_page

    def are_reached(self, is_busy: Callable[[], bool]) -> bool:
        if self._has_all_pages() and not (self._config.assets and is_busy()):
            return True
        max_time = self._config.max_time
        return bool(max_time and self._ledger.seconds_this_time() >= max_time)

    def _has_all_pages(self) -> bool:
        max_pages = self._config.max_pages
        return bool(max_pages and self._ledger.tally.states["page"] >= max_pages)
