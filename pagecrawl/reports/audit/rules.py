"""The rules. Each gives URLs with what is wrong there; docs/audit.rst lists them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from pagecrawl.derived.inventory import PageFacts
from pagecrawl.reports.audit.site import AuditedSite

MAX_CLICKS = 6
MAX_PAGE_SIZE = 2 * 2**20
MAX_SECONDS = 3.0
# The further pages of a list rightly have the title and heading of its first.
_LATER_PAGE = re.compile(r"[/?&](?:paged?|offset|start)[/=_-]?\d+(?:/|\.html?|&.*)?$")
_ERROR_PAGES = ("/404.html", "/404/")  # which a host shows by itself

Severity = Literal["error", "warning"]
Faults = Iterator[tuple[str, str]]
Finder = Callable[[AuditedSite], Faults]


class Rule(NamedTuple):
    name: str
    severity: Severity
    find: Finder
    advice: str
    compares_pages: bool = False  # its fault is that pages are alike, so two make one finding


RULES: list[Rule] = []


def _rule(
    name: str, severity: Severity, advice: str, compares_pages: bool = False
) -> Callable[[Finder], None]:
    return lambda find: RULES.append(Rule(name, severity, find, advice, compares_pages))


@_rule("incomplete-crawl", "error", "Finish the crawl with --resume, and audit again.")
def _incomplete_crawl(site: AuditedSite) -> Faults:
    summary = site.summary
    if not site.is_whole:
        left = f"{summary['pending']:,} URLs pending, {summary['failed']:,} failed"
        yield site.seeds[0], f"the crawl is incomplete ({left}), so faults may be missing here"
    elif site.links.doubt:
        yield site.seeds[0], f"{site.links.doubt}, so faults may be missing here"
    elif not summary["pages"]:
        yield site.seeds[0], "the crawl loaded no page"


@_rule("broken-link", "error", "Mend or remove the link, or restore what it names.")
def _broken_link(site: AuditedSite) -> Faults:
    return _link_problems(("broken", "loop", "invalid"), site)


@_rule("broken-anchor", "error", "Link to an id that the page has, or give the page this one.")
def _broken_anchor(site: AuditedSite) -> Faults:
    return _link_problems(("anchor",), site)


@_rule("missing-title", "error", "Give the page a <title>.")
def _missing_title(site: AuditedSite) -> Faults:
    return _missing("<title>", lambda page: page.title, site)


@_rule("bad-canonical", "error", "Name a URL that loads at once and may be indexed.")
def _bad_canonicals(site: AuditedSite) -> Faults:
    for page in site.pages.values():
        named = page.canonical
        if named and named != page.url and (why := _why_not_indexable(site, named)):
            yield page.url, f"its canonical URL {named} {why}"


@_rule("mixed-content", "error", "Load it by https, or browsers will block or flag it.")
def _mixed_content(site: AuditedSite) -> Faults:
    return ((page, f"loads {url} without TLS") for page, url in site.insecure_resources())


@_rule("broken-json-ld", "error", "Write the block with a JSON encoder.")
def _broken_json_ld(site: AuditedSite) -> Faults:
    for page in site.pages.values():
        yield from ((page.url, error) for error in dict.fromkeys(page.json_ld_errors))


@_rule("thin-crawl", "warning", "Crawl again with the option that is named.")
def _thin_crawl(site: AuditedSite) -> Faults:
    for warning in site.summary["warnings"]:
        if warning["code"] in ("nofollow", "needs-javascript", "needs-new-run", "trap"):
            yield site.seeds[0], warning["message"]


@_rule("unchecked-links", "warning", "Add --check, which asks for images, canonicals and more.")
def _unchecked_links(site: AuditedSite) -> Faults:
    if count := site.links.checkable:
        yield site.seeds[0], f"{count:,} of the site's own link targets have not been asked for"


@_rule("redirect-chain", "warning", "Link to the last URL of the chain.")
def _redirect_chains(site: AuditedSite) -> Faults:
    for problem in site.link_problems:
        if problem.kind == "redirect" and len(site.follow(problem.target).visits) > 2:
            yield problem.target, f"{problem.detail}; {problem.place}"


@_rule("missing-description", "warning", 'Add a <meta name="description"> that sums up the page.')
def _missing_description(site: AuditedSite) -> Faults:
    return _missing("description", lambda page: page.description, site)


@_rule("missing-h1", "warning", "Put the page's heading in an <h1>.")
def _missing_h1(site: AuditedSite) -> Faults:
    return _missing("<h1>", _h1s, site)


@_rule("one-way-hreflang", "warning", "Have each translation name all the others.")
def _one_way_hreflang(site: AuditedSite) -> Faults:
    for page in site.indexable:
        for language, url in page.hreflang.items():
            other = site.pages.get(site.follow(url).end.url) if url else None
            if other and other is not page:
                ways_back = {site.follow(each).end.url for each in other.hreflang.values() if each}
                if page.url not in ways_back:
                    yield page.url, f"its {language} page {url} does not name it in turn"


@_rule("orphan-page", "warning", "Link to the page, or take it away.")
def _orphans(site: AuditedSite) -> Faults:
    # Where the crawl began at a sitemap, no page is further from the start than another.
    for url in site.sitemap_urls if site.clicks else ():
        if url in site.pages and url not in site.clicks:
            yield url, "only the sitemap leads to it"
    for url in (page.url for page in site.real_pages):
        if url in site.unlisted and not url.endswith(_ERROR_PAGES):
            yield url, "it is in the folder, but no link leads to it"


@_rule("bad-sitemap-entry", "warning", "List only canonical pages that may be indexed.")
def _bad_sitemap_entries(site: AuditedSite) -> Faults:
    for url in site.sitemap_urls:
        page = site.pages.get(url)
        if why := _why_not_indexable(site, url):
            yield url, f"it is in the sitemap, but {why}"
        elif page and not page.stands_for_itself:
            yield url, "it is in the sitemap, but names another URL as canonical"


@_rule("image-without-alt", "warning", 'Describe the image, or give alt="" to an ornament.')
def _images_without_alt(site: AuditedSite) -> Faults:
    return (
        (url, "an image has no alt") for url, page in site.pages.items() if page.images_without_alt
    )


@_rule("deep-page", "warning", "Link to it from a page nearer the start.")
def _deep_pages(site: AuditedSite) -> Faults:
    deep = sorted(url for url, clicks in site.clicks.items() if clicks > MAX_CLICKS)
    return ((url, f"over {MAX_CLICKS} clicks from the start") for url in deep)


@_rule("large-page", "warning", "Split the page, or move inline data to files of its own.")
def _large_pages(site: AuditedSite) -> Faults:
    detail = f"over {MAX_PAGE_SIZE // 2**20} MiB"
    return ((url, detail) for url, response in site.responses() if response.size > MAX_PAGE_SIZE)


@_rule("slow-page", "warning", "Cache the page, or find what the server waits for.")
def _slow_pages(site: AuditedSite) -> Faults:
    detail = f"took over {MAX_SECONDS:g} s to load"
    return ((url, detail) for url, response in site.responses() if response.seconds > MAX_SECONDS)


@_rule("shared-title", "warning", "Give each page a title of its own.", compares_pages=True)
def _shared_title(site: AuditedSite) -> Faults:
    return _shared("title", lambda page: page.title, site)


@_rule("shared-description", "warning", "Describe each page by itself.", compares_pages=True)
def _shared_description(site: AuditedSite) -> Faults:
    return _shared("description", lambda page: page.description, site)


@_rule("shared-h1", "warning", "Give each page a heading of its own.", compares_pages=True)
def _shared_h1(site: AuditedSite) -> Faults:
    return _shared("<h1>", _h1s, site)


@_rule(
    "duplicate-text",
    "warning",
    "Redirect to one of them, or name it as canonical.",
    compares_pages=True,
)
def _duplicate_text(site: AuditedSite) -> Faults:
    groups = defaultdict(list)
    for page in site.indexable:
        if page.text_digest:
            groups[page.text_digest].append(page.url)
    for urls in groups.values():
        if len(urls) > 1:
            yield from ((url, f"the same text as {urls[0]}") for url in urls)


def _link_problems(kinds: tuple[str, ...], site: AuditedSite) -> Faults:
    for problem in site.link_problems:
        if problem.kind in kinds:
            yield problem.target, f"{problem.target}: {problem.detail}; {problem.place}"


def _missing(what: str, value_of: Callable[[PageFacts], object], site: AuditedSite) -> Faults:
    return ((page.url, f"no {what}") for page in site.indexable if not value_of(page))


def _shared(what: str, value_of: Callable[[PageFacts], str | None], site: AuditedSite) -> Faults:
    groups = defaultdict(list)
    for page in site.indexable:
        if (value := value_of(page)) and not _LATER_PAGE.search(page.url):
            groups[value].append(page)
    for value, pages in groups.items():
        # Pages that are the same throughout are duplicate-text's.
        if len({page.text_digest or page.url for page in pages}) > 1:
            yield from ((page.url, f'the same {what}, "{value}"') for page in pages)


def _why_not_indexable(site: AuditedSite, url: str) -> str | None:
    chain = site.follow(url)
    if chain.verdict in ("broken", "loop"):
        return f"fails ({chain.end.message or 'a redirect loop'})"
    if len(chain.visits) > 1:
        return f"redirects to {chain.end.url}"
    if chain.end.noindex:
        return "is noindex"
    return "is forbidden by robots.txt" if chain.end.reason == "robots" else None


def _h1s(page: PageFacts) -> str:
    """All of them, since many themes put the site's name in one before the page's own."""
    return " / ".join(filter(None, page.h1s))
