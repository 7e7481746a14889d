import json
import random
import sqlite3
from contextlib import closing

import pytest

from pagecrawl.cli import main
from pagecrawl.content.text import Cleaner
from pagecrawl.selection.duplicates import fingerprint_of, first_of_each
from tests.content.pages import page_of
from tests.content.test_article_facts import STORY

PAGES = {
    "/all/anvil": "<h1>Anvil</h1><p class=price>$5<p>SKU: A-1<p class=colour>red",
    "/anvil": "<h1>Anvil</h1><p class=price>$5<p>SKU: A-1<p class=colour>red",
    "/new": f"<h1>New</h1><p>By Ann Lee, 1 January 2026{STORY}",
    "/new?print": f"<h1>New</h1><p>By Ann Lee, 1 January 2026{STORY}",
    "/old": f"<h1>Old</h1><p>31 December 2025{STORY}",
    "/rope": "<h1>Rope</h1><p class=price>$7<p>Made of hemp.<p class=color>tan",
    "/rope2": "<h1>Rope</h1><p class=price>$7<p>Made of nylon.",
}


@pytest.fixture
def rows(site, capsys):
    for path, source in PAGES.items():
        site.serve(path, source)
    site.serve("/", "".join(f"<p><a href={path}>Go to the page {path}</a>" for path in PAGES))
    assert main([site.url(), "--sequential", "--db", "site.crawl", "-q"]) == 0

    def run(command, *arguments, columns=()):
        capsys.readouterr()
        assert main([command, "site.crawl", *arguments, "--format", "jsonl"]) == 0
        found = map(json.loads, capsys.readouterr().out.splitlines())
        return [(row["url"].removeprefix(site.origin), *map(row.get, columns)) for row in found]

    return run


def test_a_row_for_each_product_with_fallback_selectors(rows):
    fields = "colour=.colour", "colour=.color", "sku=h1"
    assert rows("extract", *fields, "--products", columns=["price", "colour", "sku"]) == [
        ("/anvil", 5, "red", "A-1"),
        ("/rope", 7, "tan", "Rope"),
        ("/rope2", 7, None, "Rope"),
    ]


def test_a_row_for_each_article(rows):
    found = rows("extract", "--articles", columns=["headline", "author", "published"])
    assert found == [("/new", "New", "Ann Lee", "2026-01-01"), ("/old", "Old", None, "2025-12-31")]


def test_choosing_pages_by_kind_and_date(rows):
    assert rows("export", "--kind", "listing") == [("/",)]
    assert rows("export", "--published-since", "2026-01-01", "--dedupe") == [("/new",)]
    assert len(rows("extract", "a=h1", "--kind", "listing,product")) == 5


@pytest.mark.parametrize("option", ["--kind", "--published-since"])
def test_a_bad_choice_is_named(rows, option, capsys):
    assert main(["export", "site.crawl", option, "news"]) == 2
    assert f"{option}: 'news'" in capsys.readouterr().err


def test_the_view_has_the_facts(rows):
    assert main(["top", "site.crawl", "words"]) == 0
    query = "SELECT kind, headline, json_extract(product, '$.price') FROM metadata WHERE url LIKE ?"
    with closing(sqlite3.connect("site.crawl")) as db:
        assert db.execute(query, ["%/rope"]).fetchall() == [("product", "Rope", 7)]


def prose(seed):
    words = [a + b for a in ("har", "fer", "win", "sai", "doc") for b in ("bour", "ry", "ter", "l")]
    return " ".join(random.Random(seed).choices(words, k=80))


def kept(sources):
    return len(list(first_of_each((fingerprint_of(page_of(s), Cleaner()), s) for s in sources)))


def test_near_copies_go():
    text = prose(0).split()
    copies = [" ".join([*text[: 8 * n], "(dpa)", *text[8 * n :]]) for n in range(10)]
    assert kept([f"<p>{each}" for each in copies] + [f"<p>{prose(0)}<p>(afp)"]) == 1
    assert kept(f"<p>{prose(seed)}" for seed in range(50)) == 50


@pytest.mark.parametrize(
    "record",
    [
        "<p>{text} It weighs {n} kg.",
        "<p>{text}<p>Colour: {word}",
        "<h1>Shirt ({word})</h1><p>{text}",
        "<h1>Shirt</h1><p class=price>$5<p>{text} It is {word}.",
        "<meta property=product:price:amount content={n}><p>{text}",
    ],
)
def test_records_that_differ_in_a_value_stay(record):
    values = enumerate(["red", "green", "blue"], 1)
    assert kept(record.format(text=prose(0), n=n, word=word) for n, word in values) == 3
