import tracemalloc

import pytest

from pagecrawl.content.references import find_anchors, find_references
from pagecrawl.content.tree import base_url, parse_html
from pagecrawl.model.records import Response
from pagecrawl.parse import links, resolver, tags
from pagecrawl.parse.links import LinkFinder, PageLinks

SITE = "http://site.test"
URL = SITE + "/a/b/"
LAST = b"<a href=/last>the end</a>"
TRAPS = {
    "unclosed": b"<font>" * 3000 + LAST,
    "after-html": b"<html><body></body></html>" + LAST,
    "after-two-documents": b"<p>1</body></html><html><body>2</body></html>" + LAST,
    "stray-end-tags": b"<div>" * 20_000 + b"</b>" * 20_000 + LAST,
    "ignored-end-tags": b"<b><div></b>" * 5000 + LAST,
    "huge-script": b"<script>" + b"x" * 11_000_000 + b"</script>" + LAST,
    "huge-attribute": b"<p title='" + b"x" * 11_000_000 + b"'>" + LAST,
    "stray-byte": b"<p>\x96\0</p>" + LAST,
    "wrong-meta": b"<meta charset=utf-16>" + LAST,
    "xhtml": b"<?xml version='1.0' encoding='utf-8'?><html><script src='s'/>" + LAST,
    "hidden": b"<i>" * 3000 + b"<!-- <a href=1> --><script>'<a href=2>'</script>" + LAST,
}


def find(body, headers=(), encoding="utf-8", content_type="text/html", **options):
    return LinkFinder(**options).find(URL, body, Response(200, headers, content_type, encoding))


def paths(urls):
    return [url.removeprefix(SITE) for url in urls]


def references(body):
    return find_references(parse_html(body, "utf-8"), URL, "utf-8")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"<A HREF=/1><area href=/2><iframe src=/3></iframe><a href=/1#x>", ["/1", "/2", "/3"]),
        (b"<frameset><frame src=/1></frameset>", ["/1"]),
        (b"<frameset></frameset><noframes><a href=/1></noframes><a href=/2>", ["/2"]),
        (b"<a name=x><img src=/i><link href=/s><a href=''>", ["/a/b/"]),
        (b"<a href=x.html></a><base target=t><base href=/><base href=/no/>", ["/x.html"]),
        (b"<base href='http://'><a href=x>", ["/a/b/x"]),
        (
            b"<a href='/index.php?/topic/7/'><a href=/svc?wsdl>",
            ["/index.php?/topic/7/", "/svc?wsdl"],
        ),
        (b"<a href='/a%20b/100%'><a href=' /x #y'>", ["/a%20b/100%", "/x%20"]),
        (b"<a href='/?a=1&copy=2&amp;b'>", ["/?a=1&copy=2&b"]),
        (b"<a href=/p;jsessionid=1><a href=/p;jsessionid=2><a href=/p?PHPSESSID=3>", ["/p"]),
        (b"<a href=mailto:a@b><a href=javascript:f()>", ["mailto:a@b", "javascript:f()"]),
        (b"<noscript><meta http-equiv=Refresh content='0;URL=\"/n\"'></noscript>", ["/n"]),
        (b"<meta http-equiv=refresh content='30'><meta http-equiv=refresh content='5; '>", []),
        (b"", []),
        *(pytest.param(body, ["/last"], id=name) for name, body in TRAPS.items()),
    ],
)
def test_the_crawl_and_the_reports_find_the_same_links(body, expected):
    assert paths(find(body).urls) == expected
    assert paths(dict.fromkeys(link.url for link in references(body) if link.navigates)) == expected


@pytest.mark.parametrize("name", TRAPS)
def test_the_body_of_the_tree_keeps_its_text(name):
    assert parse_html(TRAPS[name], "utf-8").body.text_content().endswith("the end")


def test_an_empty_body_is_an_empty_document():
    tree = parse_html(b"", "utf-8")
    assert (tree.tag, tree.body.text_content(), base_url(tree, URL)) == ("html", "", URL)


def test_invalid_links_do_not_cost_the_others():
    found = find(b'<a href="http://site.test]"><a href="http://"><a href=/ok>')
    assert found == PageLinks([SITE + "/ok"], invalid=["http://site.test]", "http://"])


def test_the_query_is_in_the_encoding_of_the_page():
    assert paths(find(b"<a href='/b?q=\xe8'>", encoding="windows-1252").urls) == ["/b?q=%E8"]


