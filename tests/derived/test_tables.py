import json
import os
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from pagecrawl import open_crawl
from pagecrawl.content.readers import html as html_reader
from pagecrawl.derived import schema, workspace
from pagecrawl.derived.canonicals import canonical_urls
from pagecrawl.model.bodies import pack
from pagecrawl.model.config import Config
from pagecrawl.model.records import Rendering, Response, Visit
from pagecrawl.pools import passes
from pagecrawl.store.writer import CrawlWriter
from tests.commands import pagecrawl, summary_of
from tests.content.pdfs import SCAN, pdf, printed
from tests.sites import html

DB = "test.crawl"
COMMANDS = [
    ("report", DB, "-o", "r.html"),
    ("links", DB, "-o", "links.csv"),
    ("search", DB, "a"),
    ("changes", DB),
]


def sql(query):
    with closing(sqlite3.connect(DB, isolation_level=None)) as db:
        return db.execute(query).fetchall()


@pytest.fixture
def parsed(monkeypatch):
    """Each body that is parsed into a tree."""
    bodies, parse = [], html_reader.parse_html
    monkeypatch.setattr(passes, "SECONDS_BEFORE_POOL", 1000)
    monkeypatch.setattr(
        html_reader, "parse_html", lambda body, *more: bodies.append(body) or parse(body, *more)
    )
    return bodies


def run_every_command():
    for command in COMMANDS:
        assert pagecrawl(*command).status in (0, 3)


def test_all_commands_together_parse_each_body_once(site, parsed, monkeypatch):
    site.page("/", "/a/", "/b/", "/c")
    site.page("/a/", "next")
    site.page("/b/", "next")
    site.page("/c", body="one")
    summary_of(site.url())
    parsed.clear()
    run_every_command()
    assert len(parsed) == len(set(parsed)) == 3
    targets = sql("SELECT target FROM links WHERE text = 'next' ORDER BY 1")
    assert targets == [(site.url("/a/next"),), (site.url("/b/next"),)]

    site.page("/c", body="two")
    summary_of(site.url(), "--refresh")
    parsed.clear()
    run_every_command()
    assert parsed == [html(body="two").encode()]

    for stage in ("links", "text"):
        parsed.clear()
        monkeypatch.setitem(schema.VERSIONS, stage, "another")
        pagecrawl("links", DB)
        assert len(parsed) == (3 if stage == "links" else 0)
        parsed.clear()
        assert pagecrawl("search", DB, "two", "--json").json
        assert len(parsed) == 3


def test_links_reads_no_text_and_leaves_no_thin_metadata(site, monkeypatch):
    for word in ("quince", "damson"):
        summary_of(site.page("/", "/dead", body=f"<p>{word}</p>"))
        with monkeypatch.context() as patch:
            patch.delattr(html_reader.HtmlDocument, "layout")
            assert pagecrawl("links", DB, "--processes", "0").status == 3
        assert sql("SELECT target FROM links") == [(site.url("/dead"),)]
        with pytest.raises(sqlite3.OperationalError):
            sql("SELECT url FROM metadata")
        assert pagecrawl("search", DB, word, "--json").json
        pagecrawl("links", DB)
        assert sql("SELECT url, pagerank FROM metadata") == [(site.url(), 1)]
        assert sql("SELECT count(*) FROM links") == [(1,)]


def test_only_top_works_out_the_facts_and_no_thin_ones_show_before(site, monkeypatch):
    site.serve("/", "<title>Plums</title><h1>Plums</h1><p>By Ada Byron</p><p>Stone them.</p>")
    summary_of(site.url())
    with monkeypatch.context() as patch:
        patch.delattr("pagecrawl.content.facts.read_facts")
        run_every_command()
    assert sql("SELECT title FROM metadata") == [("Plums",)]
    with pytest.raises(sqlite3.OperationalError):
        sql("SELECT author FROM metadata")
    index = sql("SELECT generation FROM derived_state")
    for version in ("one", "another"):
        monkeypatch.setitem(schema.VERSIONS, "facts", version)
        pagecrawl("top", DB, "linked")
        run_every_command()
        assert sql("SELECT headline, author FROM metadata") == [("Plums", "Ada Byron")]
    assert sql("SELECT generation FROM derived_state") == index


@pytest.mark.parametrize("command", [COMMANDS[1], COMMANDS[3]])
def test_what_no_run_has_is_forgotten(site, command):
    for number in range(6):
        site.page("/", f"mailto:{number}@site.test")
        summary_of(site.url())
        pagecrawl(*command)
    assert sql("SELECT count(*) FROM derived_documents") == [(2,)]
    assert sql("SELECT count(*) FROM derived_urls") == [(3,)]


def test_the_commands_agree_with_the_crawl_on_what_a_link_is(site):
    site.serve("/", html(), headers={"Refresh": "5; url=/a", "Link": '</b>; rel="next"'})
    site.serve("/a", html(), headers={"Refresh": "0; url=/dead"})
    site.page("/b", body=f"<p>See {site.url('/lost')}.</p>")
    assert summary_of(site.url(), "--text-links")["failed"] == 2
    pagecrawl("links", DB, "-o", "links.jsonl")
    with open("links.jsonl") as file:
        found = {(row["source"], row["target"]) for row in map(json.loads, file)}
    assert found == {(site.url("/a"), site.url("/dead")), (site.url("/b"), site.url("/lost"))}
    linked = pagecrawl("top", DB, "linked", "--json").json
    assert [row["url"] for row in linked] == [site.url("/a"), site.url("/b")]


