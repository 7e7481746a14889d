import csv
import gzip
import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from lxml import etree
from warcio import ArchiveIterator
from werkzeug import Response

from pagecrawl.cli import main
from pagecrawl.export import sitemap
from pagecrawl.export.markdown import file_name
from pagecrawl.model.records import Visit
from pagecrawl.pools import passes
from pagecrawl.selection.options import COLUMNS


def crawl(*seeds):
    assert main([*seeds, "--sequential", "--db", "site.crawl", "-q"]) == 0


def serve_stories(site, slogan="Fresh every day"):
    menu = "".join(f"<li><a href=/{path}>Go {path}</a>" for path in [*"12345", "copy", "gone"])
    for path, n in [("", 0), ("copy", 1), *((n, n) for n in range(1, 6))]:
        body = f"<ul>{menu}</ul><h1>Story {n}</h1><p>Words {n}</p><div>{slogan}</div><!--{path}-->"
        site.serve(f"/{path}", f"<html lang=en><title>=Title {n}</title>{body}")
    return site.url()


@pytest.fixture
def stories(site):
    crawl(serve_stories(site))
    site.stop()
    return site


@pytest.fixture
def export(capsys):
    def run(*options):
        capsys.readouterr()
        assert main(["export", "site.crawl", *options]) == 0
        return capsys.readouterr().out.splitlines()

    return run


def locations(path):
    return [each.text for each in etree.parse(path).iter("{*}loc")]


def test_jsonl_and_csv(stories, export):
    rows = [json.loads(line) for line in export("--format", "jsonl")]
    fetched_at = rows[2].pop("fetched_at")
    assert abs(datetime.now(UTC) - datetime.fromisoformat(fetched_at)).days == 0
    assert len(rows) == 7
    assert rows[2] == {
        "url": stories.url("/2"),
        "status": 200,
        "content_type": "text/html",
        "depth": 1,
        "referrer": stories.url(),
        "title": "=Title 2",
        "lang": "en",
        "text": "Story 2\nWords 2",
    }
    export("-o", "pages.csv")
    with open("pages.csv", newline="", encoding="utf-8") as file:
        row = list(csv.DictReader(file))[2]
    assert (tuple(row), row["title"], row["text"]) == (COLUMNS, "'=Title 2", "Story 2\nWords 2")


def test_filters_and_text_options(stories, export):
    def paths(*options):
        return [url.rpartition("/")[2] for url in export("--format", "urls", *options)]

    assert paths() == ["", *"12345", "copy"]
    assert paths("--include", "/[1-3]$", "--include", "copy", "--exclude", "2$") == [*"13", "copy"]
    assert paths("--status", "301,4xx") == ["gone"]
    assert paths("--dedupe") == ["", *"12345"]
    assert len(export("--dedupe")) == 6
    assert json.loads(export("--status", "404")[0])["text"] == ""
    assert "Fresh every day" in export("--full-text")[0]
    assert json.loads(export("--keep", "h1, div", "--drop", "div")[0])["text"] == "Story 0"


@pytest.mark.parametrize(("selector", "warns"), [("#typo", True), ("h1", False)])
def test_a_keep_that_matches_nothing_gets_a_warning(stories, capsys, selector, warns):
    assert main(["export", "site.crawl", "--keep", selector]) == 0
    assert (f"--keep {selector} matched nothing" in capsys.readouterr().err) == warns


def test_each_site_has_its_own_boilerplate(make_site, export):
    one, other, tiny = make_site(), make_site(), make_site()
    tiny.page("/", body="<h1>Tiny</h1><div>Fresh every day</div>")
    crawl(serve_stories(one), serve_stories(other, "Since 1949"), tiny.url())
    texts = {row["url"]: row["text"] for row in map(json.loads, export())}
    assert texts[one.url()] == texts[other.url()] == "Story 0\nWords 0"
    assert texts[tiny.url()] == "Tiny\nFresh every day"


def test_the_pool_writes_the_same(stories, export, monkeypatch):
    monkeypatch.setattr(passes, "SECONDS_BEFORE_POOL", -1)
    assert export("--dedupe", "--processes", "2") == export("--dedupe", "--processes", "0")


