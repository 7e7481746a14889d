"""The links of a page that the caller already has."""

from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Response
from pagecrawl.model.urls import canonical, seed_url
from pagecrawl.parse.links import LinkFinder

_HTML = Response(200, content_type="text/html", encoding="utf-8")


def get_links(
    url: str, page: str | None, domain: bool = False, noquery: bool = False
) -> tuple[set[str], str | None]:
    """(links, err): absolute http(s) URLs, if `domain` on this site, if `noquery` with no query."""
    try:
        url = canonical(seed_url(url))
    except UsageError as error:
        return set(), str(error)
    if page is None:
        return set(), "there is no page"
    found = LinkFinder(obey_nofollow=False).find(url, page.encode(errors="replace"), _HTML)
    scope = Scope(Config(scope="site" if domain else "any"), [url])
    links = {link for link in found.urls if scope.covers_host(link)}
    return {link for link in links if not (noquery and "?" in link)}, found.bound
