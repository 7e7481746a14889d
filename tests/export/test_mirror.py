import json
import os
import random
import re
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import lxml.html
import pytest
from werkzeug import Response

from pagecrawl.archive.mirror.names import Entry, assign_names
from tests.commands import pagecrawl, summary_of


def mirror(*options):
    output = pagecrawl("export", "test.crawl", "--format", "mirror", "-o", "copy", *options)
    assert output.status == 0, output.err
    return output.err


def file_of(url):
    return Path("copy", json.loads(Path("copy/.pagecrawl-mirror.json").read_text())[url])


def target(file, href):
    """The file that a browser opens for a reference in this one."""
    return Path(unquote(urlsplit(urljoin(file.absolute().as_uri(), href)).path))


def picture(site, path):
    return site.serve(path, f"picture {path}", content_type="image/png")


def test_only_the_references_change(site):
    template = (
        "<!DOCTYPE html>\r\n<HTML><!-- <img src=/a.png> --><p CLASS=x>caf&eacute; &amp; <b>more\n"
        "<img alt='>' srcset=\"{a} 1x,\n\t{b} 2x\" data-src='{a}'><noscript><img src=\"{b}\">"
        "</noscript><p style='background: url( {a})'><style>@import \"{css}\";</style>"
        '<script>write("<img src=/a.png>")</script><a href="#top">.</a><a href="mailto:a@b">.</a>'
    )
    picture(site, "/a.png"), picture(site, "/img/b.png")
    site.serve("/fonts/f.woff2?v=1", "font", content_type="font/woff2")
    site.serve(
        "/css/more.css", "@font-face{src:url('/fonts/f.woff2?v=1#x')}", 200, None, "text/css"
    )
    site.serve("/css/main", "/* é */ @import url(more.css);", content_type="text/css")
    seed = site.serve(
        "/sub/", template.format(a="/a.png", b=site.url("/img/b.png"), css="/css/main")
    )
    assert summary_of(seed, "--assets", "--scope", "prefix")["files"] == 5
    assert mirror() == "Wrote 1 page and 5 files to copy\n"
    expected = template.format(a="../a.png", b="../img/b.png", css="../css/main.css")
    assert file_of(seed).read_bytes().decode() == expected
    css = file_of(site.url("/css/main"))
    assert css.read_text("utf-8-sig") == "/* é */ @import url(more.css);"
    [font] = re.findall(r"url\('(.*)#x'\)", target(css, "more.css").read_text())
    assert target(css, font).read_text() == "font"


def test_links_go_through_redirects_and_the_rest_stay_on_the_site(site):
    site.redirect("/old", "/older"), site.redirect("/older", "/new/"), site.page("/new/")
    site.redirect("/part", "/new/#there")
    hrefs = "old#a", "part#a", "new/?utm_x=1", "gone?a=1&amp;b#c", "//other.test/", "x.zip"
    site.page("/dir/", *hrefs, body="<base href=/ target=_top><form action=find></form>")
    summary_of(site.redirect("/", "/dir/"), "--strip-param", "utm_*")
    mirror()
    front = Path("copy/index.html")
    page = target(front, re.search('url=(.*?)"', front.read_text())[1])
    tree = lxml.html.parse(page)
    assert tree.xpath("//a/@href | //form/@action") == [
        *(site.url("/find"), "../new/index.html#a", "../new/index.html#there", "../new/index.html"),
        *(site.url("/gone?a=1&b#c"), "http://other.test/", site.url("/x.zip")),
    ]
    assert dict(tree.find(".//base").attrib) == {"target": "_top"}