def test_markdown_files(stories, export):
    export("--format", "markdown", "-o", "out/pages")
    assert len(os.listdir("out/pages")) == 7
    text = Path("out/pages", file_name(stories.url("/2"))).read_text()
    assert text.startswith(f'---\nurl: "{stories.url("/2")}"\ntitle: "=Title 2"\n')
    assert text.endswith("\n---\n\n# Story 2\n\nWords 2\n")


def test_markdown_names_are_safe_and_distinct():
    paths = ["?a+b", "?a*b", "docs", "docs/", "docs/logo.png", "A", "a", "a.html", "CON", "nul.txt"]
    paths += ["x" * 300 + "1", "x" * 300 + "2", "%E6%97%A5" * 99, "..%2F..%2Fup", "%00%5C:", "%FF"]
    urls = [f"http://site.test/{path}" for path in paths]
    names = [
        file_name(url) for url in [*urls, "https://site.test/a", "http://con/", "http://aux.a/"]
    ]
    assert len({name.casefold() for name in names}) == len(names)
    for name in names:
        assert re.fullmatch(r"\w[\w-]*-[0-9a-f]{16}\.md", name)
        assert len(name.encode()) <= 120


@pytest.mark.parametrize("name", ["site.warc", "site.warc.gz"])
def test_warc_headers_agree_with_the_body(site, export, name):
    body = b"<p>caf\xe9" * 50
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "id=secret", "X-Name": "caf\xe9"}
    site.page("/", "/packed", "/chunked", "/gone")
    site.serve("/packed", gzip.compress(body), headers=headers)
    site.handle("/chunked", lambda request: Response(iter([body]), content_type="text/html"))
    crawl(site.url())
    export("-o", name, "--status", "200,404")
    subprocess.run([sys.executable, "-m", "warcio.cli", "check", name], check=True)
    bodies = {}
    with open(name, "rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            assert record.rec_headers.protocol == "WARC/1.1"
            if record.rec_type == "response":
                http, stored = record.http_headers, record.raw_stream.read()
                assert record.rec_headers["WARC-Payload-Digest"]
                assert http["Content-Length"] == str(len(stored))
                assert not (http["Content-Encoding"] or http["Transfer-Encoding"])
                assert "secret" not in str(http)
                bodies[record.rec_headers["WARC-Target-URI"]] = stored
    assert bodies[site.url("/packed")] == bodies[site.url("/chunked")] == body
    assert len(bodies) == 4
    assert Path(name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_sitemap_leaves_out_noindex(site, export):
    site.page("/", "/?a=1&amp;b=2", "/private")
    site.serve("/?a=1&b=2", "a", headers={"Last-Modified": "Wed, 01 May 2024 10:00:00 GMT"})
    site.serve("/private", "<meta name=robots content=noindex>")
    crawl(site.url())
    export("--format", "sitemap", "-o", "sitemap.xml")
    assert locations("sitemap.xml") == [site.url(), site.url("/?a=1&b=2")]
    assert "<lastmod>2024-05-01T10:00:00+00:00</lastmod>" in Path("sitemap.xml").read_text()


def test_sitemap_splits_at_50000():
    visits = [Visit(f"http://site.test/{n}", "page") for n in range(50_001)]
    sitemap.write_sitemap("whole.xml", visits[:-1], None)
    assert len(locations("whole.xml")) == 50_000
    sitemap.write_sitemap("map.xml", visits, None)
    assert locations("map.xml") == ["http://site.test/map-1.xml", "http://site.test/map-2.xml"]
    assert locations("map-1.xml") + locations("map-2.xml") == [visit.url for visit in visits]


def test_sitemap_splits_by_size(stories, export, monkeypatch, capsys):
    monkeypatch.setattr(sitemap, "MAX_SIZE", 250)
    export("-o", "map.xml", "--base-url", "https://site.test/maps/")
    assert locations("map.xml")[1] == "https://site.test/maps/map-2.xml"
    assert main(["export", "site.crawl", "--format", "sitemap"]) == 2
    assert capsys.readouterr().out == ""


def test_bad_options_leave_the_old_file(stories, capsys):
    Path("out").write_text("old")
    for options, cause in [
        (["--keep", "p["], "'p['"),
        (["--include", "("], "--include"),
        (["--status", "ok"], "--status"),
        (["--processes", "-1"], "--processes"),
        (["--format", "markdown"], "cannot make the folder out"),
    ]:
        assert main(["export", "site.crawl", "-o", "out", *options]) != 0
        assert cause in capsys.readouterr().err
        assert Path("out").read_text() == "old"
