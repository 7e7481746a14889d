"""Prints each page as a line of JSON. Arguments: TABS PAGES SEED SELECTOR BROWSER FLAG..."""

import json
import logging
import sys

import uvloop
from crawlee import ConcurrencySettings
from crawlee.crawlers import (
    PlaywrightCrawler,
    PlaywrightCrawlingContext,
    PlaywrightPreNavCrawlingContext,
)
from crawlee.storage_clients import MemoryStorageClient

TABS, PAGES, SEED, SELECTOR, BROWSER, *FLAGS = sys.argv[1:]


async def leave_out_images_and_fonts(context: PlaywrightPreNavCrawlingContext) -> None:
    await context.block_requests(url_patterns=[".png", ".woff", ".woff2"])


async def follow_links(context: PlaywrightCrawlingContext) -> None:
    await context.page.wait_for_selector(SELECTOR)
    print(json.dumps([context.request.url, await context.page.content()]))
    await context.enqueue_links(strategy="same-origin")


async def crawl(tabs: int) -> None:
    crawler = PlaywrightCrawler(
        request_handler=follow_links,
        concurrency_settings=ConcurrencySettings(
            min_concurrency=tabs, desired_concurrency=tabs, max_concurrency=tabs
        ),
        browser_launch_options={
            "executable_path": BROWSER,
            "args": FLAGS,
            "chromium_sandbox": False,
        },
        max_requests_per_crawl=int(PAGES),
        fingerprint_generator=None,
        storage_client=MemoryStorageClient(),
        use_session_pool=False,
        configure_logging=False,
    )
    crawler.pre_navigation_hook(leave_out_images_and_fonts)
    await crawler.run([SEED])


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    uvloop.run(crawl(int(TABS)))