def test_checks_that_a_folder_would_fail_are_taken_out(site):
    site.serve("/a.css", content_type="text/css")
    remote = '<script src="http://other.test/a.js" integrity="x" crossorigin></script>'
    head = "<meta http-equiv=Content-Security-Policy content=x>"
    head += "<link rel=stylesheet crossorigin integrity='sha256-x'href=a.css>"
    summary_of(site.page("/", body=head + remote), "--assets", "--exclude", "other.test")
    assert "1 skipped (excluded), such as http://other.test/a.js" in mirror()
    tree = lxml.html.parse(file := file_of(site.url()))
    assert dict(tree.find(".//link").attrib) == {"rel": "stylesheet", "href": "a.css"}
    assert remote in file.read_text() and "Security" not in file.read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "shift_jis", "utf-16le", "iso-2022-jp"])
@pytest.mark.parametrize("start", ["<!doctype html><head>", "<meta charset=koi8-r>", ""])
def test_a_page_is_read_rightly_without_its_header(site, encoding, start):
    picture(site, "/%E8%A1%A8.png")
    body = f"{start}<p>表示<img src='/表.png'>".encode(encoding)
    summary_of(site.serve("/", body, content_type=f"text/html; charset={encoding}"), "--assets")
    mirror()
    content = file_of(site.url()).read_bytes()
    declared = re.search(rb'<meta charset="?([\w-]+)', content)
    text = content.decode("utf-8-sig" if content[0] == 0xEF else declared[1].decode())
    assert text.endswith("<p>表示<img src='%E8%A1%A8.png'>")
    assert text.startswith("<!doctype") == start.startswith("<!doctype")


def test_awkward_urls_get_distinct_files_inside_the_folder(site):
    paths = [
        *("/?a+b", "/?a*b", "/docs", "/docs/", "/docs.html", "/docs/index.html", "/docs.html/x"),
        *("/A", "/a", "/A/b", "/a/B", "/..%2f..%2fx", "/%2e%2e%5cx", "/CON", "/aux.txt/nul.html"),
        *("/" + "é" * 200, "/" + "é" * 201, "/deep" * 90, "/a.", "/a%20", "/a//b", "/a%00", "/%ff"),
        *(
            "/%fe",
            "/.git/config",
            "/a:b",
            "/a%23b%25",
            "/e%CC%81",
            "/%C3%A9",
            "/x.php",
            "/PROGRA~1",
        ),
    ]

    def echo(request):  # a site that echoed any URL would have its pages taken for soft 404s
        status = 200 if unquote(request.environ["RAW_URI"]) in map(unquote, paths) else 404
        return Response(request.environ["RAW_URI"], status, content_type="text/html")

    site.fallback = echo
    summary_of(
        site.page("/", *paths, picture(site, "/docs/logo.png")), "--assets", "--ignore-traps"
    )
    mirror()
    front = file_of(site.url())
    hrefs = lxml.html.parse(front).xpath("//a/@href")[:-1]
    assert [unquote(target(front, href).read_text()) for href in hrefs] == list(map(unquote, paths))
    files = [path for path in Path().rglob("*") if path.is_file() and path.name != "test.crawl"]
    assert {path.parts[0] for path in files} == {"copy"}
    assert len({str(path).casefold() for path in files}) == len(files)
    for path in files:
        assert len(str(path).encode()) < 230
        for part in path.parts:
            assert not re.search(r'[<>:"\\|?*\0-\x1f]|[. ]$|^(con|aux|nul)(\.|$)', part, re.I)


def test_names_follow_the_site_and_are_kept():
    def names(*paths, earlier=None):
        entries = [Entry("http://h" + path, "text/html") for path in paths]
        return assign_names(entries, earlier or {})

    plain = names("/", "/Guide/Intro", "/a.html")
    assert sorted(plain.values()) == ["h/Guide/Intro.html", "h/a.html", "h/index.html"]
    later = names("/index.html", "/guide/intro", "/a.html/b", "/", "/Guide/Intro", earlier=plain)
    assert [later[url] for url in ("http://h/", "http://h/Guide/Intro")] == [
        "h/index.html",
        "h/Guide/Intro.html",
    ]
    assert len({name.lower() for name in later.values()}) == 5
    assert not later["http://h/a.html/b"].startswith("h/a.html/")


