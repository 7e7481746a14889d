"""A page's own product: from JSON-LD, microdata, RDFa or OpenGraph, and then from what it shows."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pagecrawl.content.document import Product
from pagecrawl.content.facts.headlines import words_of
from pagecrawl.content.facts.prices import ROWS_BELOW, Price, amount_of, currency_of
from pagecrawl.content.facts.view import View, is_within, names_of
from pagecrawl.content.locales import Region
from pagecrawl.content.metadata import StructuredData
from pagecrawl.content.subjects import Node, flat, nodes_in, subjects_of, types_of
from pagecrawl.model.urls import resolve

ROWS_OF_BUY_BOX = 10
MAX_BUTTONS = 4  # a theme repeats its button for small screens, and in a bar that stays in view

_PRODUCT_TYPES = frozenset({"Product", "ProductGroup", "IndividualProduct", "ProductModel"})
_SOLD_TYPES = frozenset({"Book", "Car", "Vehicle"})  # products only if they are offered
_NOT_CURRENT = re.compile("Strikethrough|ListPrice|MSRP|SRP|Installment|MinimumAdvertised")
_AVAILABLE = re.compile("instock|limitedavailability|onlineonly|instoreonly|madetoorder|^available")
_UNAVAILABLE = re.compile("outofstock|soldout|discontinued|preorder|presale|backorder|^oos$")
_SOLD_OUT = re.compile(
    r"out of stock|sold out|not in stock|(?:currently|temporarily) unavailable|no longer available"
    r"|ausverkauft|nicht (?:mehr )?(?:auf lager|lieferbar|verfügbar|vorrätig)|rupture de stock"
    r"|épuisé|indisponible|agotado|sin stock|esaurito|non disponibile|esgotado|uitverkocht"
    r"|niet op voorraad|niedostępny|нет в наличии|在庫切れ|在庫なし|売り切れ|缺货|售罄|품절",
    re.I,
)
_IN_STOCK = re.compile(
    r"(?<!back )\bin stock|auf lager|lieferbar|vorrätig|en stock|disponibile|em estoque|op voorraad"
    r"|w magazynie|в наличии|在庫あり|有货|现货",
    re.I,
)
_BUY = re.compile(
    r"add to (?:\w+ )?(?:cart|bag|basket|trolley)|buy (?:it )?now"
    r"|in den (?:warenkorb|einkaufswagen)"
    r"|jetzt kaufen|ajouter au panier|(?:añadir|agregar) (?:al carrito|a la cesta)|comprar"
    r"|aggiungi al carrello|adicionar ao carrinho|in (?:de )?winkel(?:wagen|mand)|do koszyka"
    r"|do košíku|i varukorg|sepete ekle|в корзину|купить|カートに|加入购物车"
    r"|加入購物車|장바구니|^buy$",
    re.I,
)
_SKU = re.compile(
    r"(?:\b(?:sku|(?:item|product|article|stock|part) ?(?:code|no\b|number|#)|art(?:ikel)?[.-]* ?"
    r"n(?:r|ummer)|réf(?:érence)?|ref(?:erencia)?|código|codice|артикул|код товара)(?![^\W\d])"
    r"|商品番号|品番|货号)[ .:：#]*(?=\S*\d|(?-i:[A-Z]{3}))(\w[\w./-]{1,40}\w)",
    re.I,
)
_BRAND = re.compile(
    r"(?:brand|manufacturer|marke|hersteller|marque|marca|merk|marka|бренд|品牌|ブランド)"
    r" ?[:：\n]\s*([^\n:|]{2,40})$",
    re.I | re.M,
)


class Offer(NamedTuple):
    price: float | None
    currency: str | None
    in_stock: bool | None
    sku: str | None
    url: str | None


def own_nodes(
    markup: StructuredData, values: list[Any], canonical: str | None, titles: str
) -> list[Node]:
    """Those that describe the page's product. None do if it is one among several."""
    subjects = subjects_of(values, markup.url, canonical, titles)
    nodes = [
        node
        for node in subjects
        if types_of(node) & _PRODUCT_TYPES or (types_of(node) & _SOLD_TYPES and "offers" in node)
    ]
    if groups := [node for node in nodes if "hasVariant" in node]:
        nodes = groups
    names = {words_of(markup.text(node.get("name")) or "") for node in nodes} - {frozenset()}
    skus = {markup.text(node.get("sku")) for node in nodes}
    shared = frozenset.intersection(*names) if names else frozenset()
    if len(names) > 1 and len(skus - {None}) != 1 and len(shared & words_of(titles)) < 2:
        return []
    here = {urlsplit(each).path.rstrip("/") for each in (markup.url, canonical) if each}

    def is_elsewhere(node: Node) -> bool:
        name = words_of(markup.text(node.get("name")) or "")
        url = resolve(markup.url, markup.text(node.get("url")) or "")
        if url and node.get("url"):
            return urlsplit(url).path.rstrip("/") not in here and not name <= words_of(titles)
        return bool(name and titles.strip(" |")) and name.isdisjoint(words_of(titles))

    return [node for node in nodes if not is_elsewhere(node)]