def test_the_views_hold_what_an_audit_asks_for(site):
    head = (
        "<html lang=de><title>Start</title><meta name=description content=Kurz>"
        "<link rel=alternate hreflang=en href=/en><script type=application/ld+json>{</script>"
        '<script type=application/ld+json>{"@type": "Article", "author": "\\ud800"}</script>'
    )
    body = "<h1>Eins</h1><h1>Zwei</h1><img src=a.png><img src=b.png alt=''>"
    links = "<a href=/old#x rel=nofollow>Alt</a><a href=/old#x rel=nofollow>Alt</a><a href=/old>"
    site.serve("/", head + body + links, headers={"Link": "</start>; rel=canonical"})
    site.redirect("/old", "/new")
    site.page("/new")
    summary_of(site.url())
    pagecrawl("top", DB, "linked")
    [row] = sql(
        "SELECT title, description, lang, h1s, canonical, hreflang, images_without_alt,"
        " json_array_length(json_ld_errors) FROM metadata WHERE title > ''"
    )
    hreflang = f'{{"en":"{site.url("/en")}"}}'
    assert row == ("Start", "Kurz", "de", '["Eins","Zwei"]', site.url("/start"), hreflang, 1, 1)
    assert sql("SELECT anchor, nofollow, count, destination FROM links WHERE text = 'Alt'") == [
        ("x", 1, 2, site.url("/new"))
    ]
    assert sql("SELECT count(*) FROM links WHERE tag = 'img' AND NOT navigates") == [(2,)]


def test_a_users_own_table_of_the_same_name_is_left_alone(site):
    summary_of(site.page("/", body="word"))
    sql("CREATE TABLE metadata AS SELECT 'mine'")
    run_every_command()
    assert sql("SELECT * FROM metadata") == [("mine",)]


def test_the_log_does_not_grow_with_the_tables(site, monkeypatch):
    monkeypatch.setattr(workspace, "ROWS_A_TRANSACTION", 1)
    monkeypatch.setattr(workspace, "SECONDS_BETWEEN_FOLDS", -1)
    pages = [site.page(f"/{number}", body=os.urandom(20_000).hex(" ", 4)) for number in range(30)]
    summary_of(site.page("/", *pages))
    before = os.path.getsize(DB)
    with open_crawl(DB) as file:
        file.search("word")
        assert os.path.getsize(f"{DB}-wal") < (os.path.getsize(DB) - before) / 3


def test_a_copy_is_shown_under_its_canonical_url(site):
    def page(path, canonical, text, head=""):
        link = f'<link rel=canonical href="{canonical}">'
        return site.serve(path, f"<title>{path}</title>{link}{head}<p>{text}</p>")

    pages = [
        page("/products/shoe", "/products/shoe", "red shoe"),
        page("/s?utm=x", "/products/shoe", "red shoe"),
        page("/s", "/moved", "red shoe"),
        page("/page2", "/products/shoe", "blue shoe"),
        page("/hat", "/missing", "hat"),
        page("/ping", "/pong", "ball"),
        page("/pong", "/ping", "ball"),
        page("/cap", "/hidden", "cap"),
        page("/hidden", "/hidden", "cap", "<meta name=robots content=noindex>"),
        site.redirect("/moved", "/products/shoe"),
    ]
    summary_of(site.page("/", *pages))
    with open_crawl(DB) as file:
        assert canonical_urls(file) == {pages[1]: pages[0], pages[2]: pages[0]}
        assert [hit.url for hit in file.search("red")] == [pages[0]]
        assert [hit.url for hit in file.search("blue")] == [pages[3]]


def test_documents_reach_search_links_and_changes(site):
    pytest.importorskip("pypdfium2")

    def publish(fruit):
        document = pdf(printed(f"All about the {fruit}"), link=site.url("/gone"))
        site.serve("/a.pdf", document, content_type="application/pdf")
        summary_of(site.page("/", "/a.pdf", "/scan.pdf", "/b.md"), "--files", "pdf,md")

    site.serve("/scan.pdf", pdf(SCAN), content_type="application/pdf")
    site.serve("/b.md", "# Medlars\n\nEat them late.", content_type="text/markdown")
    publish("quince")
    assert pagecrawl("search", DB, "quince", "--json").json[0]["url"] == site.url("/a.pdf")
    assert pagecrawl("search", DB, "late", "--json").json[0]["title"] == "Medlars"
    assert site.url("/scan.pdf") in pagecrawl("search", DB, "nothing").err
    assert sql("SELECT source FROM links WHERE target LIKE '%/gone'") == [(site.url("/a.pdf"),)]
    publish("damson")
    assert pagecrawl("changes", DB, "--json").json["edited"] == [site.url("/a.pdf")]


def test_a_rendered_page_is_read_as_rendered():
    def body(text):
        return pack(text), sha256(text).digest(), len(text)

    for word in (b"first", b"second"):
        rendering = Rendering(*body(b"<p>The %s text</p>" % word), settled=True)
        response = Response(200, (), "text/html", "utf-8", *body(b"<p>shell"), rendering=rendering)
        writer = CrawlWriter(DB, ["http://site.test/"], Config())
        writer.record(Visit("http://site.test/", "page", response=response))
        writer.close(1, "finished")
        assert pagecrawl("search", DB, word.decode(), "--json").json
    assert not pagecrawl("search", DB, "shell", "--json").json
    assert pagecrawl("changes", DB, "--json").json["edited"] == ["http://site.test/"]


def test_a_link_leads_where_the_crawl_took_it_without_its_stripped_parameters(site):
    site.page("/", "/a?utm_source=x", "/dead?utm_medium=y")
    site.page("/a")
    summary_of(site.url(), "--strip-param", "utm_*")
    output = pagecrawl("links", DB, "-o", "links.csv")
    assert (output.status, "0 unchecked" in output.err) == (3, True)
    assert pagecrawl("top", DB, "linked", "--json").json == [{"url": site.url("/a"), "links": 1}]
