import gzip

import pytest

from pagecrawl.model.filetypes import looks_like_sitemap
from pagecrawl.parse import sitemap
from pagecrawl.parse.sitemap import Sitemap, parse_sitemap

URL = "http://site.test/sitemap.xml"
# For each file: how many pages and sitemaps it names, and how the last of them ends.
EXPECTED = {
    "feed.rss": (5, 0, "//www.example.com/foo?q=a&l=fr"),
    "xmlRss_pubDate.xml": (8, 0, "tp://www.example.com/article_7"),
    "atom.xml": (3, 0, "ple.org/2003/12/13/atom03.html"),
    "hebdenbridgetimes-articles-sitemap.xml": (74, 0, "-t-it-s-off-the-wall-1-7229940"),
    "pagemaps-sitemap.xml": (2, 0, "http://www.example.com/bar"),
    "shinpaideshou-news-sitemap.xml": (3, 0, "e-studies-university-of-leeds/"),
    "sitemap-images.xml": (1, 0, "s/some_image_landing_page.html"),
    "sitemap-links.xml": (3, 0, "w.example.com/schweiz-deutsch/"),
    "sitemap-mobile.xml": (3, 0, "p://www.example.com/no-mobile/"),
    "sitemap-news.xml": (2, 0, "ample.org/empty_news_name.html"),
    "sitemap-videos-tvshow.xml": (1, 0, "/example.org/my-tv-show/23/13/"),
    "sitemap-videos.xml": (3, 0, "some_video_landing_page-3.html"),
    "sitemap-with-bom.txt": (2, 0, "tp://www.domain.com/page2.html"),
    "sitemap.badns.xml": (2, 0, "http://www.example.com/2"),
    "sitemap.index.xml": (0, 15, "p.jss?portalCode=10570&lang=en"),
    "sitemap.ns.xml": (2, 0, "http://www.example.com/2"),
    "sitemap.txt": (2, 0, "tp://www.domain.com/page2.html"),
    "sitemap.txt.gz": (5, 0, "alog?item=83&desc=vacation_usa"),
    "xmlSitemap.gz": (5, 0, "alog?item=83&desc=vacation_usa"),
}