def stated_product(
    markup: StructuredData, nodes: Sequence[Node], region: Region, shown: Price | None
) -> Product:
    """Of several offers: this URL's, else the one that is shown, else the cheapest in stock."""
    offers = [offer for node in nodes for offer in _offers(markup, node, region)]
    priced = [offer for offer in offers if offer.price] or offers
    tagged = _tagged_offer(markup, region)
    offer = min(
        priced,
        key=lambda each: (
            not (each.url == markup.url and "?" in markup.url),
            not (shown and each.price == shown.amount),
            each.currency != priced[0].currency,
            each.in_stock is False,
            each.price or 0,
        ),
        default=tagged,
    )

    def first(*keys: str) -> str | None:
        texts = (markup.text(node.get(key)) for key in keys for node in nodes)
        return next(filter(None, texts), None)

    in_stock = offer.in_stock
    if in_stock is None:
        known = [each.in_stock for each in (*offers, tagged) if each.in_stock is not None]
        in_stock = any(known) if known else None
    is_chosen = offer.url == markup.url and "?" in markup.url
    return Product(
        name=first("name"),
        price=offer.price or tagged.price,
        currency=offer.currency or tagged.currency,
        in_stock=in_stock,
        sku=(offer.sku if is_chosen else None) or first("sku") or offer.sku or tagged.sku,
        brand=first("brand", "manufacturer") or markup.meta("product:brand", "og:brand"),
    )


def shown_product(view: View, name: str | None, price: Price | None) -> Product:
    rows = [row for row in (*view.below[:ROWS_BELOW], *view.above[:3]) if len(row.text) < 100]
    texts = [" ".join(" ".join(run.text for run in row.runs).split()) for row in rows]
    own = "\n".join(
        t for t, row in zip(texts, rows, strict=True) if not view.is_teaser(row.element)
    )
    sold_out, in_stock = _SOLD_OUT.search(own), _IN_STOCK.search(own)
    # Themes keep a "Sold out" badge in every page, for a style to show.
    is_sold_out = sold_out and (
        not can_be_bought(view)
        or any(
            _SOLD_OUT.fullmatch(row.text)
            and not re.search("badge|hidden|label", view.names_around(row.element, 2))
            and not (view.is_teaser(row.element) or is_within(row.element, "li", "label"))
            for row in rows[:ROWS_OF_BUY_BOX]
        )
    )
    is_in_stock = in_stock and not (sold_out and sold_out.start() <= in_stock.start())
    sku, brand = _SKU.search(re.sub(r"(?<=[^\d])\n", " ", own)), _BRAND.search(own)
    return Product(
        name=name,
        price=price.amount if price else None,
        currency=price.currency if price else None,
        in_stock=True if is_in_stock else False if is_sold_out else None,
        sku=sku[1] if sku else None,
        brand=brand[1].strip() if brand else None,
    )


def can_be_bought(view: View) -> bool:
    """Whether the page has a button to buy with that is its own, and not one of many."""
    rows = (row for row in view.below[: 2 * ROWS_BELOW] if len(row.text) < 60)
    buttons = [row.element for row in rows if _BUY.search(row.text)] or [
        each
        for each in view.tree.iter("button", "input")
        if _BUY.search(f"{each.get('value', '')} {re.sub('[-_]', ' ', names_of(each))}")
    ]
    own = [each for each in buttons if "disabled" not in each.attrib and not view.is_teaser(each)]
    return 0 < len(own) <= MAX_BUTTONS


def _offers(markup: StructuredData, product: Node, region: Region) -> Iterator[Offer]:
    for variant in (product, *markup.nodes(product.get("hasVariant"))):
        outer = list(markup.nodes(variant.get("offers") or variant.get("Offers"))) or [variant]
        for group in outer:
            for offer in (*markup.nodes(group.get("offers")), group):
                terms = [
                    each
                    for each in nodes_in([offer.get("priceSpecification")])
                    if not _NOT_CURRENT.search(str(each.get("priceType")))
                ]
                keys = "price", "lowPrice", "minPrice"
                written = [each.get(key) for each in (offer, *terms) for key in keys]
                signs = [each.get("priceCurrency") for each in (offer, *terms, group)] + written
                currencies = (
                    currency_of(markup.text(each) or "", region) for each in signs if each
                )
                currency = next(filter(None, currencies), None)
                url = markup.text(offer.get("url") or variant.get("url"))
                yield Offer(
                    next(filter(None, (amount_of(each, currency) for each in flat(written))), None),
                    currency,
                    _in_stock(markup.text(offer.get("availability"))),
                    markup.text(offer.get("sku") or variant.get("sku")),
                    url and resolve(markup.url, url),
                )


def _tagged_offer(markup: StructuredData, region: Region) -> Offer:
    prices = "product:sale_price", "product:price", "og:price"
    currency = currency_of(markup.meta(*(f"{each}:currency" for each in prices)) or "", region)
    return Offer(
        amount_of(markup.meta(*(f"{each}:amount" for each in prices)), currency),
        currency,
        _in_stock(markup.meta("product:availability", "og:availability")),
        markup.meta("product:retailer_item_id", "product:sku"),
        None,
    )


def _in_stock(availability: str | None) -> bool | None:
    word = re.sub("[^a-z]", "", (availability or "").lower())
    return False if _UNAVAILABLE.search(word) else True if _AVAILABLE.search(word) else None
