"""What each kind of request means: to a worker, to the rules of a crawl, and in the end."""

from typing import Literal, NamedTuple

from pagecrawl.model.config import Config
from pagecrawl.model.filetypes import is_asset_type, wanted_files
from pagecrawl.model.records import PAGE_TYPES, Kind, Request, State

MAX_SITEMAP_SIZE = 50 * 2**20  # uncompressed, as sitemaps.org sets it

# Reasons to skip a link that only narrow down which pages of a site are wanted.
NARROWING_REASONS = frozenset({"outside-prefix", "not-included", "query"})
_NOT_A_PAGE = NARROWING_REASONS | {"binary-extension"}
_ANYWHERE = _NOT_A_PAGE | {"off-site"}


class KindRules(NamedTuple):
    # Which bodies a worker reads. "start" is as much as a robots.txt may have, and with "none"
    # the request is a HEAD, and then a GET if that is refused.
    body: Literal["pages", "any", "start", "none"]
    loads_as: State | None  # the state after a success; None if the URL is no part of the run
    has_links: bool = False  # if it turns out to be a page, it is trimmed and its links followed
    is_page: bool = False  # limits, filters and the rules on traps apply
    in_last_round: bool = False  # a transient fault earns it a try before the crawl ends
    waived: frozenset[str] = frozenset()  # reasons to skip a page that do not apply to it


KINDS: dict[Kind, KindRules] = {
    "page": KindRules("pages", "page", has_links=True, is_page=True, in_last_round=True),
    # A site may keep its sitemaps on another host. The URLs in them must still be in scope.
    "sitemap": KindRules("any", "skipped", has_links=True, in_last_round=True, waived=_ANYWHERE),
    "robots": KindRules("start", None),
    # The user asked for this very URL, whatever its type.
    "document": KindRules("any", "page", waived=_NOT_A_PAGE),
    # A link's target, of which only the status is wanted.
    "check": KindRules("none", "page", waived=_NOT_A_PAGE),
    # A question to the site: is it up, is this a wall, what on this page is noise?
    "probe": KindRules("pages", None, has_links=True),
    # What a page request turns out to be if --files wants it.
    "file": KindRules("any", "file", in_last_round=True, waived=frozenset({"binary-extension"})),
    # What a page needs in order to be shown, wherever that lies.
    "asset": KindRules("any", "file", has_links=True, in_last_round=True, waived=_ANYWHERE),
    # What a page asks for while it is rendered. Its scripts get the body of an error too.
    "resource": KindRules("any", None),
}


def wants_body(request: Request, media_type: str, config: Config) -> bool:
    """Of a successful answer."""
    body = KINDS[request.kind].body
    if body != "pages" or media_type in PAGE_TYPES:
        return body != "none"
    # A link may lead to it first, and a page then turn out to need it.
    if config.assets and is_asset_type(media_type):
        return True
    return bool(config.files) and wanted_files(config.files).wants(request.url, media_type)


def size_limit(request: Request, config: Config) -> int:
    """A sitemap may be as large as its protocol allows, unless the user has lowered --max-size."""
    if request.kind == "sitemap" and config.max_size >= Config.max_size:
        return max(config.max_size, MAX_SITEMAP_SIZE)
    return config.max_size
