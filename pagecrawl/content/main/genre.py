"""What sort of page a page says that it is, by its schema.org types and its generator."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

_TYPE_MARKS = b'@type"', b"schema.org/"
_TYPE_NAME = re.compile(rb'(?:\s*:[\s\[]*")?(\w+)')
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
    news: bool

    @property
    def features(self) -> tuple[bool, ...]:
        """Those that the model is trained on."""
        return self.article, self.forum, self.product, self.listing, self.manual


def genre_of(tree: HtmlElement, source: bytes, title: str) -> Genre:
    types = {name for mark in _TYPE_MARKS for name in _names_after(mark, source)}
    metas = {
        each.get("name") or each.get("property"): each.get("content", "")
        for each in tree.iterfind("head/meta")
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
        news="news_keywords" in metas or any(name.endswith(b"NewsArticle") for name in types),
    )


def _names_after(mark: bytes, source: bytes) -> Iterator[bytes]:
    """`find` is several times as quick as a regular expression's search."""
    position = 0
    while (position := source.find(mark, position + 1)) > 0:
        if name := _TYPE_NAME.match(source, position + len(mark)):
            yield name[1]