def test_a_second_export_writes_only_what_changed_and_can_prune(site):
    site.page("/", site.page("/a"), site.page("/b/gone"), body=f"<img src={picture(site, '/p')}>")
    summary_of(site.url(), "--assets")
    mirror()
    gone = file_of(site.url("/b/gone"))
    Path("copy/mine.txt").write_text("kept")
    for path in Path("copy").rglob("*"):
        os.utime(path, (1, 1))
    site.page("/a", body="new")
    summary_of(site.url(), "--assets", "--refresh")
    assert "1 had to be written" in mirror()
    fresh = [
        path for path in Path("copy").rglob("*") if path.is_file() and path.stat().st_mtime > 1
    ]
    assert fresh == [file_of(site.url("/a"))]
    for status, is_kept in [(403, True), (404, False)]:
        site.serve("/b/gone", status=status)
        summary_of(site.url(), "--assets", "--refresh")
        mirror("--prune")
        assert gone.parent.exists() == is_kept
    assert Path("copy/mine.txt").exists()


def test_it_says_what_is_missing(site):
    summary_of(site.page("/", body="<img src=a.png><img src=b.png>"))
    assert re.search(r"lacks 2 .*/a\.png.*--assets", mirror())
    assert f'src="{site.url("/a.png")}"' in file_of(site.url()).read_text()
    picture(site, "/a.png")
    summary_of(site.url(), "--assets", "--resume")
    assert f"1 failed (HTTP 404), such as {site.url('/b.png')}" in mirror()


def test_include_chooses_pages_and_keeps_their_assets(site):
    site.page("/in", "/", body=f"<img src={picture(site, '/a.png')}>")
    summary_of(site.page("/", "/in"), "--assets")
    assert "1 page and 1 file" in mirror("--include", "/in$")
    assert f'href="{site.url()}"' in file_of(site.url("/in")).read_text()
    assert "in.html" in Path("copy/index.html").read_text()


def test_nothing_of_the_users_is_overwritten(site):
    summary_of(site.page("/"))
    Path("elsewhere").mkdir()
    Path("elsewhere/index.html").write_text("mine")
    Path("copy").mkdir()
    Path("copy", site.origin[7:].replace(":", "_")).symlink_to("../elsewhere")
    for folder, cause in [("elsewhere", "is no mirror"), ("copy", "symbolic link")]:
        output = pagecrawl("export", "test.crawl", "--format", "mirror", "-o", folder)
        assert output.status == 1 and cause in output.err
    assert [path.read_text() for path in Path("elsewhere").iterdir()] == ["mine"]
    assert pagecrawl("export", "test.crawl", "--format", "mirror").status == 2


def test_the_icons_of_a_manifest_are_kept(site):
    manifest = json.dumps({"icons": [{"src": picture(site, "/img/icon.png")}]})
    url = site.serve("/app/manifest.json", manifest, content_type="application/json")
    summary_of(site.page("/", body=f"<link rel=manifest href={url}>"), "--assets")
    mirror()
    assert json.loads(file_of(url).read_text()) == {"icons": [{"src": "../img/icon.png"}]}


def test_any_markup_is_mirrored_with_the_references_that_were_fetched(site):
    parts = [
        *("<a href=", "<img src=", "<p style=", "<style>", "</style>", "<script>", "</script>"),
        *(
            "<base href=",
            "<!--",
            "-->",
            "url(",
            ")",
            '"',
            "'",
            ">",
            ">",
            " ",
            "\\",
            "&#",
            "é",
            "\r\n",
        ),
        *("/x.png", "y.png", "#", "?", "@import ", " srcset=", ",", " crossorigin", "<meta ", "/"),
    ]
    choose = random.Random(1).choices
    pages = [site.serve(f"/{number}", "".join(choose(parts, k=40))) for number in range(60)]
    site.fallback = lambda request: Response("png", content_type="image/png")
    only_here = "--exclude", f"^(?!{re.escape(site.url())})"
    assert summary_of(*pages, "--assets", "--max-depth", 0, *only_here)["files"] > 5
    assert "never requested" not in mirror()
