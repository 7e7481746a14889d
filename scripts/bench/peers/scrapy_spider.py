"""scrapy_spider.py AT_ONCE SEED...: Scrapy, tuned as the "Optimization" page of its docs says."""

import sys
from collections.abc import AsyncIterator, Iterator
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor

AT_ONCE, SEEDS = int(sys.argv[1]), sys.argv[2:]
SETTINGS = {
    "CONCURRENT_REQUESTS": AT_ONCE,
    "CONCURRENT_REQUESTS_PER_DOMAIN": min(AT_ONCE, 10),  # as pagecrawl allows a seed's host
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 100_000_000,
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "LOG_LEVEL": "WARNING",
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "COOKIES_ENABLED": False,  # this also keeps it from downloading the public suffix list
    "RETRY_ENABLED": False,
    "REDIRECT_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "REFERER_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "MEMUSAGE_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


class SiteSpider(Spider):
    name = "site"
    allowed_domains = tuple(urlsplit(seed).hostname for seed in SEEDS)
    # Without their fragments, a page's many links to one other page make a single Request.
    extractor = LinkExtractor(process_value=lambda url: url.partition("#")[0])

    async def start(self) -> AsyncIterator[Request]:
        for seed in SEEDS:
            yield Request(seed)

    def parse(self, response: Response) -> Iterator[Request]:
        if isinstance(response, HtmlResponse):
            for link in self.extractor.extract_links(response):
                yield Request(link.url)


if __name__ == "__main__":
    process = AsyncCrawlerProcess(SETTINGS)
    process.crawl(SiteSpider)
    process.start()
