"""All that is kept of one document. This is the only step that parses it, and runs on the Pool."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from lxml import etree

from pagecrawl.content import references
from pagecrawl.content.lines import TextOptions, digest_of, pack_lines, words_of_lines
from pagecrawl.content.page import Page
from pagecrawl.content.tree import base_url, first_text, without_cycle_collection
from pagecrawl.derived.readables import LinkRules
from pagecrawl.derived.schema import Stage
from pagecrawl.model import urls
from pagecrawl.model.records import Link, Visit

MAX_SHOWN_HREF = 200
_SELF_CONTAINED = ("data:", "javascript:", "about:", "blob:")
_CANONICAL_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*["']?canonical\b""", re.I)
_TOP_HEADINGS = etree.XPath(
    "(//h1 | //@aria-level[. = '1']/parent::*[@role = 'heading'])[not(ancestor::template)]"
)

# Rows by table, as schema.py has them less the document's id. A reference names its target by
# its URL. Flags are no bools, which SQLite's driver takes four times as long to store.
Rows = dict[str, list[tuple[Any, ...]]]


@without_cycle_collection()
def parse_copies(job: tuple[Sequence[Visit], LinkRules, Sequence[Stage]]) -> list[Rows]:
    """Parse one body, once, for each of the URLs that have it, and for each of the stages."""
    visits, rules, stages = job
    first, *others = pages = [Page(visit) for visit in visits]
    if not first.is_html:  # how it is read may depend on its name
        return [parsed for page in pages for parsed in _parse([page], rules, stages)]
    for page in others:
        page.document.tree = first.tree
    return _parse(pages, rules, stages)


def references_of(page: Page, anchors: set[str], rules: LinkRules) -> list[tuple[Any, ...]]:
    """Equal ones are counted. Those that stay within the page, and arrive, are left out."""
    links = page.document.references(anchors)
    links += references.header_references(page.url, page.response)
    if rules.text_links:
        links += references.text_references(_prose(page))
    if rules.routes:
        links = [_with_route(link, page.url) for link in links]
    if rules.strip_param:
        strip = urls.parameter_stripper(rules.strip_param)
        links = [link._replace(url=link.url and strip(link.url)) for link in links]
    counts = Counter(_wanted(links, page.url, anchors))
    return [(place, *link, count) for place, (link, count) in enumerate(counts.items())]


def _parse(copies: list[Page], rules: LinkRules, stages: Sequence[Stage]) -> list[Rows]:
    parsed = [_links(page, rules) if "links" in stages else {} for page in copies]
    for page, rows in zip(copies, parsed, strict=True) if "facts" in stages else ():
        rows["facts"] = [_facts(page)]
    if "text" in stages:
        declared, document = list(map(_declared, copies)), copies[0].document
        document.release_tree()  # the text is read last, since that uses the tree up
        lines = document.lines(TextOptions())
        text, packed = words_of_lines(line for line in lines if line.is_content), pack_lines(lines)
        for rows, columns in zip(parsed, declared, strict=True):
            rows |= {"texts": [(digest_of(text), len(text), *columns)], "lines": [(packed,)]}
    return parsed


def _links(page: Page, rules: LinkRules) -> Rows:
    anchors = references.find_anchors(page.tree)
    return {
        "references": references_of(page, anchors, rules),
        "anchors": list(zip(sorted(anchors))),
    }


def _with_route(link: Link, source: str) -> Link:
    if not (link.navigates and link.url and urls.is_web(link.url)):
        return link
    if link.href.startswith("#") and not link.fragment.startswith(("/", "!")):
        return link._replace(url=source) if link.url == urls.canonical(source) else link
    return link._replace(url=urls.page_url(f"{link.url}#{link.fragment}"))


def _wanted(links: list[Link], url: str, anchors: set[str]) -> Iterator[tuple[str | int, ...]]:
    for href, target, fragment, text, tag, navigates, nofollow, action in links:
        if target is None:
            yield href[:MAX_SHOWN_HREF], "", text, tag, action, int(navigates), int(nofollow), 0
        elif not target.startswith(_SELF_CONTAINED):
            anchor = references.anchor_of(fragment) if fragment and navigates else ""
            if target != url or (anchor and anchors.isdisjoint(references.spellings(anchor))):
                yield target, anchor, text, tag, action, int(navigates), int(nofollow), 1


def _prose(page: Page) -> list[str]:
    if not page.is_html:
        return [page.html] if page.content_type == "text/plain" else []
    return list(page.tree.xpath("//text()[not(parent::script or parent::style)]"))


def _facts(page: Page) -> tuple[str | None, ...]:
    facts = page.metadata
    columns = itemgetter("author", "published", "modified", "kind", "headline", "site_name")
    return *columns(facts), _to_json(facts["product"]) if facts["product"] else None


def _declared(page: Page) -> tuple[object, ...]:
    tree, metadata = page.tree, page.document.declared()
    named = _canonical_in_header(page) or metadata["canonical"]
    return (
        page.content_type,
        page.title,
        first_text(tree, "title") if page.is_html else None,
        _to_json(list(_top_headings(page))),
        page.lang,
        metadata["description"],
        named and urls.canonical(named),
        metadata["image"],
        _to_json(dict(_translations(page))),
        sum(image.get("alt") is None for image in tree.iter("img")),
        page.problem,
        _to_json(page.json_ld_errors),
        _to_json(metadata["json_ld"]),
    )


def _top_headings(page: Page) -> Iterator[str]:
    """As a screen reader has them: a logo's alt text is a heading too."""
    for heading in _TOP_HEADINGS(page.tree):
        labels = heading.xpath("descendant-or-self::*/@aria-label | .//img/@alt")
        yield " ".join(heading.text_content().split() or " ".join(labels).split())


def _translations(page: Page) -> Iterator[tuple[str, str | None]]:
    links = [link for link in page.tree.iter("link") if link.get("hreflang")]
    base = base_url(page.tree, page.url) if links else page.url
    for link in links:
        url = urls.resolve(base, link.get("href", ""), page.document.encoding)
        yield link.get("hreflang", "").strip(), url and urls.canonical(url)


def _canonical_in_header(page: Page) -> str | None:
    match = _CANONICAL_HEADER.search(",".join(page.response.header_values("link")))
    return urls.redirect_target(page.url, match[1]) if match else None


def _to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)
