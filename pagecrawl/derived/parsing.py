"""All that is kept of one document. This is the only step that parses it, and runs on the Pool."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from pagecrawl.content.lines import TextOptions, text_digest, words_of_lines
from pagecrawl.content.page import Page
from pagecrawl.content.references import (
    anchor_of,
    find_actions,
    find_anchors,
    header_references,
    spellings,
    text_references,
)
from pagecrawl.content.tree import base_url, first_text, without_cycle_collection
from pagecrawl.derived.readables import LinkRules
from pagecrawl.derived.schema import Stage
from pagecrawl.model.bodies import pack
from pagecrawl.model.records import Link, Visit
from pagecrawl.model.urls import (
    canonical,
    is_web,
    page_url,
    parameter_stripper,
    redirect_target,
    resolve,
)

MAX_SHOWN_HREF = 200
_SELF_CONTAINED = ("data:", "javascript:", "about:", "blob:")
_CANONICAL_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*["']?canonical\b""", re.I)
_TOP_HEADINGS = etree.XPath(
    "(//h1 | //@aria-level[. = '1']/parent::*[@role = 'heading'])[not(ancestor::template)]"
)
_PLAIN_LINES = TextOptions()


class Text(NamedTuple):
    """The columns of derived_texts. Lists are JSON."""

    content_type: str
    text_digest: bytes | None  # of the main text, as the page by itself shows it
    text_length: int
    title: str
    title_element: str | None  # None unless it is HTML; `title` makes do with an <h1>
    h1s: str
    lang: str | None
    description: str | None
    canonical: str | None
    image: str | None
    hreflang: str
    images_without_alt: int
    problem: str | None
    json_ld_errors: str
    json_ld: str


# The columns of derived_references from `target` on, with a URL in place of its id. The flags
# are no bools, which SQLite's driver takes four times as long to store.
Reference = tuple[str, str, str, str, int, int, int, int]


class Links(NamedTuple):
    references: list[Reference]
    anchors: list[str]
    actions: list[tuple[str, bool]]  # as `find_actions` gives them


class Parsed(NamedTuple):
    """What a stage that was not asked for would give is missing."""

    links: Links | None
    text: Text | None = None
    lines: bytes = b""  # JSON, packed
    facts: tuple[str | None, ...] = ()  # the columns of derived_facts


@without_cycle_collection()
def parse_copies(job: tuple[Sequence[Visit], LinkRules, Sequence[Stage]]) -> list[Parsed]:
    """Parse one body, once, for each of the URLs that have it, and for each of the stages."""
    visits, rules, stages = job
    first, *others = pages = [Page(visit) for visit in visits]
    if not first.is_html:  # how it is read may depend on its name
        return [parsed for page in pages for parsed in _parse([page], rules, stages)]
    for page in others:
        page.document.tree = first.tree
    return _parse(pages, rules, stages)


def references_of(page: Page, anchors: set[str], rules: LinkRules) -> list[Reference]:
    """Equal ones are counted. Those that stay within the page, and arrive, are left out."""
    links = [*page.document.references(anchors), *header_references(page.url, page.response)]
    if rules.text_links:
        links += text_references(_prose(page))
    if rules.routes:
        links = [_with_route(link, page.url) for link in links]
    if rules.strip_param:
        strip = parameter_stripper(rules.strip_param)
        links = [link._replace(url=link.url and strip(link.url)) for link in links]
    counts = Counter(_wanted(links, page.url, anchors))
    return [(*reference, count) for reference, count in counts.items()]


def _parse(copies: list[Page], rules: LinkRules, stages: Sequence[Stage]) -> list[Parsed]:
    parsed = [
        Parsed(
            _links(page, rules) if "links" in stages else None,
            facts=_facts(page) if "facts" in stages else (),
        )
        for page in copies
    ]
    if "text" not in stages:
        return parsed
    texts, document = list(map(_text, copies)), copies[0].document
    document.release_tree()  # the text is read last, since that uses the tree up
    lines = document.lines(_PLAIN_LINES)
    content, packed = [line for line in lines if line.is_content], pack(_to_json(lines).encode())
    digest, length = text_digest(content), len(words_of_lines(content))
    return [
        each._replace(text=text._replace(text_digest=digest, text_length=length), lines=packed)
        for each, text in zip(parsed, texts, strict=True)
    ]


def _links(page: Page, rules: LinkRules) -> Links:
    anchors = find_anchors(page.tree)
    references = references_of(page, anchors, rules)
    actions = list(find_actions(page.tree, page.url, page.document.encoding))
    if rules.strip_param:
        strip = parameter_stripper(rules.strip_param)
        actions = [(strip(url), asks) for url, asks in actions]
    return Links(references, sorted(anchors), actions)


def _with_route(link: Link, source: str) -> Link:
    if not (link.navigates and link.url and is_web(link.url)):
        return link
    if link.href.startswith("#") and not link.fragment.startswith(("/", "!")):
        return link._replace(url=source) if link.url == canonical(source) else link
    return link._replace(url=page_url(f"{link.url}#{link.fragment}"))


def _wanted(
    links: list[Link], url: str, anchors: set[str]
) -> Iterator[tuple[str, str, str, str, int, int, int]]:
    for href, target, fragment, text, tag, navigates, nofollow in links:
        if target is None:
            yield href[:MAX_SHOWN_HREF], "", text, tag, int(navigates), int(nofollow), 0
        elif not target.startswith(_SELF_CONTAINED):
            anchor = anchor_of(fragment) if fragment and navigates else ""
            if target != url or (anchor and anchors.isdisjoint(spellings(anchor))):
                yield target, anchor, text, tag, int(navigates), int(nofollow), 1


def _prose(page: Page) -> list[str]:
    if not page.is_html:
        return [page.html] if page.content_type == "text/plain" else []
    return list(page.tree.xpath("//text()[not(parent::script or parent::style)]"))


def _facts(page: Page) -> tuple[str | None, ...]:
    facts = page.metadata
    return (
        *(facts["author"], facts["published"], facts["modified"]),
        *(facts["kind"], facts["headline"], facts["site_name"]),
        _to_json(facts["product"]) if facts["product"] else None,
    )


def _text(page: Page) -> Text:
    tree, metadata = page.tree, page.document.declared()
    named = _canonical_in_header(page) or metadata["canonical"]
    return Text(
        content_type=page.content_type,
        text_digest=None,
        text_length=0,
        title=page.title,
        title_element=first_text(tree, "title") if page.is_html else None,
        h1s=_to_json(list(_top_headings(page))),
        lang=page.lang,
        description=metadata["description"],
        canonical=named and canonical(named),
        image=metadata["image"],
        hreflang=_to_json(dict(_translations(page))),
        images_without_alt=sum(image.get("alt") is None for image in tree.iter("img")),
        problem=page.problem,
        json_ld_errors=_to_json(page.json_ld_errors),
        json_ld=_to_json(metadata["json_ld"]),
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
        url = resolve(base, link.get("href", ""), page.document.encoding)
        yield link.get("hreflang", "").strip(), url and canonical(url)


def _canonical_in_header(page: Page) -> str | None:
    match = _CANONICAL_HEADER.search(",".join(page.response.header_values("link")))
    return redirect_target(page.url, match[1]) if match else None


def _to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)
