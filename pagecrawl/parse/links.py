"""The links of a page, which the coordinator parses from the tags that a worker left of it."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pagecrawl.html import linkrules
from pagecrawl.html.charset import to_utf8
from pagecrawl.model.records import Response, Trimmed
from pagecrawl.model.urls import redirect_target
from pagecrawl.parse.resolver import Resolver
from pagecrawl.parse.tags import SpecialTag, TagReader

MAX_LINKS = 100_000  # distinct hrefs on one page
MAX_SHOWN_HREF = 200


class PageLinks(NamedTuple):
    """Each URL is canonical, of any scheme, and in one of these lists."""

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
        self._tags = TagReader(self._agent)
        self._resolver = Resolver(routes)

    def find(self, url: str, body: bytes, response: Response) -> PageLinks:
        """Trim and parse in one, for a page that has not come from a worker."""
        from pagecrawl.html.trimming import trim

        is_html = response.content_type != "text/plain"
        source = to_utf8(body, response.encoding)
        if is_html and self._heed_actions:
            from pagecrawl.parse.actions import with_orders_marked

            source = with_orders_marked(source, url)
        return self.parse(url, trim(source, is_html, self._text_links), response)

    def parse(
        self,
        url: str,
        trimmed: Trimmed,
        response: Response,
        give_up: Callable[[], bool] | None = None,
    ) -> PageLinks:
        """`give_up` is asked halfway, since a huge page takes seconds. There are no links then."""
        written, plain, special = self._tags.read(trimmed.link_tags)
        if give_up and give_up():
            return PageLinks()
        special += self._read_headers(url, response)
        marked = [tag for tag in special if tag.href is not None]
        hrefs = list(written | {str(tag.href): None for tag in marked} if marked else written)
        bound = "too-many-links" if trimmed.is_cut or len(hrefs) > MAX_LINKS else None
        del hrefs[MAX_LINKS:]

        base, directives = url, set[str]()
        if special:
            bases = (tag.base_href for tag in special if tag.base_href is not None)
            base = linkrules.effective_base(url, next(bases, None))
            directives.update(*[tag.directives for tag in special])
        resolved = self._resolver.resolve_all(base, hrefs, response.encoding)
        urls = list(filter(None, dict.fromkeys(resolved)))
        links = PageLinks(urls, (), _invalid(hrefs, resolved), "noindex" in directives, bound)
        page_nofollow = self._obey_nofollow and "nofollow" in directives
        if not (page_nofollow or marked):
            return links
        url_of = dict(zip(hrefs, resolved, strict=True))
        return self._set_apart(links, plain, marked, url_of, page_nofollow)

    def _read_headers(self, url: str, response: Response) -> Iterable[SpecialTag]:
        for name, value in response.headers:
            name = name.lower()
            if name == "x-robots-tag":
                directives = linkrules.header_directives(value, self._agent)
                yield SpecialTag(directives=frozenset(directives))
            elif name == "refresh" and (href := linkrules.refresh_target(value)):
                yield SpecialTag(redirect_target(url, href) or href)
            elif name == "link":
                for href in linkrules.sequence_links(value):
                    yield SpecialTag(redirect_target(url, href) or href)

    def _set_apart(
        self,
        links: PageLinks,
        plain: Iterable[str],
        marked: list[SpecialTag],
        url_of: dict[str, str | None],
        page_nofollow: bool,
    ) -> PageLinks:
        """Move out of `links.urls` what is not simply to be followed."""
        read, confirming = set(map(url_of.get, plain)), set()
        followed = set() if page_nofollow else set(read)
        for tag in marked:
            url = url_of.get(str(tag.href))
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
