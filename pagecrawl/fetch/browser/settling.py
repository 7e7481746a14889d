"""Seeing a page through: waiting until it is quiet, then scrolling and clicking for more."""

from collections.abc import Callable
from time import monotonic

from pagecrawl.fetch.browser.devtools import CommandFailed
from pagecrawl.fetch.browser.interceptor import MAX_RELOADS, Interceptor, Patience
from pagecrawl.fetch.browser.ratelimit import LONG_POLL_SECONDS
from pagecrawl.fetch.browser.tab import Tab
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError

MAX_SCROLLS = 50  # to the end of the page, each of which made it longer
MAX_IDLE_CLICKS = 2  # in a row, that brought nothing


class Settling:
    """`deadline` gives the monotonic time at which the page is taken as it stands."""

    def __init__(
        self,
        tab: Tab,
        interceptor: Interceptor,
        patience: Patience,
        config: Config,
        deadline: Callable[[], float],
    ) -> None:
        self.is_thin = False  # the page has next to no text
        self.tried_socket = False
        self.ran_out_of_time = False
        self._tab = tab
        self._interceptor = interceptor
        self._patience = patience
        self._timeout, self._wait_for, self._click = config.timeout, config.wait_for, config.click
        self._deadline = deadline
        self._waiting_for = ""

    def run(self) -> str | None:
        """Why the page has not settled; None if it has."""
        reloads = 0
        while True:
            try:
                self._check_selectors()
                return self._explore()
            except TimeoutError:
                self.ran_out_of_time = True
                return f"{self._waiting_for} after {self._timeout:g} s (--timeout)"
            except CommandFailed as error:
                reloads += 1
                was_reloaded = "navigated" in str(error) or "context" in str(error)
                if not was_reloaded or reloads > MAX_RELOADS + 1:
                    raise

    def _check_selectors(self) -> None:
        self._waiting_for = "a script was still running"
        for flag, selector in (("--wait-for", self._wait_for), ("--click", self._click)):
            if selector and not self._ask("isSelector", selector):
                raise UsageError(f"{flag}: {selector!r} is not a CSS selector")

    def _explore(self) -> str | None:
        if self._wait_for:
            self._waiting_for = f"{self._wait_for} (--wait-for) had not appeared"
            self._ask("appearanceOf", self._wait_for)
        self._waiting_for = "it was still loading or changing"
        version = self._quiet()
        gathered: object = 0
        scrolls = idle_clicks = 0
        while True:
            if self._ask("scroll"):
                version = self._quiet()
                if (scrolls := scrolls + 1) >= MAX_SCROLLS:
                    return f"it was still growing after {MAX_SCROLLS} scrolls to its end"
                continue
            if not self._click or not self._ask("click", self._click):
                return None
            scrolls = 0
            self._waiting_for = f"{self._click} (--click) was still there"
            before, version, gathered = (version, gathered), self._quiet(), self._ask("afterClick")
            idle_clicks = idle_clicks + 1 if before == (version, gathered) else 0
            if idle_clicks >= MAX_IDLE_CLICKS:
                return None

    def _quiet(self) -> object:
        """Wait until neither the page nor its requests show more to come. Returns its version."""
        while True:
            asked_at = monotonic()
            state = self._ask("quiet", LONG_POLL_SECONDS * 1000)
            assert isinstance(state, dict)
            self.is_thin = bool(state["isThin"])
            self.tried_socket = bool(state["triedSocket"])
            # A request can be overtaken by the page's word that all is quiet, but not by this.
            self._tab.cookies()
            patience = None if self.is_thin else self._patience
            try:
                self._interceptor.wait(state["awaited"], patience, deadline := self._deadline())
            except TimeoutError:
                if self._deadline() <= deadline:
                    raise
            if self._interceptor.active_at <= asked_at + state["busyMs"] / 1000:
                return state["version"]

    def _ask(self, function: str, *arguments: object) -> object:
        while True:
            deadline = self._deadline()
            try:
                return self._tab.ask(function, deadline - monotonic(), *arguments)
            except TimeoutError:
                if self._deadline() <= deadline:  # else it has moved, for a host's delay
                    raise
