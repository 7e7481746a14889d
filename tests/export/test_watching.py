"""`extract --changed` and `--history`."""

import json

import pytest

from pagecrawl import open_crawl
from tests.commands import pagecrawl, summary_of


def extract(*options):
    output = pagecrawl("extract", "test.crawl", *options, "--format", "jsonl")
    assert output.status == 0, output.err
    rows = [json.loads(line) for line in output.out.splitlines()]
    return [
        tuple(
            row[key].rpartition("/")[2] if key == "url" else row[key]
            for key in row
            if key != "fetched_at"
        )
        for row in rows
    ]


def product(name, price):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    facts = json.dumps({"@type": "Product", "name": name, "sku": name, "offers": offer})
    script = f"<script type=application/ld+json>{facts}</script>"
    return f"<title>{name}</title>{script}<h1>{name}</h1><p class=price>{price}</p>"


def day(site, *options, **prices):
    for name, price in prices.items():
        site.serve(f"/{name}", product(name, price)) if price else site.remove(f"/{name}")
    summary_of(site.url(), "--refresh", "--keep-runs", 9, *options)


@pytest.fixture
def shop(site):
    site.page("/", "/pan", "/pot", "/wok")
    day(site, pan=10, pot=20)
    return site


def test_old_and_new_values(shop):
    assert extract("price=.price", "--changed") == []
    assert "no earlier run" in pagecrawl("extract", "test.crawl", "a=h1", "--changed").err
    day(shop, pan=9, pot=None, wok=30)
    expected = [
        ("pan", "price", "10", "9"),
        ("pot", "price", "20", None),
        ("wok", "price", None, "30"),
    ]
    assert extract("price=.price", "--changed") == expected
    day(shop)
    csv = pagecrawl("extract", "test.crawl", "price=.price", "--changed")
    assert (csv.out, csv.err) == ("url,field,old,new\r\n", "")
    assert extract("price=.price", "--changed", "--since", 1) == expected
    assert "matched nothing" in pagecrawl("extract", "test.crawl", "a=.typo", "--changed").err


def test_a_product_counts_once_and_needs_no_selector(shop):
    shop.page("/", "/pan", "/pot", "/sale-pan", "/sale-pot")
    shop.serve("/sale-pan", product("pan", 10))
    day(shop)
    assert extract("--products", "--changed") == []
    shop.serve("/sale-pan", product("pan", 9))
    day(shop, pan=9)
    with open_crawl("test.crawl") as file:
        rows = list(file.extract(products=True, changed=True))
    assert rows == [{"url": shop.url("/pan"), "field": "price", "old": 10, "new": 9}]
    shop.serve("/sale-pot", product("pot", 20))
    day(shop, pot=None)
    assert extract("--products", "--changed") == []


@pytest.mark.parametrize("status", [403, 503])
def test_a_page_that_could_not_be_read_keeps_its_values(shop, status):
    shop.serve("/pan", status=status)
    day(shop, "--retries", 0, pot=19)
    assert extract("price=.price", "--changed") == [("pot", "price", "20", "19")]
    day(shop, pan=9, pot=20)
    expected = [("pan", "price", "10", "9"), ("pot", "price", "19", "20")]
    assert extract("price=.price", "--changed") == expected


def test_history(shop):
    day(shop, pan=9)
    day(shop)
    day(shop, pan=10, pot=None)
    series = [
        ("pan", 1, "10"),
        ("pot", 1, "20"),
        ("pan", 2, "9"),
        ("pan", 4, "10"),
        ("pot", 4, None),
    ]
    assert extract("price=.price", "--history") == series
    assert extract("price=.price", "--history", "--run", 2) == series[:3]
    with open_crawl("test.crawl") as file:
        rows = list(file.extract(products=True, history=True, include="pan"))
        assert rows[-1]["fetched_at"] == file.page(shop.url("/pan")).fetched_at.isoformat(
            "T", "seconds"
        )
    assert [row["price"] for row in rows] == [10, 9, 10]


@pytest.mark.parametrize("items", ["--each tr.a name=.name price=.price", "--table table"])
def test_rows_of_a_page_are_matched_by_name(site, items):
    for prices in ({"pan": 10, "pot": 20}, {"cup": 5, "pan": 10, "pot": 19}):
        rows = "".join(f"<tr class=a><td class=name>{k}<td class=price>{prices[k]}" for k in prices)
        site.serve("/", f"<table><tr><th>name<th>price{rows}</table>")
        day(site)
    assert [row[1:] for row in extract(*items.split(), "--changed")] == [
        ("cup", "name", None, "cup"),
        ("cup", "price", None, "5"),
        ("pot", "price", "20", "19"),
    ]
    assert extract(*items.split(), "--history")[-1][1:] == (2, "pot", "pot", "19")


@pytest.mark.parametrize(
    "options", ["a=h1 --since 1", "run=h1 --history", "a=h1 --changed --history"]
)
def test_what_cannot_be_done_is_refused(shop, options):
    assert pagecrawl("extract", "test.crawl", *options.split()).status == 2