def test_nofollow_needs_every_link_to_say_so():
    body = b"<a href=/1 rel='ugc NoFollow'><a href=/2 rel=nofollow><a href=../../2>"
    found = find(body)
    assert (paths(found.urls), paths(found.nofollow)) == (["/2"], ["/1"])
    found = find(body, obey_nofollow=False)
    assert (paths(found.urls), paths(found.nofollow)) == (["/1", "/2"], [])


@pytest.mark.parametrize(
    ("meta", "header", "noindex", "nofollow"),
    [
        ("name=ROBOTS content='NoIndex,follow'", "", True, False),
        ("name=pagecrawl content=none", "", True, True),
        ("name=otherbot content=none", "", False, False),
        ("name=robots content='max-image-preview: none'", "max-image-preview:none", False, False),
        ("", "max-snippet: 5, nofollow", False, True),
        ("", "otherbot: noindex, nofollow", False, False),
        ("", "otherbot: nofollow, PageCrawl: noindex", True, False),
    ],
)
def test_page_directives(meta, header, noindex, nofollow):
    found = find(f"<a href=/1></a><meta {meta}>".encode(), (("X-Robots-Tag", header),))
    assert (found.noindex, bool(found.nofollow), bool(found.urls)) == (
        noindex,
        nofollow,
        not nofollow,
    )


def test_the_refresh_header_ignores_base():
    assert paths(find(b"<base href=/>", (("Refresh", "0; url=n"),)).urls) == ["/a/b/n"]


@pytest.mark.parametrize("content_type", ["text/html", "text/plain"])
def test_text_links(content_type):
    body = f"See {SITE}/1. (Or {SITE}/w_(x)), <b>{SITE}/2</b>more".encode()
    assert not find(body, content_type=content_type).urls
    found = find(body, content_type=content_type, text_links=True)
    assert paths(found.urls) == ["/1", "/w_(x)", "/2"]


def test_text_links_pass_over_scripts_and_nofollow():
    body = f"<script>{SITE}/1</script><a rel=nofollow href=/2>{SITE}/2</a>"
    assert not find(body.encode(), text_links=True).urls


def test_bounds_are_reported(monkeypatch):
    monkeypatch.setattr(links, "MAX_LINKS", 3)
    assert find(b"<a href=1><a href=2><a href=3>").bound is None
    found = find(b"<a href=/1><a href=/2><a href=/3><a href=/4><a href=/5>")
    assert (paths(found.urls), found.bound) == (["/1", "/2", "/3"], "too-many-links")
    assert find(TRAPS["stray-end-tags"]).bound is None
    assert find(b"<p><li>x<br>" * 20_000).bound is None


def test_pages_that_share_no_link_do_not_fill_the_memory(monkeypatch):
    monkeypatch.setattr(resolver, "MAX_REMEMBERED", 100)
    monkeypatch.setattr(tags, "MAX_REMEMBERED", 100)
    finder, response = LinkFinder(), Response(200, (), "text/html", "utf-8")
    finder.find(URL, b"<a href=x>", response)
    tracemalloc.start()
    for number in range(2000):
        finder.find(f"{SITE}/{number}/", b"<a href=x><a href=/%d>" % number, response)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 150_000


def test_the_next_page_may_be_named_by_a_link_tag_or_header():
    header = ("Link", '</style.css>; rel=preload, </3>; title="x"; rel="last next"')
    found = find(b"<link rel=Next href=/2><link rel=stylesheet href=/s>", (header,))
    assert paths(found.urls) == ["/2", "/3"]


def test_references_of_every_kind():
    found = references(
        b"""<link rel=stylesheet href=/s><link rel=preconnect href=/no><script src=/j></script>
        <a href='/p#x y' rel=nofollow> One<br>t<b>w</b>o<!-- c --><style>s</style></a> tail
        <a href=/p><img alt=Logo srcset="/a.png 1x,"></a><img src="" srcset="/b,c 2x,/d, /e">
        <video src=/v poster=/w></video><a href="http://">bad</a>"""
    )
    assert [link.href for link in found if not link.navigates] == (
        ["/s", "/j", "/a.png", "/b,c", "/d", "/e", "/v", "/w"]
    )
    assert [link[:7] for link in found if link.navigates] == [
        ("/p#x y", SITE + "/p", "x%20y", "One two", "a", True, True),
        ("/p", SITE + "/p", "", "Logo", "a", True, False),
        ("http://", None, "", "bad", "a", True, False),
    ]


def test_anchors():
    tree = parse_html(b"<html id=h><p id=a><a name=b></a><input name=c></html><i id=d>", "utf-8")
    assert find_anchors(tree) == {"h", "a", "b", "d"}
