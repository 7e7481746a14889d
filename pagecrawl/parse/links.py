"""The links of a page. This is where the coordinator spends most of its time."""

from collections.abc import Sequence
from itertools import compress, islice
from typing import NamedTuple

from pagecrawl.parse import linkrules
from pagecrawl.parse.charset import decode, to_utf8
from pagecrawl.parse.resolver import Resolver
from pagecrawl.parse.scanner import Findings, Scanner, scan_tree
from pagecrawl.records import Response
from pagecrawl.urls import redirect_target

MAX_LINKS = 100_000  # distinct hrefs on one page
MAX_SHOWN_HREF = 200
# A smaller page is not worth handing to a thread; a larger one's tree takes too much memory.
READ_AHEAD_SIZES = range(32 * 1024, 4 * 2**20)


class PageLinks(NamedTuple):
    urls: Sequence[str] = ()  # distinct, canonical, of any scheme, in document order
    nofollow: Sequence[str] = ()  # named only by nofollow links or pages; not in `urls`
    invalid: Sequence[str] = ()  # as written, shortened
    noindex: bool = False
    bound: str | None = None  # "too-many-links" or "too-deep"


class LinkFinder:
    """Serves one thread at a time. `agent` is our product token, as meta robots may name it."""

    def __init__(
        self, text_links: bool = False, obey_nofollow: bool = True, agent: str = "pagecrawl"
    ) -> None:
        self._text_links = text_links
        self._obey_nofollow = obey_nofollow
        self._agent = agent.lower()
        self._scanner = Scanner(self._agent, text_links, MAX_LINKS)
        self._resolver = Resolver()

    def find(self, url: str, body: bytes, response: Response) -> PageLinks:
        return self.resolve(url, self._read_body(body, response), response)

    def can_read_ahead(self, response: Response) -> bool:
        is_html = response.packed is not None and response.content_type != "text/plain"
        return is_html and response.size in READ_AHEAD_SIZES and not self._text_links

    def read_ahead(self, body: bytes, response: Response) -> Findings | None:
        """The first half of `find`, which any thread may run. None leaves the page to `find`."""
        return scan_tree(to_utf8(body, response.encoding), self._agent, MAX_LINKS)

    def resolve(self, url: str, found: Findings, response: Response) -> PageLinks:
        """The second half of `find`."""
        self._read_headers(url, response, found)
        base = linkrules.effective_base(url, found.base_href)
        hrefs = list(islice(found.hrefs, MAX_LINKS))
        resolved = self._resolver.resolve_all(base, hrefs, response.encoding)
        urls, nofollow = self._part_by_nofollow(resolved, found)
        bound = "too-deep" if found.too_deep else None
        return PageLinks(
            urls=urls,
            nofollow=nofollow,
            invalid=_invalid(hrefs, resolved),
            noindex="noindex" in found.directives,
            bound="too-many-links" if len(found.hrefs) > MAX_LINKS else bound,
        )

    def _read_body(self, body: bytes, response: Response) -> Findings:
        if response.content_type != "text/plain":
            return self._scanner.scan(to_utf8(body, response.encoding))
        found = Findings(MAX_LINKS)
        if self._text_links:
            found.add_text(decode(body, response.encoding))
        return found

    def _read_headers(self, url: str, response: Response, found: Findings) -> None:
        for name, value in response.headers:
            name = name.lower()
            if name == "x-robots-tag":
                found.directives |= linkrules.header_directives(value, self._agent)
            elif name == "refresh" and (href := linkrules.refresh_target(value)):
                found.hrefs[redirect_target(url, href) or href] = True

    def _part_by_nofollow(
        self, resolved: list[str | None], found: Findings
    ) -> tuple[list[str], list[str]]:
        urls = list(filter(None, dict.fromkeys(resolved)))
        if self._obey_nofollow and "nofollow" in found.directives:
            return [], urls
        if not self._obey_nofollow or all(found.hrefs.values()):
            return urls, []
        followed = set(compress(resolved, found.hrefs.values()))
        return [url for url in urls if url in followed], [u for u in urls if u not in followed]


def _invalid(hrefs: list[str], resolved: list[str | None]) -> list[str]:
    if all(resolved):
        return []
    pairs = zip(hrefs, resolved, strict=True)
    return list(dict.fromkeys(href[:MAX_SHOWN_HREF] for href, url in pairs if url is None))
