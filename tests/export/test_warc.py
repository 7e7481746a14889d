import gzip
import subprocess
import sys
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.commands import pagecrawl, summary_of
from tests.rawserver import RawServer, answer


def exported(*options, name="out.warc.gz"):
    """The block of each response, by its URL."""
    assert pagecrawl("export", "test.crawl", "-o", name, *options).status == 0
    subprocess.run([sys.executable, "-m", "warcio.cli", "check", name], check=True)
    with open(name, "rb") as file:
        return {
            record.rec_headers["WARC-Target-URI"]: record.raw_stream.read()
            for record in ArchiveIterator(file, no_record_parse=True)
            if record.rec_type == "response"
        }


@pytest.mark.parametrize("processes", [0, 2])
def test_headers_are_the_bytes_that_came(processes):
    utf8 = "Link: </città>; rel=canonical", "X-Größe: 1", "content-TYPE: text/html"
    headers = [each.encode().decode("latin-1") for each in utf8]
    page = answer(b"<p>hello", *headers, "X-Old: caf\xe9\x85", "X-Old: again", content_type=None)
    moved = answer(b"", "Location: /citt\xc3\xa0", status="301 Moved Permanently")
    with RawServer() as server:
        urls = server.script("/", moved), server.script("/citt%C3%A0", page)
        summary_of(urls[0])
    assert exported("--processes", processes) == dict(zip(urls, (moved, page), strict=True))


def test_redirects_assets_and_files_are_in_it(site):
    site.serve("/a.png", "png", content_type="image/png")
    site.serve(
        "/a.zip", gzip.compress(b"zip"), 200, {"Content-Encoding": "gzip"}, "application/zip"
    )
    site.page("/home", "/a.zip", "/gone", body="<img src=/a.png>")
    summary_of(site.redirect("/", "/home"), "--assets", "--files", "all")
    blocks = exported()
    assert sorted(blocks) == [site.url(path) for path in ("/", "/a.png", "/a.zip", "/home")]
    assert blocks[site.url("/a.zip")].endswith(b"Content-Length: 3\r\n\r\nzip")
    assert sorted(exported("--include", "home")) == [site.url("/a.png"), site.url("/home")]
    assert list(exported("--status", "404")) == [site.url("/gone")]

    site.serve("/a.png", "new", content_type="image/png")
    summary_of(site.url(), "--assets", "--files", "all", "--refresh")
    assert list(exported("--changed")) == [site.url("/a.png")]


def test_a_sitemap_escapes_what_browsers_leave_as_it_is(site):
    summary_of(site.page("/a%5B?b[]=|&c=100%"))
    pagecrawl("export", "test.crawl", "-o", "sitemap.xml")
    assert "/a%5B?b%5B%5D=%7C&amp;c=100%25<" in Path("sitemap.xml").read_text()
