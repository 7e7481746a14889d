"""`load_page`, the job that the Pool runs.

The coordinator only names it. To import the Loader, urllib3 and ssl there too would add 6% to the
`postgresql` workload.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pagecrawl.fetch.routes import Router
from pagecrawl.model.config import Config
from pagecrawl.model.records import Request, Result

if TYPE_CHECKING:
    from pagecrawl.fetch.loader import Loader

WORKER_MODULES = ("urllib3", "pagecrawl.fetch.loader", "encodings.idna")

_loader: "Loader"  # of this worker process


def load_page(requests: Sequence[Request], start_by: float) -> list[Result]:
    return _loader.load_page(requests, start_by)


def start_worker(config: Config, profile_folder: str | None = None) -> None:
    """The Pool's initializer."""
    global _loader
    _loader = new_loader(config, profile_folder, config.processes)


def new_loader(config: Config, profile_folder: str | None = None, workers: int = 1) -> "Loader":
    from pagecrawl.fetch.loader import Loader

    return Loader(config, profile_folder=profile_folder, workers=workers)


def check_settings(config: Config) -> None:
    """Raise UsageError now for a proxy, CA bundle or browser that would fail in every worker."""
    Router(config.proxy)
    if config.renders and not config.broker:
        from pagecrawl.fetch.browser.finding import find_browser

        find_browser(config.browser)
    if config.ca_bundle:
        from pagecrawl.fetch.tls import make_context

        make_context(config.ca_bundle)
