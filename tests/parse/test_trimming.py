"""Trimming and the tokenizer are judged by lxml: they must find the tags that it finds."""

from random import Random

import pytest
from lxml import etree

from pagecrawl.html import markup, trimming
from pagecrawl.html.respelling import for_lxml, respell
from pagecrawl.html.trimming import link_tags, trim
from pagecrawl.model.records import Response
from pagecrawl.parse.links import LinkFinder
from tests.optional import documentation

NAMES = {"a", "area", "frame", "iframe", "base", "meta", "link"}
PIECES = """<a href=|<a href=x>|<A HREF='y'>|<a href="u">|<a>|<a |<area |<base href=|<meta |<link |\
<frame |<iframe|<iframe src=z>|</iframe>|>|/>|/|=|'|"| |\n|\x0b|\r|</html>|</body>|<html>|<body>|\
<head>|<!--|-->|--!>|-|<!|<![CDATA[|]]>|<!doctype |<?|<script>|<script|</script>|</script|<SCRIPT |\
<style>|</style>|<title>|</title>|<textarea>|</textarea>|<xmp>|</xmp>|<noscript>|<noframes>|\
</noframes>|<noembed>|<plaintext>|<svg>|<p>|<p|<div| a="|<span class="|</p |</a>|</|<|<frameset>|\
<select>|<table>|<template>|é|x""".split("|")  # noqa: SIM905
ENDINGS = ["", "<a href=end>", ">'\"><a href=end>"]


class StartTags(list):
    def start(self, tag, attributes):
        if tag in NAMES:
            self.append((tag, *attributes.items()))

    def close(self):
        return list(dict.fromkeys(self))


def seen_by_lxml(html):
    parser = etree.HTMLParser(target=StartTags(), encoding="utf-8", huge_tree=True)
    return etree.fromstring(for_lxml(b"<p>" + html), parser)


def assert_nothing_lost_or_gained(html):
    trimmed = b"".join(tag + b"</iframe>" for tag in link_tags(html))
    assert seen_by_lxml(trimmed) == seen_by_lxml(html), html[:300]


def assert_the_tokens_agree(html):
    for only in (b"", rb"(?i:a|i?frame|area|base|meta|link)"):
        tags = (tag for tag in markup.tokens(html, only) if tag.name.decode("latin-1") in NAMES)
        kept = dict.fromkeys(tag.source for tag in tags if tag.ending.endswith(b">"))
        assert list(kept) == link_tags(html), html[:300]


@pytest.mark.parametrize("seed", range(4))
def test_messy_html(seed):
    random = Random(seed)
    for _ in range(5000):
        html = "".join([*random.choices(PIECES, k=random.randint(1, 16)), random.choice(ENDINGS)])
        assert_nothing_lost_or_gained(html.encode())
        assert_the_tokens_agree(html.encode())


@pytest.mark.parametrize(
    "site", [("python3.11-doc", "python3.11"), ("postgresql-doc-15", "postgresql-doc-15")]
)
def test_every_page_of_a_documentation_site(site):
    pages = list(documentation(*site).rglob("*.html"))
    assert pages
    for page in pages:
        assert_nothing_lost_or_gained(page.read_bytes())


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be", "shift_jis", "iso-2022-jp"])
def test_a_page_is_decoded_before_it_is_trimmed(encoding):
    body = '<p title="表>"><!-- <a href=/no> -->ソ<a href=/表>\0<a href=/\0>'.encode(encoding)
    response = Response(200, (), "text/html", encoding)
    found = LinkFinder().find("http://a.test/", body, response)
    assert found.urls == ["http://a.test/%E8%A1%A8", "http://a.test/%EF%BF%BD"]


@pytest.mark.parametrize(
    "piece",
    [b"<", b"<!--", b"<a ", b"<p a='", b"<p  ", b"<script><!--", b"<style></styl", b"<b/", b"x=y "],
)
def test_repetition_is_not_read_again_and_again(piece):
    """Quadratic time would take hours here."""
    for start in (b"", b"<p ", b"<script>"):
        assert link_tags(b"<a href=first>" + start + piece * 200_000)[0] == b"<a href=first>"
        assert respell(b"<a href=first>" + start + piece * 200_000).startswith(b'<a href="first">')


def test_the_parents_work_is_bounded_and_the_cut_is_reported(monkeypatch):
    monkeypatch.setattr(trimming, "MAX_ATTRIBUTES", 100)
    crowded = b"<a " + b" ".join(b"a%d" % number for number in range(200)) + b">"
    assert trim(crowded + b"<a href=x>", is_html=True)[:2] == (b"<a href=x>", True)
    monkeypatch.setattr(trimming, "MAX_TAGS", 2)
    assert trim(b"<a 1><a 1><a 2>", is_html=True)[:2] == (b"<a 1>\0<a 2>", False)
    assert trim(b"<a 1><a 2><a 3>", is_html=True)[:2] == (b"<a 1>\0<a 2>", True)
