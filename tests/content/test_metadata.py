import json

import pytest

from tests.content.pages import ORIGIN, page_of

EXPECTED = {
    "description": "Jam & bread",
    "author": "Ann, Bo",
    "published": "2024-05-01",
    "modified": "2024-06-01T10:00:00Z",
    "image": ORIGIN + "/a/jam.jpg",
}


def json_ld(value):
    return f"<script type=application/ld+json>{json.dumps(value)}</script>"


GRAPH = [
    {"@type": "WebSite", "description": "The site"},
    {"@type": "Person", "@id": "#ann", "name": "Ann", "image": "ann.jpg"},
    {
        "@type": ["BlogPosting"],
        "description": "Jam &amp; bread",
        "author": [{"@id": "#ann"}, "Bo"],
        "datePublished": "May 1, 2024",
        "dateModified": "2024-06-01T10:00:00Z",
        "image": [{"@type": "ImageObject", "url": "jam.jpg"}],
    },
]


@pytest.mark.parametrize(
    "source",
    [
        json_ld({"@graph": GRAPH}),
        "<meta property=og:description content='Jam &amp; bread'><meta name=Author content=Ann>"
        "<meta name=author content=Bo><meta property=article:published_time content=2024-05-01>"
        "<meta property=article:modified_time content=2024-06-01T10:00:00Z>"
        "<meta property=og:image content=jam.jpg>",
        "<div itemscope><div itemprop=review itemscope><b itemprop=author>Cy</b></div>"
        "<p itemprop=author itemscope>By <b itemprop=name>Ann, Bo</b></p><img itemprop=image"
        " src=jam.jpg><time itemprop=datePublished datetime=2024-05-01>May</time>"
        "<meta itemprop=dateModified content=2024-06-01T10:00:00Z>"
        "<p itemprop=description>Jam &amp;\n bread</div>",
    ],
    ids=["JSON-LD", "meta tags", "microdata"],
)
def test_each_source_gives_every_field(source):
    assert page_of(source).metadata.items() >= EXPECTED.items()


def test_a_page_that_says_nothing():
    nothing = dict.fromkeys([*EXPECTED, "canonical", "headline", "site_name", "product"])
    nothing |= {"json_ld": [], "kind": "other"}
    assert page_of("<link rel=canonical href='javascript:x'>").metadata == nothing


def test_the_canonical_url_is_absolute():
    page = page_of("<base href=/x/><meta property=og:url content=/o><link rel=Canonical href=c>")
    assert page.metadata["canonical"] == ORIGIN + "/x/c"


@pytest.mark.parametrize("broken", ["[" * 100_000, "[" * 99 + "]" * 99])
def test_broken_json_ld_costs_only_itself(broken):
    page = page_of(f"<script type=application/ld+json>{broken}</script>" + json_ld({"author": "A"}))
    assert (page.metadata["author"], page.metadata["json_ld"]) == ("A", [{"author": "A"}])
    assert len(page.json_ld_errors) == 1


def test_json_ld_as_sites_write_it_can_be_written_again():
    source = '//<![CDATA[\n[{"a": "x\ny\\ud800", "b": NaN, "author": 5, "image": {}}];\n//]]>'
    page = page_of(f"<script type='Application/LD+JSON; charset=utf-8'>{source}</script>")
    assert page.metadata["json_ld"] == [{"a": "x\ny?", "b": None, "author": 5, "image": {}}]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ('{"name": "Jam", "tags": ["a",,],}', "Jam"),
        (
            '/* <![CDATA[ */ // by a plug-in\n{"name": /* ours */ "http://jam"} /* ]]> */',
            "http://jam",
        ),
        ('{"a": 1}\n{"name": "Jam"},', "Jam"),
        ('{"name": "Jam"}}', "Jam"),
        ('{"name": "Jam", "offers": {"price": 1}', "Jam"),
        ('{"sku": ,"a": "b"\n "name": "Jam", "new": True}', "Jam"),
        ("{&quot;name&quot;: &quot;Jam &amp; tea&quot;}", "Jam & tea"),
        ("{name: 'Ann's \"jam\"', @type: 'Product'}", 'Ann\'s "jam"'),
        (r'{"name": "Ann\'s \& C:\jam \x41\u00e9"}', "Ann's & C:\\jam Aé"),
        ('{"name": "A 12" pan, "the best", they say"}', 'A 12" pan, "the best", they say'),
        ('{\xa0"name":\xa0"Jam"}', "Jam"),
    ],
)
def test_a_slip_is_read_past_and_still_reported(source, name):
    page = page_of(f"<script type=application/ld+json>{source}</script>")
    assert (page.metadata["json_ld"][-1]["name"], len(page.json_ld_errors)) == (name, 1)


@pytest.mark.parametrize("source", ['{"price": 1,50}', '{"name": "Ja', '{"a": {{ b }}}', "Jam"])
def test_what_has_no_plain_meaning_is_left_out(source):
    assert page_of(f"<script type=application/ld+json>{source}</script>").metadata["json_ld"] == []
