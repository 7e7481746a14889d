"""The pool of a crawl that renders: the usual Pool, and a second one whose workers own browsers."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.pool import AsyncResult
from tempfile import mkdtemp
from typing import Any

from pagecrawl.model.config import Config
from pagecrawl.pools.processes import ProcessPool, cores

TABS_A_BROWSER = 4
CLEAN_UP_SECONDS = 5.0


class RenderingPool:
    """The second Pool starts with the first page that needs it.

    Its workers run `initializer(config, folder)`, and keep their browsers' profiles in that folder.
    """

    def __init__(
        self, plain: ProcessPool, config: Config, initializer: Callable[[Config, str], None]
    ) -> None:
        self._plain = plain
        self._config = config
        self._initializer = initializer
        self._browsers: ProcessPool | None = None
        self._folder: str | None = None
        # A tab waits about as long as it works.
        self.tabs = config.tabs or min(config.processes, max(TABS_A_BROWSER, 2 * cores()))
        self._add_up()

    def widen(self) -> None:
        self._plain.widen()
        self._add_up()

    def apply_async(self, func: Callable[..., Any], args: tuple[Any, ...]) -> AsyncResult[Any]:
        requests, _ = args
        pool = self._plain if requests[0].render is None else self._browser_pool()
        return pool.apply_async(func, args)

    def wait(self, timeout: float) -> None:
        self._plain.wait(timeout)

    def broken(self) -> bool:
        return self._plain.broken() or bool(self._browsers and self._browsers.broken())

    def rebuild(self) -> None:
        self._close_browsers()
        self._plain.rebuild()

    def close(self) -> None:
        self._plain.close()
        self._close_browsers()

    def _add_up(self) -> None:
        self.may_widen, self.spare_slots = self._plain.may_widen, self._plain.spare_slots
        self.slots = self._plain.slots + self.tabs
        self.capacity = self._plain.capacity + self.tabs

    def _browser_pool(self) -> ProcessPool:
        if self._browsers is None:
            self._folder = self._folder or mkdtemp(prefix="pagecrawl-")
            workers = -(-self.tabs // TABS_A_BROWSER)
            self._browsers = ProcessPool(
                workers,
                self._initializer,
                (self._config, self._folder),
                threads=-(-self.tabs // workers),
                # By now the crawl file is open, so forking is not safe.
                start_method="spawn",
                waits_with=self._plain,
            )
        return self._browsers

    def _close_browsers(self) -> None:
        """A browser follows its worker, and its profile is removed last."""
        if self._browsers:
            self._browsers.close()
        if self._folder:
            end = time.monotonic() + CLEAN_UP_SECONDS
            with suppress(OSError):
                while os.listdir(self._folder) and time.monotonic() < end:
                    time.sleep(0.01)
            shutil.rmtree(self._folder, ignore_errors=True)
        self._browsers = self._folder = None
