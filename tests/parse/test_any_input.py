"""Seeded property tests: whatever the bytes, the parsers answer."""

import gzip
from contextlib import suppress

from hypothesis import example, given
from hypothesis import strategies as st
from webencodings import LABELS

from pagecrawl.content.references import find_anchors, find_references
from pagecrawl.content.tree import parse_html
from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.html.charset import decode, detect_encoding, to_utf8
from pagecrawl.html.fingerprint import fingerprint, lines_of
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Response
from pagecrawl.model.urls import canonical, is_web, resolve, seed_url
from pagecrawl.parse.links import LinkFinder
from pagecrawl.parse.resolver import Resolver
from pagecrawl.parse.robots import Robots
from pagecrawl.parse.seeds import parse_seeds
from pagecrawl.parse.sitemap import parse_sitemap
from tests.properties import seeded

URL = "http://site.test/a/b?c"
encodings = st.sampled_from(sorted(set(LABELS.values())))


def mixed(words):
    """Bytes made of the given words, parted by "|", and of noise."""
    word = st.sampled_from(words.encode().split(b"|"))
    return st.lists(st.one_of(word, word, word, st.binary(max_size=3)), max_size=30).map(b"".join)


hrefs = mixed("/|//|.|..|%2e|a|b.c|?|#| |\t|\\|:|@|http:|https:|http://|é|;jsessionid=1|[")
pages = mixed(
    "<a href=|<a href=x>|<base href=|<meta |http-equiv=refresh content=|'0;url=|charset=|utf-16|"
    "<img srcset=|>|'|\"| |</html>|</body>|<html>|<body>|<!--|-->|<script>|</script>|<p>|</a>|"
    "<frameset>|<?|http://|mailto:|&#1;|&#xD800;|é|#|?|\ufeff"
)


@seeded(200)
@given(pages, st.text(), st.none() | encodings)
def test_decoding(body, header, override):
    encoding = detect_encoding(body, "text/html; charset=" + header, override)
    assert to_utf8(body, encoding).decode() == decode(body, encoding)


@seeded(200)
@given(pages, st.just("utf-8") | encodings, st.text())
@example(b"<a href=?><a href=?tag[]=1><a href=?=1>", "utf-8", "")
def test_links(body, encoding, header):
    response = Response(200, (), "text/html", encoding)
    found = LinkFinder(obey_nofollow=False).find(URL, body, response)
    tree = parse_html(body, encoding)
    references = find_references(tree, URL, encoding)
    assert set(found.urls) == {link.url for link in references if link.navigates} - {None}
    assert "" not in find_anchors(tree)
    response = response._replace(headers=(("Refresh", "0;" + header), ("X-Robots-Tag", header)))
    for url in LinkFinder(text_links=True).find(URL, body, response).urls:
        Scope(Config(scope="any"), [URL]).refusal(url)
    fingerprint(lines_of(to_utf8(body, encoding)), URL, {1})


@seeded(200)
@given(st.lists(hrefs.map(lambda href: href.decode(errors="replace")), max_size=5))
def test_the_memo_never_changes_an_answer(written):
    resolver = Resolver()
    for base in (URL, "http://site.test/a/z", "http://site.test/", "https://site.test/a/", "x:y"):
        for encoding in ("utf-8", "windows-1252"):
            plain = [resolve(base, href, encoding) for href in written]
            expected = [url and canonical(url) for url in plain]
            assert resolver.resolve_all(base, written, encoding) == expected


@seeded(200)
@given(
    mixed(
        "<urlset>|<feed>|<rss>|<url><loc>|</loc>|</url>|<item>|</item>|<link href='|'/>|<x:y>|"
        "<![CDATA[|]]>|&|&#0;|http://a.test/|\n|\x1f"
    ),
    st.integers(0, 99),
)
def test_sitemaps(body, cut):
    for each in (body, gzip.compress(body)[:cut], b"\x1f\x8b" + body):
        assert all(canonical(url) == url for url in parse_sitemap(each, URL).pages)


@seeded(200)
@given(mixed("http://|a.test|url|sep=|,|;|\t|\n|\r|\"|'|#| |@|:|/|[|é|\ufeff"))
def test_seeds(data):
    with suppress(UsageError):
        assert all(is_web(seed_url(seed)) for seed in parse_seeds(data, "seeds.txt"))


@seeded(200)
@given(mixed("User-agent: *\n|Disallow:|Allow:|Crawl-delay:|Sitemap:|/|*|$|%|\n|1|nan|-"))
def test_robots(body):
    robots = Robots(body, "pagecrawl")
    assert robots.allows("http://site.test/robots.txt")
    robots.allows(URL)
    assert robots.crawl_delay is None or robots.crawl_delay >= 0
