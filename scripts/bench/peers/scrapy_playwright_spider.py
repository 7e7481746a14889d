"""Prints each page as a line of JSON. Arguments: TABS PAGES SEED SELECTOR BROWSER FLAG..."""

import json
import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor
from scrapy_playwright.page import PageMethod

TABS, PAGES, SEED, SELECTOR, BROWSER, *FLAGS = sys.argv[1:]


def is_unwanted(request: Any) -> bool:
    return request.resource_type in ("image", "font", "media")


SETTINGS = {
    "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
    "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": BROWSER, "args": FLAGS},
    "PLAYWRIGHT_ABORT_REQUEST": is_unwanted,
    "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": int(TABS),
    "CONCURRENT_REQUESTS": int(TABS),
    "CONCURRENT_REQUESTS_PER_DOMAIN": int(TABS),
    "CLOSESPIDER_PAGECOUNT": int(PAGES),
    "LOG_LEVEL": "WARNING",
    "COOKIES_ENABLED": False,  # this also keeps it from downloading the public suffix list
    "HTTPPROXY_ENABLED": False,
    "MEMUSAGE_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


def rendered(url: str) -> Request:
    wait = PageMethod("wait_for_selector", SELECTOR)
    return Request(url, meta={"playwright": True, "playwright_page_methods": [wait]})


class SiteSpider(Spider):
    name = "site"
    extractor = LinkExtractor()

    async def start(self) -> AsyncIterator[Request]:
        yield rendered(SEED)

    def parse(self, response: Response) -> Iterator[Request]:
        print(json.dumps([response.url, response.text]))
        for link in self.extractor.extract_links(response):
            if link.url.startswith(SEED):
                yield rendered(link.url)


if __name__ == "__main__":
    process = AsyncCrawlerProcess(SETTINGS)
    process.crawl(SiteSpider)
    process.start()
