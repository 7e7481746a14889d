"""Whichever libxml2 lxml has, a page has the same links and the same text."""

import re
from random import Random

import pytest

from pagecrawl.content.tree import parse_html
from pagecrawl.html import respelling
from pagecrawl.model.records import Response
from pagecrawl.parse.links import LinkFinder
from tests.parse.test_trimming import PIECES


def read(html):
    tree = parse_html(html.encode(), "utf-8")
    for unseen in tree.xpath("//script | //style"):
        unseen.text = ""
    response = Response(200, (), "text/html", "utf-8")
    urls = LinkFinder().find("http://a.test/", html.encode(), response).urls
    return [url.removeprefix("http://a.test/") for url in urls], tree.xpath("string()")


@pytest.mark.parametrize(
    ("html", "links", "text"),
    [
        ("""<a href="c" @mouseover="tip='<b>New</b><br>'">C</a>""", ["c"], "C"),
        ('<a @click="e => track(e)" href="x">X</a>', ["x"], "X"),
        ('<a (click)="a > b" [x]=1 #ref *if="<p>" href=x>X</a>', ["x"], "X"),
        ("<a/href=x>X</a><a title='t'href=y href=z>Y</a>", ["x", "y"], "XY"),
        (
            '<a href="a&sol;b?c&copy=1&amp;d">&check;&#150;&nbsp&lt</a>',
            ["a/b?c&copy=1&d"],
            "✓\u2013\xa0<",
        ),
        ("<p>a<!-->b<!-- c --!>d<![CDATA[e]]>f<?g>h</ i>j", [], "abdfhj"),
        ("<title>a<b>&amp;</title><textarea><a href=x></textarea>", [], "a<b>&<a href=x>"),
        ("<iframe src=f><a href=x></iframe><a href=y>Y", ["f", "y"], "<a href=x>Y"),
        ("<script><!--<script></script>a</script>b<script></p>c</script>", [], "b"),
        ("<p>1 < 2 <3\r\n<é>", [], "1 < 2 <3\n<é>"),
        ("<body><p>one</p></body></html><p>late</p>", [], "onelate"),
        ("<p>a<a href='cut", [], "a"),
    ],
)
def test_markup_that_an_old_libxml2_misreads(html, links, text):
    assert read(html) == (links, text)


@pytest.mark.skipif(respelling.NEEDS_RESPELLING, reason="only a new libxml2 can judge this")
def test_respelling_changes_no_link_and_no_word(monkeypatch):
    def words_and_links(html, respelled):
        monkeypatch.setattr(respelling, "NEEDS_RESPELLING", respelled)
        links, text = read(html)
        return links, re.sub(r"\s", "", text)

    random = Random(0)
    # The text of these is escaped, which only an old libxml2 undoes.
    pieces = [
        each for each in PIECES if not re.search("xmp|noembed|noframes|plaintext|iframe", each)
    ]
    pieces += ["&amp;", "&copy", "&#128;", "&", "\0", ' @a="b => c"', " :x='<b>'"]
    for _ in range(3000):
        html = "".join(random.choices(pieces, k=random.randint(1, 12))) + "<a href=end>."
        assert words_and_links(html, True) == words_and_links(html, False), html
