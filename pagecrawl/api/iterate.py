"""The crawler as an iterator with hooks, and as one call."""

import atexit
import os
import re
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any

from pagecrawl.api.documents import classic_options
from pagecrawl.cache import is_shareable
from pagecrawl.content.page import Page
from pagecrawl.coordinator.hooks import Hooks, Priority
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Visit, problem_of
from pagecrawl.model.summary import Summary
from pagecrawl.model.urls import origin_of
from pagecrawl.run.run import Run, is_seed_problem
from pagecrawl.run.seeds import Seed, resolve_seeds
from pagecrawl.run.updating import crawl_to_repeat

ScrapeCallback = Callable[[str, str], Iterable[str] | None]

_unfinished: weakref.WeakSet[Generator[Page, None, None]] = weakref.WeakSet()


def crawl(
    seed: Seed | Iterable[Seed],
    *,
    should_visit: Callable[[str, str], object] | None = None,
    visit: Callable[[Page], object] | None = None,
    on_error: Callable[[str, str], object] | None = None,
    on_redirect: Callable[[str, str], object] | None = None,
    scrape_callback: ScrapeCallback | None = None,
    priority: Priority | None = None,
    **options: Any,
) -> Generator[Page, None, None]:
    """The pages of a crawl as they load. Nothing starts until the first one is asked for.

    The hooks run in the caller's thread: `should_visit(referrer, url)` filters links,
    `visit(page)` sees each page, `on_error(url, message)` and `on_redirect(url, target)` hear of
    the rest, `scrape_callback(url, html)` may return more links to follow, and the link for which
    `priority(link)` is highest goes first.
    """
    seeds, config = resolve_seeds(seed, Config.from_options(**options))
    if priority and (config.about or config.order != "random"):
        raise UsageError("priority excludes about and order")
    more_links = _more_links(scrape_callback) if scrape_callback else None
    hooks = Hooks(should_visit, more_links, priority=priority)

    def pages() -> Generator[Page, None, None]:
        with Run(seeds, config, hooks) as run:
            for settled in run.visits():
                if settled.state == "page":
                    try:
                        page = Page(settled)
                        if visit:
                            visit(page)
                        yield page
                    except BaseException:  # also when the caller's loop raises, or breaks off
                        run.take_back(settled)
                        raise
                elif on_redirect and settled.state == "redirect":
                    on_redirect(settled.url, str(settled.location))
                elif on_error and (settled.state == "failed" or is_seed_problem(settled)):
                    on_error(settled.url, problem_of(settled))
        run.conclude()

    _unfinished.add(generator := pages())
    return generator


def update(db: str | os.PathLike[str], **options: Any) -> Summary:
    """Crawl again with the seeds and options that a crawl file holds, but for those given here."""
    with Run(*crawl_to_repeat(os.fspath(db), options)) as run:
        deque(run.visits(), maxlen=0)
    run.conclude()
    return run.summary()


def link_crawler(
    seed_url: str,
    link_regex: str | re.Pattern[str] | None = None,
    delay: float = 0,
    max_depth: int | None = None,
    max_urls: int | None = None,
    scrape_callback: ScrapeCallback | None = None,
    cache: Any = None,
    **options: Any,
) -> list[str]:
    """Crawl to the end, and return the URLs of the pages that loaded.

    `link_regex` is searched for in each link's URL and in its path. A negative limit is none.
    """
    try:
        pattern = re.compile(link_regex or "")
    except re.error as error:
        raise UsageError(f"link_regex is not a regular expression: {error}") from None

    def should_visit(referrer: str, url: str) -> object:
        return pattern.search(url) or pattern.search(url.removeprefix(origin_of(url)))

    if cache is not None and not is_shareable(cache):
        options.setdefault("processes", 0)
    pages = crawl(
        seed_url,
        should_visit=should_visit if link_regex else None,
        scrape_callback=scrape_callback,
        delay=delay,
        max_depth=None if max_depth is None or max_depth < 0 else max_depth,
        max_pages=None if max_urls is None or max_urls < 0 else max_urls,
        cache=cache,
        **classic_options(options),
    )
    return [page.url for page in pages]


@atexit.register
def _close_unfinished() -> None:
    """While the interpreter is still whole: later, nothing could be committed."""
    for pages in list(_unfinished):
        with suppress(ValueError):  # a daemon thread is in the middle of it
            pages.close()


def _more_links(callback: ScrapeCallback) -> Callable[[Visit], Iterable[str]]:
    def more_links(visit: Visit) -> Iterable[str]:
        links = callback(visit.url, Page(visit).html) or ()
        return [links] if isinstance(links, str) else links

    return more_links
