"""The links of a page, which the coordinator parses from the tags that a worker left of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pagecrawl.parse import linkrules
from pagecrawl.parse.charset import to_utf8
from pagecrawl.parse.resolver import Resolver
from pagecrawl.parse.tags import SpecialTag, TagReader
from pagecrawl.records import TAG_SEPARATOR, Response, Trimmed
from pagecrawl.urls import redirect_target

MAX_LINKS = 100_000  # distinct hrefs on one page
MAX_SHOWN_HREF = 200


class PageLinks(NamedTuple):
    """Each URL is canonical, of any scheme, and in one of these lists, in document order."""

    urls: Sequence[str] = ()
    nofollow: Sequence[str] = ()  # named only by nofollow links or pages
    invalid: Sequence[str] = ()  # as written, shortened
    noindex: bool = False
    bound: str | None = None  # "too-many-links"
    posting: Sequence[str] = ()  # named only by links that send another method than GET
    confirming: Sequence[str] = ()  # named by a link that asks the user to confirm


class LinkFinder:
    """Serves one thread at a time.

    With `heed_actions`, links that act are set apart. With `routes`, "#/route" stays in a URL.
    """

    def __init__(
        self,
        text_links: bool = False,
        obey_nofollow: bool = True,
        agent: str = "pagecrawl",
        heed_actions: bool = False,
        routes: bool = False,
    ) -> None:
        self._text_links = text_links
        self._obey_nofollow = obey_nofollow
        self._agent = agent.lower()
        self._heed_actions = heed_actions
        self._tags: TagReader | None = None
        self._resolver = Resolver(routes)

    def find(self, url: str, body: bytes, response: Response) -> PageLinks:
        """Trim and parse in one, for a page that has not come from a worker."""
        from pagecrawl.parse.trimming import trim

        is_html = response.content_type != "text/plain"
        trimmed = trim(to_utf8(body, response.encoding), is_html, self._text_links)
        return self.parse(url, trimmed, response)

    def parse(self, url: str, trimmed: Trimmed, response: Response) -> PageLinks:
        self._tags = self._tags or TagReader(self._agent)
        tags = trimmed.link_tags.split(TAG_SEPARATOR) if trimmed.link_tags else []
        meanings = dict.fromkeys(self._tags.read(tags))
        meanings.update(dict.fromkeys(self._read_headers(url, response)))
        special = [each for each in meanings if type(each) is SpecialTag]
        written = [each if type(each) is str else each[0] for each in meanings]
        hrefs = [href for href in dict.fromkeys(written) if href is not None]
        is_cut = trimmed.is_cut or len(hrefs) > MAX_LINKS
        del hrefs[MAX_LINKS:]

        bases = (tag.base_href for tag in special if tag.base_href is not None)
        base = linkrules.effective_base(url, next(bases, None))
        resolved = self._resolver.resolve_all(base, hrefs, response.encoding)
        directives = set[str]().union(*[tag.directives for tag in special])
        links = PageLinks(
            list(filter(None, dict.fromkeys(resolved))),
            invalid=_invalid(hrefs, resolved),
            noindex="noindex" in directives,
            bound="too-many-links" if is_cut else None,
        )
        page_nofollow = self._obey_nofollow and "nofollow" in directives
        if not (page_nofollow or any(tag.href is not None for tag in special)):
            return links
        url_of = dict(zip(hrefs, resolved, strict=True))
        tags_of_links = [SpecialTag(each) if isinstance(each, str) else each for each in meanings]
        return self._set_apart(links, tags_of_links, url_of, page_nofollow)

    def _read_headers(self, url: str, response: Response) -> Iterable[str | SpecialTag]:
        for name, value in response.headers:
            name = name.lower()
            if name == "x-robots-tag":
                directives = linkrules.header_directives(value, self._agent)
                yield SpecialTag(directives=frozenset(directives))
            elif name == "refresh" and (href := linkrules.refresh_target(value)):
                yield redirect_target(url, href) or href
            elif name == "link":
                for href in linkrules.sequence_links(value):
                    yield redirect_target(url, href) or href

    def _set_apart(
        self,
        links: PageLinks,
        tags: list[SpecialTag],
        url_of: dict[str, str | None],
        page_nofollow: bool,
    ) -> PageLinks:
        """Move out of `links.urls` what is not simply to be followed."""
        followed, read, confirming = set(), set(), set()
        for tag in tags:
            url = None if tag.href is None else url_of.get(tag.href)
            # "Show" and "Delete" often share a URL, and differ only in their method.
            if self._heed_actions and tag.sends_other_method:
                continue
            if self._heed_actions and tag.asks_to_confirm:
                confirming.add(url)
            elif not (page_nofollow or (self._obey_nofollow and tag.nofollow)):
                followed.add(url)
            read.add(url)
        harmless = [url for url in links.urls if url in read and url not in confirming]
        return links._replace(
            urls=[url for url in harmless if url in followed],
            nofollow=[url for url in harmless if url not in followed],
            posting=[url for url in links.urls if url not in read],
            confirming=[url for url in links.urls if url in confirming],
        )


def _invalid(hrefs: list[str], resolved: list[str | None]) -> Sequence[str]:
    if all(resolved):
        return ()
    pairs = zip(hrefs, resolved, strict=True)
    return list(dict.fromkeys(href[:MAX_SHOWN_HREF] for href, url in pairs if url is None))
