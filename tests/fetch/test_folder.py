"""A build folder as the seed."""

from pathlib import Path

import pytest

from pagecrawl import crawl, open_crawl
from tests.commands import fate_of, pagecrawl, summary_of
from tests.sites import html


@pytest.fixture
def public(site):
    """Its address is that of a live site, which must not be asked for what the folder holds."""
    escapes = ["..%2fsecret.html", "%2e%2e/secret.html", "link.html", "%00", "x" * 300]
    links = ["guide", "clean", "caf%C3%A9.html", site.url("/docs/own.html"), "missing", "empty/"]
    files = {"index.html": html(*links, *escapes, "/blog/"), "guide/index.html": html("../")}
    files |= {"clean.html": "", "café.html": "", "own.html": "", "empty/notes.txt": ""}
    files |= {"robots.txt": "User-agent: *\nDisallow: /", "../secret.html": "secret"}
    for name, text in files.items():
        Path("public", name).parent.mkdir(parents=True, exist_ok=True)
        Path("public", name).write_text(text)
    Path("public/link.html").symlink_to(Path("secret.html").absolute())
    return Path("public").absolute()


@pytest.mark.parametrize("mode", [("--sequential",), ("--processes", 2)])
def test_a_folder_is_read_as_a_static_host_would_serve_it(site, public, mode):
    summary = summary_of("./public", "--base-url", site.url("/docs"), *mode)
    assert (summary["pages"], summary["redirects"], summary["failures"]) == (5, 1, {"http": 6})
    assert fate_of(site.url("/docs/guide"))["location"] == site.url("/docs/guide/")
    assert (summary["skipped"], site.log) == ({"outside-prefix": 2}, [])


@pytest.mark.parametrize("spell", [str, Path, Path.as_uri, lambda path: "./public/"])
def test_the_ways_to_name_a_folder(public, spell):
    pages = list(crawl(spell(public), processes=0))
    assert pages[0].url == "http://localhost/"
    assert not [page for page in pages if page.html == "secret"]


def test_a_host_name_stays_one_beside_a_folder_of_that_name(site):
    site.page("/")
    name = site.origin.removeprefix("http://")
    Path(name).mkdir()
    assert (summary_of(name)["pages"], site.requested()) == (1, ["/"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["./nowhere"], "does not exist"),
        (["./public/empty"], "no index.html"),
        (["./public", "./public/guide"], "one folder"),
        (["127.0.0.1:1", "--base-url", "http://a.test/"], "needs a folder"),
    ],
)
def test_mistakes_are_named(public, arguments, words):
    output = pagecrawl(*arguments)
    assert (output.status, words in output.err) == (2, True)


def build(files):
    for name, text in files.items():
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_text(text, encoding="utf-8")


def depths():
    with open_crawl("test.crawl") as file:
        return {page.url.removeprefix("http://localhost"): page.depth for page in file.pages()}


@pytest.mark.parametrize("mode", [("--sequential",), ("--processes", 2)])
def test_every_page_is_read_once_and_links_decide_its_url_and_depth(mode):
    front = html("a/index.html", "clean", body="<a rel=nofollow href=shy>.</a>")
    build({"index.html": front, "a/index.html": html("b/"), "a/b/index.html": html("/deep.html")})
    build(dict.fromkeys(["clean.html", "deep.html", "shy.html", "old/index.htm"], ""))
    build({"été 50%#.html": "", "bare": html(), "a.txt": "", ".git/a.html": "", "a.php": html()})
    assert summary_of("./site", *mode)["complete"]
    linked = {"/": 0, "/a/index.html": 1, "/clean": 1, "/a/b/": 2, "/deep.html": 3}
    unlinked = ["/shy", "/old/", "/%C3%A9t%C3%A9%2050%25%23.html", "/bare"]
    assert depths() == linked | dict.fromkeys(unlinked, 1)


def test_limits_and_filters_hold_for_unlinked_pages():
    build({"index.html": html("a"), "a.html": "", "b.html": "", "draft.html": ""})
    assert summary_of("./site", "--max-depth", 1)["pages"] == 2
    assert summary_of("./site", "--exclude", "draft", "--max-pages", 2)["state"] == "limit"
    assert summary_of("./site", "--exclude", "draft", "--resume")["skipped"] == {"excluded": 1}
    assert list(depths()) == ["/", "/a", "/b.html"]


def test_a_long_run_of_dull_pages_is_no_trap():
    days = {f"day/{n}.html": html(f"{n + 1}.html", body="Closed") for n in range(400)}
    build({"index.html": html("day/0.html"), **days})
    summary = summary_of("./site")
    assert (summary["pages"], summary["skipped"], summary["failed"]) == (401, {}, 1)


def test_a_limit_does_not_make_unreached_pages_look_unlinked():
    build({"index.html": html("a"), "a.html": html("b"), "b.html": html("c"), "c.html": ""})
    summary_of("./site", "--max-pages", 2)
    assert summary_of("./site", "--resume")["complete"]
    assert depths() == {"/": 0, "/a": 1, "/b": 2, "/c": 3}
