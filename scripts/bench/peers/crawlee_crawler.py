"""crawlee_crawler.py AT_ONCE SEED...: Crawlee, at full concurrency from its first request."""

import logging
import sys

import uvloop
from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient


async def follow_links(context: ParselCrawlingContext) -> None:
    await context.enqueue_links(strategy="same-origin")


async def crawl(at_once: int, seeds: list[str]) -> None:
    crawler = ParselCrawler(
        request_handler=follow_links,
        concurrency_settings=ConcurrencySettings(
            min_concurrency=at_once, desired_concurrency=at_once, max_concurrency=at_once
        ),
        storage_client=MemoryStorageClient(),
        respect_robots_txt_file=True,
        use_session_pool=False,
        max_request_retries=0,
        configure_logging=False,
    )
    await crawler.run(seeds)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    uvloop.run(crawl(int(sys.argv[1]), sys.argv[2:]))