def urlset(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>\n" for location in locations)
    return f"<urlset>{entries}</urlset>".encode()


def test_every_sample_file(conformance):
    found = {}
    for path in conformance.glob("crawler-commons-sitemaps/*/**/*.*"):
        pages, sitemaps, invalid, bound, _ = parse_sitemap(path.read_bytes(), URL)
        assert (invalid, bound) == ([], None)
        found[path.name] = (len(pages), len(sitemaps), (pages + sitemaps)[-1][-30:])
    assert found == EXPECTED


@pytest.mark.parametrize(
    "wrap",
    [
        gzip.compress,
        lambda xml: gzip.compress(xml[:20]) + gzip.compress(xml[20:]),
        lambda xml: xml.decode().encode("utf-16"),
        lambda xml: b"\n<b>Warning</b>\n<?xml version='1.0'?>" + xml,
        lambda xml: b"<?xml version='1.0' encoding='latin1'?>" + xml.decode().encode("latin-1"),
        lambda xml: xml.replace(b"</urlset>", b"<url><loc>http://site.test/cu"),
    ],
)
def test_messy_files(wrap):
    body = urlset(" /é?a=1&b=2&amp;c#x\n", "<![CDATA[/2?a&b]]>", "http://")
    pages = ["http://site.test/%C3%A9?a=1&b=2&c", "http://site.test/2?a&b"]
    assert parse_sitemap(wrap(body), URL) == Sitemap(pages, [], ["http://"], None, {})


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("secret")
    doctype = f'<!DOCTYPE urlset [<!ENTITY a SYSTEM "{tmp_path}/private"><!ENTITY b "secret">]>'
    found = parse_sitemap(doctype.encode() + urlset("/&a;", "/&b;"), URL)
    assert found.pages == ["http://site.test/&a;", "http://site.test/&b;"]


@pytest.mark.parametrize("body", [b"", b"Not found", b"<!DOCTYPE html>\nhttp://site.test/\n"])
def test_other_documents_give_nothing(body):
    assert parse_sitemap(body, URL) == Sitemap([], [], [], None, {})


def test_bounds(monkeypatch):
    text = b"".join(b"http://site.test/%d/x\n" % number for number in range(9))
    assert parse_sitemap(gzip.compress(text)[:-12], URL).bound == "truncated"
    monkeypatch.setattr(sitemap, "MAX_SITEMAP_URLS", 2)
    assert parse_sitemap(urlset("/1", "/2", "/3"), URL).bound == "too-many-links"
    monkeypatch.setattr(sitemap, "MAX_SITEMAP_SIZE", 40)
    found = parse_sitemap(gzip.compress(text), URL)
    assert (found.pages, found.bound) == (["http://site.test/0/x"], "too-large")


def test_looks_like_sitemap():
    for path in ("a.xml?page=2", "a.XML.gz", "feed.rss", "a.atom", "sitemap-1.txt"):
        assert looks_like_sitemap("http://site.test/" + path)
    for path in ("", "sitemap.html", "notes.txt", "?file=a.xml", "a.tar.gz"):
        assert not looks_like_sitemap("http://site.test/" + path)


def test_a_full_sitemap_with_translations_is_read_whole():
    link = '<xhtml:link rel="alternate" hreflang="{0}" href="http://site.test/{0}/{{0}}"/>'
    entry = "<url><loc>/{0}</loc>" + "".join(map(link.format, ["de", "fr", "it"])) + " " * 620
    body = "<urlset>" + "".join(entry.format(n) + "</url>" for n in range(45_000)) + "</urlset>"
    assert len(body) > 36 * 2**20
    found = parse_sitemap(body.encode(), URL)
    assert (len(found.pages), found.bound) == (180_000, None)


@pytest.mark.parametrize(
    "body",
    [
        urlset("/a") + b"\n<?xml version='1.0'?>" + urlset("/b?c&amp;d"),
        b"<html><body><b>Notice</b>" + urlset("/a", "/b?c&amp;d"),
        b"<URLSET><URL><LOC>/a</LOC></URL><Url><Loc>/b?c&amp;d</Loc></Url></URLSET>",
        b"<urlset><loc>/a</loc><url>http://site.test/b?c&amp;d</url></urlset>",
        urlset("/a", "/b?c&amp;d").replace(b"</url>", b"<title>\x0b1 < 2 <br></title></url>"),
        urlset("/a", "/b?c&amp;d").replace(b"</url>", b"<image><loc>/i.png</loc></image></url>"),
        urlset("/a").replace(b"</url>", b'<x:link href="/b?c&amp;d"/></url>'),
        urlset("site.test/a", "//site.test/b?c&#38;d"),
        b"<?xml version='1.0' encoding='UTF-16'?>" + urlset("/a", "/b?c&d"),
        gzip.compress(gzip.compress(urlset("/a", "/b?c&d"))),
        b"http://site.test/a\t2024-01-01\rhttp://site.test/b?c&d",
    ],
    ids=range(11),
)
def test_sitemaps_as_sites_write_them(body):
    pages = ["http://site.test/a", "http://site.test/b?c&d"]
    assert parse_sitemap(body, URL)[:4] == (pages, [], [], None)


def test_an_index_written_with_the_wrong_tags_still_names_sitemaps():
    index = urlset("/posts.xml").replace(b"urlset", b"sitemapindex")
    assert parse_sitemap(index, URL)[:2] == ([], ["http://site.test/posts.xml"])
    found = parse_sitemap(urlset("/sitemap-2.xml.gz", "/sitemap.html"), URL)
    assert found[:2] == (["http://site.test/sitemap.html"], ["http://site.test/sitemap-2.xml.gz"])


@pytest.mark.parametrize(
    "body",
    [
        "<urlset><url><lastmod>May</lastmod><loc>/a</loc></url><url><loc>/b</loc></url></urlset>",
        "<rss><channel><pubDate>June</pubDate><item><link>/a</link><pubDate>May</pubDate></item>",
        "<feed><entry><link href='/a'/><updated>May</updated></entry><date>June</date></feed>",
    ],
)
def test_a_page_has_the_date_of_its_own_entry(body):
    assert parse_sitemap(body.encode(), URL).dates == {"http://site.test/a": "May"}
