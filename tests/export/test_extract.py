import json
from pathlib import Path

import pytest

from pagecrawl.cli import main
from pagecrawl.pools import passes

SHOP = """<title> The
shop</title><base href="/shop/"><link rel=next href="2#top">
<script type="application/ld+json">{"a": 1}</script>
<div class=item id=a><a href=anvil>An<b>vil</b></a><p
class=price>=1 <i>EUR</i><script>x</script></p></div>
<div class=item id=b><a href="mailto:a@site.test">Rope</a></div><a href=/notes>notes</a>"""


@pytest.fixture
def extract(site, capsys):
    site.serve("/", SHOP)
    site.serve("/notes", "plain", content_type="text/plain")
    assert main([site.url(), "--sequential", "--db", "site.crawl", "-q"]) == 0

    def run(*arguments):
        capsys.readouterr()
        assert main(["extract", "site.crawl", *arguments]) == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("name", ["out.JSONL", "out.ndjson"])
def test_the_name_of_the_file_chooses_the_format(extract, name):
    extract("title=title", "-o", name)
    assert json.loads(Path(name).read_text())["title"] == "The shop"


def test_fields(site, extract):
    fields = {
        "title=title": "The shop",
        "price=.price": "=1 EUR",
        "item=.item": "Anvil =1 EUR",
        "next=link[rel=next]@href": site.url("/shop/2#top"),
        "mail=a[href$='@site.test']": "Rope",
        "data=script": '{"a": 1}',
        "ids[]=.item@id": ["a", "b"],
        "n=xpath:count(//a)": 3,
        "half=xpath:1 div 2": 0.5,
        "nan=xpath:number(//title)": None,
        "has=xpath:boolean(//table)": False,
        "link=xpath://a/@href": site.url("/shop/anvil"),
        "word=xpath://a[re:test(., '^R[o]')]/text()": "Rope",
    }
    row = json.loads(extract(*fields, "--format", "jsonl").out)
    assert list(row.values()) == [site.url(), *fields.values()]


def test_a_row_for_each_item(site, extract):
    out, err = extract("--each", ".item", "id=@id", "url=a@href", "price=.price")
    assert out.splitlines() == [
        "page_url,id,url,price",
        f"{site.url()},a,{site.url('/shop/anvil')},'=1 EUR",
        f"{site.url()},b,mailto:a@site.test,",
    ]
    assert err == ""


def test_on_the_pool(site, extract, monkeypatch):
    site.serve("/notes", "<title>Notes</title>")
    main([site.url(), "--sequential", "--db", "site.crawl", "-q"])
    monkeypatch.setattr(passes, "SECONDS_BEFORE_POOL", -1)
    assert extract("t=title", "--processes", "1").out.splitlines()[2].endswith("/notes,Notes")


def test_a_selector_that_matched_nothing_gets_a_warning(extract):
    (warning,) = extract("a=title", "b=.nothing").err.splitlines()
    assert "b=.nothing matched nothing" in warning
    (warning,) = extract("a=title", "--each", "tr").err.splitlines()
    assert "--each tr matched nothing" in warning


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["title"], "NAME=SELECTOR"),
        (["a=p["], "field a: 'p['"),
        (["a=p::before"], "field a"),
        (["a=svg|p"], "field a"),
        (["a=xpath://p["], "'//p['"),
        (["a=xpath://p[b[unknown(.)]]"], "unknown"),
        (["a=//a/@href"], "write xpath://a/@href"),
        (["a=p", "--each", "//li"], "write xpath://li"),
        (["url=p", "page_url=h1"], "two columns"),
        (["a=p", "--each", ">"], "'>'"),
    ],
)
def test_a_bad_field_is_named_before_any_work(arguments, cause, capsys):
    assert main(["extract", "missing.crawl", *arguments]) == 2
    assert cause in capsys.readouterr().err
