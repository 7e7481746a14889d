import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.content.pages import ORIGIN, page_of
from tests.content.test_metadata import json_ld
from tests.properties import seeded

ANVIL = {"name": "Iron anvil", "price": 1299.5, "currency": "EUR", "in_stock": True}
ANVIL |= {"sku": "AN-1", "brand": "Acme"}
CARDS = "".join(
    f"<div class=card><a href=/{n}><img src=x>Rope {n}</a><p class=price>${n}.00</p>"
    "<button>Add to cart</button></div>"
    for n in range(1, 7)
)
ROPE = {"@type": "Product", "name": "Rope", "url": "/rope", "offers": {"price": 5}}
OFFER = {"price": "1.299,50", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
NODE = {"@type": "Product", "name": "Iron anvil", "sku": "AN-1", "brand": {"name": "Acme"}}


def product(source, lang="en", **how):
    head = f"<html lang={lang}><title>Iron anvil | Shop</title><p>Free shipping over $50"
    return page_of(f"{head}<h1>Iron anvil</h1>{source}{CARDS}", **how).metadata["product"]


@pytest.mark.parametrize(
    "source",
    [
        json_ld([ROPE, NODE | {"offers": OFFER, "isRelatedTo": ROPE}]),
        json_ld({"@graph": [NODE | {"offers": {"@id": "#o"}}, OFFER | {"@id": "#o"}]}),
        "<div itemscope itemtype=https://schema.org/Product><b itemprop=name>Iron anvil</b>"
        "<p itemprop=isRelatedTo itemscope itemtype=https://schema.org/Product><i itemprop=price>5"
        "</i></p><p itemprop=brand itemscope><i itemprop=name>Acme</i></p><i itemprop=sku>AN-1</i>"
        "<p itemprop=offers itemscope><del itemprop=price>1500</del><i itemprop=price>€1,299.50</i>"
        "<link itemprop=availability href=https://schema.org/InStock></div>",
        "<div vocab=https://schema.org/ typeof=Product><b property=name>Iron anvil</b><i"
        " property=brand>Acme</i><i property=sku>AN-1</i><p property=offers typeof=Offer><i"
        " property=price content=1299.50></i><i property=priceCurrency content=EUR></i><link"
        " property=availability href=https://schema.org/InStock></div>",
        "<meta property=product:price:amount content=1299,50><meta property=product:price:currency"
        " content=EUR><meta property=product:availability content='in stock'><meta"
        " property=product:brand content=Acme><meta property=product:sku content=AN-1>",
        "<p><s>1.500,00 €</s> 1.299,50 €<p>Auf Lager<p>Art.-Nr.: AN-1<p>Marke: Acme",
    ],
    ids=["JSON-LD", "references", "microdata", "RDFa", "OpenGraph", "visible"],
)
def test_each_source_gives_the_whole_product(source):
    assert product(source) == ANVIL


def test_ranges_and_variants():
    def price(more, shown="", **how):
        return product(json_ld(NODE | more) + shown, **how)["price"]

    assert price({"offers": {"lowPrice": 7, "highPrice": 9}}) == 7
    terms = [{"priceType": "https://schema.org/StrikethroughPrice", "price": 9}, {"price": 8}]
    assert price({"offers": {"priceSpecification": terms}}) == 8
    variants = [
        {"offers": {"price": n, "url": f"{ORIGIN}/p?v={n}", "availability": stock}}
        for n, stock in [(9, "InStock"), (6, "OutOfStock"), (8, "InStock")]
    ]
    group = {"@type": "ProductGroup", "hasVariant": variants}
    assert [price(group), price(group, "$9"), price(group, path="/p?v=6")] == [8, 9, 6]
    assert price({"offers": {"price": "0.00"}}) is None


@pytest.mark.parametrize(
    ("lang", "shown", "price", "currency"),
    [
        ("en", "<span class=old-price>$30</span><span class=price>$19.99</span>", 19.99, "USD"),
        ("en", "<span class=a>$20</span> <b>$12</b>", 12, "USD"),
        ("en", "<p>From $12.00 – $15.00", 12, "USD"),
        ("en", "<p>Was £30<p>Now £1,020<p>Save £10", 1020, "GBP"),
        ("en-CA", "<p class=price>$19<sup>99</sup>", 19.99, "CAD"),
        ("en", "<p>4 payments of $5<p>Price: $20.00", 20, "USD"),
        ("fr", "<p>1\u202f299,00\xa0€", 1299, "EUR"),
        ("fr", "<p>19€99", 19.99, "EUR"),
        ("de", "<p>UVP 30,- €<p>19,- €", 19, "EUR"),
        ("de-CH", "<p>CHF 1'299.50", 1299.5, "CHF"),
        ("sv", "<p>1 299 kr", 1299, "SEK"),
        ("en", "<p>1 299 kr", 1299, None),
        ("pt", "<p>R$ 1.299", 1299, "BRL"),
        ("ja", "<p>1,299円（税込）", 1299, "JPY"),
        ("en-IN", "<p>₹1,29,999", 129999, "INR"),
    ],
)
def test_the_current_price_as_it_is_shown(lang, shown, price, currency):
    found = product(f"<div>{shown}</div><button>Add to cart</button>", lang)
    assert (found["price"], found["currency"]) == (price, currency)


def test_sold_out():
    assert product("<p class=price>$5<p>Not in stock")["in_stock"] is False
    buy = "<p class=price>$5<p class={}>Sold out</p><button>Add to cart</button>"
    assert [product(buy.format(name))["in_stock"] for name in ("a", "badge")] == [False, None]


@pytest.mark.parametrize(
    "source",
    [
        "",
        json_ld(ROPE),
        json_ld({"@type": "ItemList", "itemListElement": [{"item": ROPE}]}),
        json_ld([ROPE | {"name": name, "url": None} for name in ("Rope", "Hook")]),
        "<p>The town paid $500 for it in the end, and the smith was glad of that.",
        "<div><a href=/hat>Hat</a> <b class=price>$3</b></div>",
        "<table>" + "<tr><td><a href=/hat>Hat</a><td class=price>$3" * 2 + "</table>",
        "<h2>Basic</h2><p class=price>$5<h2>Pro</h2><p class=price>$9",
    ],
)
def test_what_a_page_only_lists_or_mentions_is_not_its_product(source):
    assert product(source) is None


KEYS = "@type @id @graph name url offers price priceCurrency hasVariant sku author datePublished"
LEAVES = [None, True, -1, 2.5, 10**400, "", " ", "Product", "1,2.3,4", "http://[", "31.2.2020", "€"]
VALUES = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=12,
)


@seeded(200)
@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES))
def test_json_ld_of_any_shape_gives_facts_of_the_stated_types(node):
    facts = page_of(json_ld(node | {"@type": "Product"}) + "<p>SKU: A-1").metadata
    found = json.loads(json.dumps(facts["product"], allow_nan=False)) or {}
    assert found.get("price") is None or found["price"] > 0
    texts = *map(found.get, ("name", "sku", "currency")), facts["author"], facts["published"]
    assert all(text is None or text.strip() for text in texts)
