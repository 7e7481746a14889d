import pytest

from pagecrawl.content.assets import assets_of

ORIGIN = "http://site.test"


def found(source, content_type="text/html", encoding="utf-8", path="/dir/page"):
    urls = assets_of(ORIGIN + path, source.encode(encoding), content_type, encoding)
    return [url.removeprefix(ORIGIN).removeprefix("/dir/") for url in urls]


@pytest.mark.parametrize(
    ("html", "urls"),
    [
        ('<img srcset="a.png 1x,\n\tb,c.png   2x,\r\n d.png">', ["a.png", "b,c.png", "d.png"]),
        ("<picture><source srcset=a.webp><IMG SRC = ' b.png '></picture>", ["a.webp", "b.png"]),
        ('<img src="data:," data-src=a.png data-lazy-srcset="b.png 2x">', ["a.png", "b.png"]),
        ('<div data-bg="url(a.png)" data-lazy=true data-background="#fff">', ["a.png"]),
        ("<noscript><img src=a.png></noscript>", ["a.png"]),
        ('<p style="background: url(&quot;a.png&quot;)"><a style="--x:url(b)">', ["a.png", "b"]),
        ("<style>@import 'a.css'; p { background: url(b.png) }</style>", ["a.css", "b.png"]),
        ("<link rel='shortcut icon' href=a><link rel=manifest href=b>", ["a", "b"]),
        (
            "<link rel=preload as=image imagesrcset='a 1x'><link rel=modulepreload href=b>",
            list("ab"),
        ),
        ("<video src=a poster=b><source src=c><track src=d></video><audio src=e>", list("abcde")),
        ("<object data=a></object><embed src=b><input type=image src=c>", list("abc")),
        ("<svg><use xlink:href='a.svg#x'/><use href='#y'/><image href=b /></svg>", ["a.svg", "b"]),
        ("<link rel=search type=application/opensearchdescription+xml href=a>", ["a"]),
        ("<body background=a><script src=b></script>", ["a", "b"]),
        ("<img src=a><base target=_top><base href=/else/><base href=/no/>", ["/else/a"]),
        ('<img src="a?x&amp;y&copy=1&#38;z&notes">', ["a?x&y&copy=1&z&notes"]),
        ("<img src=a src=b><img alt='>' src=c>", ["a", "c"]),
        ('<script>load({"x":"http:\\/\\/site.test\\/a.js?v=1"})</script>', ["/a.js?v=1"]),
        ("<script>load('http://other.test/a.js'); write('<img src=b>')</script>", []),
        ("<!-- <img src=a> --><textarea><img src=b></textarea><p title='<img src=c>'>", []),
        ("<a href=a><link rel=canonical href=b><iframe src=c></iframe><form action=d>", []),
        ("<img src=''><img src='{{ x }}'><img src='ftp://x/y'><img src='cut", []),
    ],
)
def test_what_a_page_needs(html, urls):
    assert found(html) == urls


@pytest.mark.parametrize(
    ("css", "urls"),
    [
        ("@import url(a.css) screen; @IMPORT/**/'b.css';", ["a.css", "b.css"]),
        ("@font-face{src:local('x'),URL( 'a.woff2?#i' ) format('woff2')}", ["a.woff2?"]),
        ("@media print{\r\n\fp{background:image-set('a' 1x,url(b) 2x)}}", ["a", "b"]),
        (r"p{background:url(a\ b\).png),u\72l(c)}", ["a%20b).png", "c"]),
        ("/* url(a) */ p{content:'url(b)';fill:url(#c);background:url(),url(data:,x)}", []),
        ("@namespace svg url(http://www.w3.org/2000/svg); @namespace url('a');", []),
        pytest.param("9" * 5000 + " url(a)", ["a"], id="huge number"),
        pytest.param("(" * 5000 + "url(a)", ["a"], id="deep"),
    ],
)
def test_what_a_style_sheet_needs(css, urls):
    assert found(css, "text/css") == urls


def test_svg_files_and_manifests_have_assets_too():
    svg = "<svg><style><![CDATA[ p { fill: url(a) } ]]></style><image href='b'/></svg>"
    assert found(svg, "image/svg+xml") == ["a", "b"]
    manifest = '{"name": "src", "icons": [{"src": "\\/a.png"}]}'
    assert found(manifest, "application/json", path="/manifest.json") == ["/a.png"]
    assert found(manifest, "application/json", path="/data.json") == []


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16le", "iso-2022-jp"])
def test_names_in_any_encoding(encoding):
    assert found("<img src='表.png'>", encoding=encoding) == ["%E8%A1%A8.png"]


def test_the_imports_of_a_module():
    script = """import {a as b} from "./1.js"; import"../2.js";export*from'/3.js'
    // import "./no.js"
    /** @type {import('./no.js')} */ const quote = /["'`]/, half = x / 2; import(`./4.js`)
    log("from './no.js'"); import("./no/" + name); import(`./${no}.js`); import x from "no"
    new Worker(new URL("5.js", import.meta.url)); import(/* lazy */ "https://b.test/6.js")"""
    found = assets_of("http://a.test/js/app.js", script.encode(), "text/javascript", "utf-8")
    own = [f"http://a.test/{name}.js" for name in ("js/1", "2", "3", "js/4", "js/5")]
    assert list(found) == [*own, "https://b.test/6.js"]


@pytest.mark.parametrize("piece", ["import ", "/*", "=/[", '"\\', "import('./", " ", "from/**/"])
def test_a_script_is_read_once(piece):
    script = "import './a.js';" + piece * 300_000
    assert len(assets_of("http://a.test/", script.encode(), "text/javascript", "utf-8")) == 1
