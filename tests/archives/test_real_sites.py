"""Real sites, kept and then shown by Chromium with their servers stopped."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.apps import WordPress
from tests.commands import pagecrawl, summary_of
from tests.export.test_debian_docs import serving
from tests.optional import documentation, program

ONLY_LOOPBACK = "--exclude", r"^(?!http://127\.0\.0\.1:)"
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><circle r="90"/></svg>'


@contextmanager
def python_docs():
    with serving(documentation("python3.11-doc", "python3.11")) as (origin, _):
        pages = ["/tutorial/", "/howto/logging.html"]
        yield origin, "/tutorial", pages, ("--include", "/tutorial/?$|/howto/logging.html")


@contextmanager
def mkdocs_material():
    pytest.importorskip("material")
    Path("docs/guide").mkdir(parents=True)
    Path("docs/logo.svg").write_text(LOGO)
    Path("docs/index.md").write_text("# Tides\n\nRead [the guide](guide/tables.md#height).")
    Path("docs/guide/tables.md").write_text(
        "# Tables\n\n![Logo](../logo.svg)\n\n## Height\n\n`6.7`"
    )
    Path("mkdocs.yml").write_text("site_name: Harbour\ntheme: {name: material, font: false}")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q", "-d", "www/manual"], check=True)
    with serving("www") as (origin, _):
        yield origin, "/manual", ["/manual/", "/manual/guide/tables/"], ()


@contextmanager
def wordpress():
    with WordPress() as app:
        number, url = max(app.posts.items())
        pages = [urlsplit(url).path, "/2024/03/"]
        yield app.origin, f"/?p={number}", pages, ("--max-depth", 2)


def name_of(url):
    return urlsplit(url).path.rpartition("/")[2]


def export(*options):
    assert pagecrawl("export", "test.crawl", "--processes", 0, *options).status == 0


def mirrored(url):
    return quote(json.loads(Path("copy/.pagecrawl-mirror.json").read_text())[url])


@pytest.mark.parametrize("real_site", [python_docs, mkdocs_material, wordpress])
def test_the_mirror_and_the_replay_look_like_the_site(real_site, viewer, pywb):
    with real_site() as (origin, seed, paths, options):
        urls = [origin + path for path in paths]
        summary_of(origin + seed, urls[1], "--assets", *ONLY_LOOPBACK, *options)
        live = [viewer.view(url) for url in urls]
    assert live[0].screenshot != live[1].screenshot
    export("--format", "mirror", "-o", "copy")
    export("-o", "site.warc.gz")
    names, replay = [mirrored(url) for url in urls], pywb("site.warc.gz")

    def views_of_mirror(root):
        """The first page is reached from the front page, through the seed's redirect."""
        return [viewer.view(f"{root}/index.html", names[0]), viewer.view(f"{root}/{names[1]}")]

    replays = [viewer.view(replay + origin + seed), viewer.view(replay + urls[1])]
    if real_site is python_docs:
        # pywb's rewriting of scripts recolours the sidebar's handle; "id_" turns it off.
        assert_alike(live, replays, in_every_pixel=False)
        replays = [viewer.view(f"{replay}id_/{url}") for url in urls]
    assert_alike(live, replays)
    if real_site is mkdocs_material:
        with serving("copy") as (server, _):
            assert_alike(live, views_of_mirror(server))
        # No worker starts from a folder, so the theme hides its search box, in its own build too.
        live = [viewer.view(Path(f"www{path}index.html").absolute().as_uri()) for path in paths]
    assert_alike(live, views_of_mirror(Path("copy").absolute().as_uri()))


def assert_alike(originals, copies, in_every_pixel=True):
    for original, copy in zip(originals, copies, strict=True):
        Path("original.png").write_bytes(original.screenshot)  # to look at, if this fails
        Path("copy.png").write_bytes(copy.screenshot)
        assert set(map(name_of, copy.failed)) <= set(map(name_of, original.failed))
        assert copy.text == original.text
        assert not in_every_pixel or len({original.screenshot, copy.screenshot}) == 1


def test_a_rendered_site_is_kept_as_it_was_shown(site, viewer):
    script = """onhashchange = onload = async () => {
        document.body.innerHTML = 'Loading';
        const words = await (await fetch('/words' + location.hash.slice(1))).text();
        document.body.innerHTML = `<h1>${words}</h1><img src="/logo"><a href="#/two">Next</a>`;
    }"""
    site.serve("/app.js", script, content_type="text/javascript")
    site.serve("/logo", LOGO, content_type="image/svg+xml")
    site.serve("/words", "Ebb é", content_type="text/plain; charset=utf-8")
    site.serve("/words/two", "Flood", content_type="text/plain")
    shell = "<!doctype html><script src=/app.js></script><body>"
    assert summary_of(site.serve("/", shell), "--assets", "--render", "always")["rendered"] == 2
    live = viewer.view(site.url())
    site.stop()
    export("--format", "mirror", "-o", "copy")
    front, second = (Path("copy", mirrored(site.url(path))).absolute() for path in ("/", "/#/two"))
    copy = viewer.view(front.as_uri())
    assert (copy.text, copy.screenshot, copy.failed) == (live.text, live.screenshot, set())
    assert f'href="{second.name}"' in front.read_text() and "<script" not in front.read_text()
    assert "Flood" in second.read_text()

    export("-o", "site.warc")
    with open("site.warc", "rb") as file:
        records = [
            (record.rec_headers["WARC-Target-URI"], record.raw_stream.read())
            for record in ArchiveIterator(file)
            if record.rec_type == "response"
        ]
    assert [each for each in records if not name_of(each[0])] == [(site.url(), shell.encode())]
    assert site.url("/words/two") in dict(records)


def test_wgets_archive_imports_to_the_texts_of_our_own_crawl():
    program("wget")
    with serving(documentation("postgresql-doc-15", "postgresql-doc-15")) as (origin, _):
        seed = origin + "/index.html"
        wget = "wget --no-config --no-hsts -q -r -l inf --delete-after --warc-file=wget"
        assert subprocess.run([*wget.split(), seed]).returncode in (0, 8)  # 8: it met a 404
        summary_of(seed)
    imported = pagecrawl("import", "wget.warc.gz", "--db", "wget.crawl", "--json").json
    assert (imported["warnings"], imported["pages"] > 1000) == ([], True)

    def texts(db):
        pagecrawl("export", db, "-o", "rows.jsonl")
        rows = map(json.loads, Path("rows.jsonl").read_text().split("\n")[:-1])
        return {row["url"]: (row["title"], row["text"]) for row in rows}

    assert texts("wget.crawl") == texts("test.crawl")
