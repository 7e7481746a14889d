"""What sort of page a page says that it is, by its schema.org types and its generator."""

import re
from typing import NamedTuple

from lxml.html import HtmlElement

# Two searches that each start with a literal are far quicker than one with a choice.
_TYPE_PATTERNS = re.compile(rb'@type"\s*:[\s\[]*"(\w+)'), re.compile(rb"schema\.org/(\w+)")
_ARTICLE_TYPES = frozenset({b"Article", b"BlogPosting", b"NewsArticle", b"Recipe"})
_FORUM_TYPES = frozenset({b"DiscussionForumPosting", b"QAPage", b"SocialMediaPosting"})
_LISTING_TYPES = frozenset({b"CollectionPage", b"ItemList", b"OfferCatalog"})
_FORUM_NAME = re.compile(r"\bforums?\b|\bcommunity\b|discourse|bulletin|phpbb", re.I)
# These build pages from plain text, and put nothing else into the box that holds it.
_DOCUMENT_BUILDER = re.compile(
    r"docutils|sphinx|mkdocs|docusaurus|docbook|asciidoc|antora|pandoc|hugo|jekyll|vitepress"
    r"|starlight|rustdoc|doxygen|javadoc|quarto",
    re.I,
)


class Genre(NamedTuple):
    article: bool
    forum: bool
    product: bool
    listing: bool
    manual: bool


def genre_of(tree: HtmlElement, source: bytes, title: str) -> Genre:
    types = {name for pattern in _TYPE_PATTERNS for name in pattern.findall(source)}
    metas = {
        each.get("name") or each.get("property"): each.get("content", "")
        for each in tree.iter("meta")
    }
    generator, kind = metas.get("generator", ""), metas.get("og:type", "")
    site = f"{generator} {metas.get('og:site_name', '')} {re.split(' [-|–•] ', title)[-1]}"
    is_article = not _ARTICLE_TYPES.isdisjoint(types)
    return Genre(
        article=is_article,
        forum=bool(_FORUM_TYPES & types or (_FORUM_NAME.search(site) and not is_article)),
        product=kind.startswith("product") or b"Product" in types,
        listing=not _LISTING_TYPES.isdisjoint(types),
        manual=bool(_DOCUMENT_BUILDER.search(generator)),
    )
