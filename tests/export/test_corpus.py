"""The exports that a text corpus is built from, and kept current with."""

import csv
import gzip
import json
import sys
from pathlib import Path

import pytest
from lxml import etree

from pagecrawl.cli import main
from pagecrawl.export.markdown import file_name
from pagecrawl.selection.options import COLUMNS
from tests.commands import pagecrawl, summary_of
from tests.content.pdfs import SCAN, pdf, printed


def export(*options, output="out.jsonl"):
    result = pagecrawl("export", "test.crawl", "-o", output, *options)
    assert result.status == 0, result.err
    return result.err


def rows(*options):
    export(*options)
    return [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]


def article(site, path, words, head=""):
    site.serve(path, f"<title>T</title>{head}<h1>On {path}</h1><p>{words}</p>")


@pytest.fixture
def blog(site):
    site.page("/", "/a", "/b", "/c", body="<p>Welcome</p>")
    ld = '<script type=application/ld+json>{"author": "Zoë"}</script>'
    article(site, "/a", "Some <b>bold</b> words", ld)
    article(site, "/b", "More words")
    article(site, "/c", "Last words")
    summary_of(site.url())
    return site


def test_fields_are_added_to_the_usual_ones(blog):
    [row] = rows("--fields", "markdown, metadata", "--fields", "url", "--include", "/a$")
    assert list(row) == [*COLUMNS, "markdown", "metadata"]
    assert row["markdown"] == "# On /a\n\nSome **bold** words\n"
    assert row["metadata"]["json_ld"] == [{"author": "Zoë"}]
    export("--fields", "metadata", "--include", "/a$", output="out.csv")
    [cells] = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert json.loads(cells["metadata"]) == row["metadata"]


def test_a_name_gets_what_it_says(blog):
    expected = rows()
    export(output="out.json")
    assert json.loads(Path("out.json").read_text()) == expected
    for name in ("out.jsonl", "out.json", "out.csv", "out.txt", "out.xml"):
        export(output=name)
        export(output=name + ".GZ")
        assert gzip.decompress(Path(name + ".GZ").read_bytes()) == Path(name).read_bytes()


def test_parquet(blog):
    parquet = pytest.importorskip("pyarrow.parquet")
    expected = rows("--fields", "metadata,links")
    export("--fields", "metadata,links", output="out.parquet")
    found = parquet.read_table("out.parquet").to_pylist()
    for row in found:
        row["metadata"]["json_ld"] = json.loads(row["metadata"]["json_ld"])
    assert found == expected
    export("--format", "chunks", output="chunks.parquet")
    assert parquet.read_table("chunks.parquet").to_pylist() == rows("--format", "chunks")


def test_parquet_without_the_extra_names_it(blog, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = pagecrawl("export", "test.crawl", "-o", "out.parquet")
    assert result.status == 1 and "pip install pyarrow" in result.err
    assert not list(Path().glob("*.par*")) + list(Path().glob(".*.part"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("export -o x.xlsx", "no .xlsx file"),
        ("export -o x.jsonl.zst", "only packing is gzip"),
        ("links -o x.yaml", "no .yaml file"),
        ("export --fields markdwon", "'markdwon' is not a field"),
        ("export --fields markdown --format urls", "--fields is only for"),
        ("export --prune", "--prune needs --changed"),
        ("export --since 1", "--since needs --changed"),
        ("export --format chunks --chunk-size 0", "--chunk-size must be"),
    ],
)
def test_what_cannot_be_done_is_refused(blog, command, cause):
    name, *options = command.split()
    result = pagecrawl(name, "test.crawl", *options)
    assert result.status == 2 and cause in result.err
    assert not list(Path().glob("x.*"))


def test_changed_and_prune_keep_a_folder_current(blog):
    export("--format", "markdown", "--changed", "--prune", output="md")
    assert "no earlier run" in export("--changed")
    Path("md/notes.md").write_text("mine")
    blog.page("/", "/a", "/b", "/c", "/d", body="<p>Welcome</p>")
    article(blog, "/a", "Some <b>bold</b> words<!-- 12 ms -->")
    article(blog, "/b", "Other words")
    blog.remove("/c")
    article(blog, "/d", "New words")
    summary_of(blog.url(), "--refresh")
    assert [row["url"] for row in rows("--changed")] == [blog.url(p) for p in ("/", "/b", "/d")]
    assert "1 gone page" in export("--format", "markdown", "--changed", "--prune", output="md")
    names = {file_name(blog.url(path)) for path in ("/", "/a", "/b", "/d")}
    assert {each.name for each in Path("md").iterdir()} == {*names, "notes.md"}
    assert "Other words" in Path("md", file_name(blog.url("/b"))).read_text()
    assert len(rows("--run", "1", "--include", "/c$")) == 1


def listed(*options):
    export(*options, output="map.xml")
    return [each.text for each in etree.parse("map.xml").iter("{*}loc")]


def test_a_copy_is_shown_under_its_canonical_url(site):
    site.page("/", "/a?utm_source=x", "/shoe", "/other")
    for path, words in [("/a?utm_source=x", "Red"), ("/shoe", "Red"), ("/other", "Blue")]:
        site.serve(path, f"<link rel=canonical href=/shoe><p>{words}")
    summary_of(site.url())
    expected = [site.url(path) for path in ("/", "/other", "/shoe")]
    assert [row["url"] for row in rows("--dedupe")] == listed() == expected
    assert site.url("/a?utm_source=x") in listed("--exclude", "shoe")


def test_a_sitemap_escapes_its_urls(site):
    site.fallback = lambda request: "text"
    site.page("/", "/a[1]|b?c=100%&amp;d=%20^")
    summary_of(site.url(), "--ignore-robots")
    assert listed()[1] == site.url("/a%5B1%5D%7Cb?c=100%25&d=%20%5E")


def test_an_export_of_mostly_empty_pages_says_so(site):
    site.serve("/", "<div id=root></div>")
    summary_of(site.url())
    assert "1 of 1 page have no text" in export()


def test_documents_reach_exports_and_a_bad_one_is_reported(site):
    pytest.importorskip("pypdfium2")
    site.page("/", "/a.pdf", "/b.pdf", "/c.md", "/d.png")
    site.serve("/a.pdf", pdf(printed("Tide tables")), content_type="application/pdf")
    site.serve("/b.pdf", pdf(SCAN), content_type="application/pdf")
    site.serve("/c.md", "# Notes\n\nOn *tides*", content_type="text/markdown")
    site.serve("/d.png", b"\x89PNG", content_type="image/png")
    summary_of(site.url(), "--files", "all")
    assert [(row["title"], row["text"]) for row in rows()[1:]] == [
        ("Tide tables", "Tide tables"),
        ("", ""),
        ("Notes", "Notes\nOn tides"),
    ]
    assert f"{site.url('/b.pdf')}: the PDF has no text" in export()
    assert site.url("/a.pdf") in pagecrawl("search", "test.crawl", "tables").out
    assert listed() == [site.url()]


@pytest.mark.parametrize(
    ("format", "output"), [("markdown", "# A\n\n*b*\n"), ("text", "A\nb\n"), ("raw", None)]
)
def test_get_writes_the_main_content(site, capsys, format, output):
    source = "<nav><a href=/>x</a></nav><h1>A</h1><p><i>b</i>"
    assert main(["get", site.serve("/", source), "--format", format]) == 0
    assert capsys.readouterr().out == (output or source)
