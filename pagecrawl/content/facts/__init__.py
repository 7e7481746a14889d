"""The facts of an HTML page: what its markup declares, and failing that what a reader sees.

A wrong value is worse than none. docs/facts.rst gives the rules.
"""

import re
from functools import cached_property
from urllib.parse import urlsplit

from pagecrawl.content.dates import date_in_path, iso_date
from pagecrawl.content.document import Metadata, Product
from pagecrawl.content.facts.authors import shown_author, stated_author
from pagecrawl.content.facts.datelines import has_dateline, local_date, shown_dates
from pagecrawl.content.facts.headlines import find_headline
from pagecrawl.content.facts.items import product_items
from pagecrawl.content.facts.prices import Price, has_money, shown_price
from pagecrawl.content.facts.products import can_be_bought, own_nodes, shown_product, stated_product
from pagecrawl.content.facts.view import View, is_within, width
from pagecrawl.content.metadata import StructuredData

MIN_TEASERS = 3
MIN_ARTICLE_LENGTH = 100
FIRST_YEAR = "1995"  # a date before it is more likely what a page is about
NEAR_HEADLINE = 6  # rows

_ARTICLE_TYPE = re.compile(r"Article|BlogPosting|Report\b")
_LISTING_TYPE = re.compile(r"CollectionPage|SearchResultsPage")
_THREAD_TYPE = re.compile(r"DiscussionForumPosting|QAPage")


def read_facts(markup: StructuredData, title: str) -> Metadata:
    return _Facts(markup, title).metadata()


class _Facts:
    def __init__(self, markup: StructuredData, title: str) -> None:
        self._markup, self._region = markup, markup.region
        self._declared = declared = markup.metadata()
        self._title = title
        self._headline = find_headline(
            markup.tree, markup.url, title, markup.values("headline"), declared["site_name"]
        )
        self._view = View(markup.tree, self._headline.element, markup.url)

    def metadata(self) -> Metadata:
        facts = self._declared.copy()
        facts["headline"], _, facts["site_name"] = self._headline
        facts["product"] = self._product()
        authors = [
            name
            for text in self._markup.values("author")
            if (name := stated_author(text, facts["site_name"]))
        ]
        facts["author"] = next(iter(authors), None)
        if facts["product"]:  # its dates and names are those of reviews and deliveries
            facts["kind"] = "product"
        elif self._is_listing:
            facts["kind"] = "listing"
        else:
            # A theme may name the site as the author of every page.
            site = (facts["site_name"] or "").casefold()
            person = next((name for name in authors if name.casefold() != site), None)
            facts["author"] = person or shown_author(self._view) or facts["author"]
            self._add_dates(facts)
            facts["kind"] = "article" if self._is_article(facts) else "other"
        return facts

    def _add_dates(self, facts: Metadata) -> None:
        shown = shown_dates(self._view, self._region)
        if stated := iso_date(facts["published"] or "", self._region):
            # A site that moves to a new system often declares the day of the move.
            seen = shown.get("published", stated)
            is_earlier = FIRST_YEAR <= seen[:10] < stated[:10]
            facts["published"] = seen if is_earlier else local_date(stated, seen)
        else:
            in_url = date_in_path(urlsplit(self._markup.url).path)
            found = shown.get("published") or in_url or shown.get("stray")
            facts["published"] = found or facts["published"]
        facts["modified"] = facts["modified"] or shown.get("modified")

    def _is_article(self, facts: Metadata) -> bool:
        if _THREAD_TYPE.search(self._markup.types):
            return False
        if self._says_article:
            return True
        view = self._view
        if self._is_home or sum(width(row.text) for row in view.below) < MIN_ARTICLE_LENGTH:
            return False
        # Publishing systems give each of these signs to plain pages too, but seldom two.
        signs = (
            facts["author"],
            facts["author"] and (facts["modified"] or not self._declared["author"]),
            self._markup.meta("og:type") == "article",
            view.headline is not None and is_within(view.headline, "article"),
        )
        return bool(facts["published"]) or sum(map(bool, signs)) > 1

    @property
    def _is_home(self) -> bool:
        """A site's first page, unless a query names an article, as in ``/?p=12``."""
        return urlsplit(self._markup.url)[2:4] == ("/", "") and not self._declared["published"]

    @cached_property
    def _says_article(self) -> bool:
        """Several articles are a list of them."""
        headlines = {self._markup.text(each.get("headline")) for each in self._markup.subjects}
        return bool(_ARTICLE_TYPE.search(self._markup.types)) and len(headlines - {None}) < 3

    @cached_property
    def _is_listing(self) -> bool:
        """Whether more of it is about other pages than is its own."""
        if self._says_article or _THREAD_TYPE.search(self._markup.types):
            return False
        if _LISTING_TYPE.search(self._markup.types):
            return True
        view = self._view
        own = sum(width(view.below[number].text) for number in view.paragraphs)
        if view.opens_with_other_pages() and not has_dateline(view, self._region):
            return True
        is_dated = self._declared["published"] and self._markup.meta("og:type") == "article"
        if own > sum(width(row.text) for row in view.below) * (0.2 if is_dated else 0.6):
            return False
        if has_dateline(view, self._region):
            return False
        teasers = [
            row.text
            for row in view.below
            if 2 * len(row.linked_text()) > len(row.text) > 10 or view.is_teaser(row.element)
        ]
        rest = sum(width(row.text) for row in view.below) - sum(map(width, teasers))
        is_priced = sum(map(has_money, teasers)) >= 2 * MIN_TEASERS
        return is_priced or (len(teasers) >= MIN_TEASERS and sum(map(width, teasers)) > rest)

    def _product(self) -> Product | None:
        markup, view, name = self._markup, self._view, self._headline.text
        titles, canonical = f"{self._title} | {name or ''}", self._declared["canonical"]
        nodes = own_nodes(markup, markup.json_ld, canonical, titles)
        nodes += own_nodes(markup, product_items(markup.tree), canonical, titles)
        is_tagged = re.fullmatch(r"(?:og:)?product(?:\.item)?", markup.meta("og:type") or "")
        if self._says_article and not (is_tagged or any("offers" in node for node in nodes)):
            return None
        price = shown_price(view, self._region)
        stated = stated_product(markup, nodes, self._region, price)
        if not (nodes or is_tagged or price or stated["price"]):
            return None
        shown = shown_product(view, name, price)
        if stated["price"] or stated["sku"] or is_tagged:
            is_product = True
        elif price is None:
            is_product = not self._is_listing and (
                can_be_bought(view) or stated["brand"] is not None
            )
        else:
            is_product = (bool(nodes) and not self._is_listing) or self._sells_at(price, shown)
        if not is_product:
            return None
        if stated["price"] and shown["price"] != stated["price"]:
            shown["currency"] = None
        known = {key: value for key, value in stated.items() if value is not None}
        return shown | known  # type: ignore[return-value]

    def _sells_at(self, price: Price, shown: Product) -> bool:
        """Whether a page with no structured data offers its own subject at this price."""
        if self._view.headline is None:
            is_near = False
        elif price.distance == 0 and price.is_alone:
            return True
        else:
            is_near = price.distance < NEAR_HEADLINE
        if price.has_rivals:
            return False
        if is_near and price.is_marked:
            return True
        if can_be_bought(self._view):
            return is_near or price.is_marked or not self._is_listing
        return bool(shown["sku"] or shown["in_stock"] is not None) and not self._is_listing
