"""Values that are in no element's text: in attributes, in JSON, and across a table."""

import json
from pathlib import Path

import pytest

from tests.commands import pagecrawl, summary_of

OFFERS = [{"@type": "Offer", "price": 9.5}, {"@type": "Offer", "price": 12}]
GRAPH = [
    {"@type": "WebSite", "name": "Shop"},
    {"@type": "Product", "name": "Jam", "offers": OFFERS},
]
PAGE = f"""<meta property=og:image content=jam.jpg><meta property=og:image:alt content=Jar>
<script type=application/ld+json>{json.dumps({"@graph": GRAPH})}</script>
<h1>Jam <small>new</small></h1><meta itemprop=sku content=J1><a href=items.json>All</a>
<img srcset="a.jpg 1x,\n b.jpg 2x">
<table><tr><th rowspan=2>Size<th colspan=2>Price<tr><th>net<th>gross
<tr><th rowspan=2>S<td>1<td>2<tr><td colspan=2>free</table>"""


@pytest.fixture
def shop(site):
    site.serve("/", PAGE)
    items = {"items": [{"id": 1, "tags": ["a"]}, {"id": 2}]}
    site.serve("/items.json", json.dumps(items), content_type="application/json")
    summary_of(site.url(), "--files", "json")
    return site


def extract(*arguments):
    result = pagecrawl("extract", "test.crawl", *arguments, "-o", "out.json")
    assert result.status == 0, result.err
    return json.loads(Path("out.json").read_text())


def test_attributes_and_pseudo_elements(shop):
    expected = {
        "[itemprop=sku]": "J1",
        "[property='og:image']": shop.url("/jam.jpg"),
        "[property='og:image']@content": shop.url("/jam.jpg"),
        "xpath://meta[@property='og:image']/@content": shop.url("/jam.jpg"),
        "[property='og:image:alt']": "Jar",
        "img@srcset": f"{shop.url('/a.jpg')} 1x, {shop.url('/b.jpg')} 2x",
        "h1::text": "Jam",
        "a::attr(href)": shop.url("/items.json"),
    }
    [row] = extract(*(f"f{n}={selector}" for n, selector in enumerate(expected)), "t[]=h1 ::text")
    assert list(row.values()) == [shop.url(), *expected.values(), ["Jam", "new"]]


def test_paths_into_json_ld_and_json(shop):
    fields = "a=json:Product.name", "b[]=json:offers.price", "c=json:Offer", "d=json:$.items[-1].id"
    page, document = extract(*fields)
    assert list(page.values()) == [shop.url(), "Jam", [9.5, 12], OFFERS[0], None]
    assert list(document.values()) == [shop.url("/items.json"), None, [], None, 2]
    rows = extract("--each", "json:items[*]", "id=json:id", "tags[]=json:tags")
    assert [(row["id"], row["tags"]) for row in rows] == [(1, ["a"]), (2, [])]


def test_a_table_as_rows(shop):
    shared = {"url": shop.url(), "name": "Jam new", "Size": "S"}
    assert extract("--table", "table", "name=h1") == [
        shared | {"Price net": "1", "Price gross": "2"},
        shared | {"Price net": "free", "Price gross": "free"},
    ]


@pytest.mark.parametrize(
    ("fields", "cause"), [([], "name a field"), (["a=json:b[c"], "not a path")]
)
def test_a_bad_request_is_named(fields, cause):
    result = pagecrawl("extract", "none.crawl", *fields)
    assert result.status == 2 and cause in result.err
