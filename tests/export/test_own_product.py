"""A field of one value is about the page's own product."""

import json

import pytest

from tests.commands import pagecrawl, summary_of


def product(name, price=None, **more):
    offer = {"@type": "Offer", "price": price} if price else {"lowPrice": 1}
    return {"@type": "Product", "name": name, "offers": offer, **more}


def listing(*items):
    return {"@type": "ItemList", "itemListElement": [{"item": item} for item in items]}


def extracted(site, blocks, *fields):
    scripts = (f"<script type=application/ld+json>{json.dumps(each)}</script>" for each in blocks)
    summary_of(site.page("/jam", title="Plum jam | Shop", body="".join(scripts)))
    row = pagecrawl("extract", "test.crawl", *fields, "--format", "jsonl").json
    return list(row.values())[1:]


@pytest.mark.parametrize("price", [5, None])
@pytest.mark.parametrize(
    "blocks",
    [
        lambda price: [product("Plum jam", price, isRelatedTo=product("Tea", 9))],
        lambda price: [listing(product("Tea", 9)), product("Our best", price)],
        lambda price: [[product("Tea", 9), product("Jam", 8)], product("Plum jam", price)],
        lambda price: [{"@graph": [product("Tea", 9), product("Ours", price, url="/jam")]}],
        lambda price: [listing(product("Tea", 9)), {"mainEntity": product("Ours", price)}],
        lambda price: [{"@type": "Product", "name": "Plum jam"}, product("Plum jam", price)],
    ],
)
def test_another_products_price_never_stands_in(site, blocks, price):
    fields = "a=json:Product.offers.price", "b=json:Offer.price", "c=json:offers.price"
    assert extracted(site, blocks(price), *fields) == [price] * 3


def test_the_others_can_be_asked_for(site):
    blocks = [product("Plum jam", 5, isRelatedTo=product("Tea", 9))]
    fields = "all[]=json:Product.name", "other=json:Product.isRelatedTo.name"
    assert extracted(site, blocks, *fields) == [["Plum jam", "Tea"], "Tea"]
    assert extracted(site, [listing(product("Tea", 9))], "first=json:Product.name") == ["Tea"]
