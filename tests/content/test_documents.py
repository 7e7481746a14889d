import json
import sys

import pytest

from pagecrawl.content.readers import is_readable
from pagecrawl.content.readers import pdf as pdf_reader
from tests.content.pages import ORIGIN, page_of
from tests.content.pdfs import ENCRYPTED, SCAN, pdf, printed

LONG = "The first line of this paragraph fills the whole column, and so it runs"


def pdf_page(body):
    pytest.importorskip("pypdfium2")
    return page_of(body, "application/pdf")


def test_the_text_title_links_and_metadata_of_a_pdf():
    info = "/Title(Tide tables) /Author(Harbour office) /CreationDate(D:20240501100000+02'00')"
    pages = printed("Tides", LONG, "on."), printed("# Second <b>")
    page = pdf_page(pdf(*pages, info=info, link="../c#d"))
    assert page.text == f"Tides\n{LONG} on.\n# Second <b>"
    assert page.markdown == f"Tides\n\n{LONG} on.\n\n\\# Second \\<b>\n"
    assert (page.title, page.links, page.problem) == ("Tide tables", [ORIGIN + "/c"], None)
    assert page.metadata["author"] == "Harbour office"
    assert page.metadata["published"] == "2024-05-01T10:00:00+02:00"


@pytest.mark.parametrize(
    ("body", "text", "problem"),
    [
        (pdf(SCAN), "", "has no text: it may be scanned"),
        (pdf(printed("Cover"), SCAN), "Cover", "1 of the PDF's 2 pages have no text"),
        (pdf(printed("Secret"), trailer=ENCRYPTED), "", "is encrypted"),
        (pdf(printed("Cut"))[:60], "", "is damaged"),
        (b"", "", "is damaged"),
    ],
    ids=["scanned", "partly scanned", "encrypted", "cut", "empty"],
)
def test_a_pdf_that_cannot_be_read_says_why(body, text, problem):
    page = pdf_page(body)
    assert (page.text, page.title, page.links) == (text, text, [])
    assert problem in page.problem


@pytest.mark.parametrize(
    ("end", "problem"), [("os._exit(9)", "crashed its reader"), ("time.sleep(60)", "over 2 s")]
)
def test_a_reader_that_fails_costs_only_the_pages_left(tmp_path, monkeypatch, end, problem):
    lines = [{"pages": 3}, {"text": "One", "links": [], "is_scan": False}]
    output = "".join(json.dumps(line) + "\n" for line in lines) + '{"te'
    program = tmp_path / "reader.py"
    program.write_text(f"import os, time; print({output!r}, end='', flush=True); {end}")
    monkeypatch.setattr(pdf_reader, "PROGRAM", program)
    monkeypatch.setattr(pdf_reader, "MAX_SECONDS", 2)
    page = pdf_page(b"%PDF")
    assert page.text == "One"
    assert problem in page.problem and "1 of 3 pages" in page.problem


def test_a_pdf_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    assert "pip install 'pypdfium2" in page_of(pdf(printed("A")), "application/pdf").problem


@pytest.mark.parametrize("media_type", ["text/markdown", "text/plain", "application/octet-stream"])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_markdown_file(media_type, saved):
    source = "---\nauthor: 'Ann'\n---\n# Use *it*\n\nSee [more](c.md).<script>x</script>\n"
    page = page_of(saved(source), media_type, path="/a/README.md")
    assert (page.title, page.text) == ("Use it", "Use it\nSee more.")
    assert (page.links, page.metadata["author"]) == ([ORIGIN + "/a/c.md"], "Ann")
    assert page.markdown == "# Use *it*\n\nSee [more](http://site.test/a/c.md).\n"


def test_json_is_its_own_text_with_its_letters_spelled_out():
    value = {"name": "café 😀", "path": "c:\\u00e9", "quote": '"\x01'}
    page = page_of(json.dumps(value), "application/json")
    assert "café 😀" in page.text
    assert json.loads(page.text) == value


def test_an_image_has_no_text():
    page = page_of(b"\x89PNG", "image/png")
    assert (page.text, page.markdown, page.links, page.problem) == ("", "", [], None)
    assert not is_readable(page.url, page.content_type)


def test_a_bookmark_makes_a_heading():
    page = pdf_page(pdf(printed("Tides", "High at noon."), bookmark="Tides"))
    assert (page.problem, page.markdown.splitlines()[0]) == (None, "# Tides")
