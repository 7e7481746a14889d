"""The link report, re-crawls and warm caches on real sites: Debian's documentation packages."""

import json
import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from pagecrawl.cli import main
from tests.mongod import Mongod
from tests.optional import documentation


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *details):
        self.server.requested.append(self.path)


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.requested = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.requested
        finally:
            server.shutdown()


def crawl(capsys, origin, *options):
    seed = origin + "/index.html"
    assert main([seed, "--db", "docs.crawl", "--processes", "2", "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_broken_links_of_the_python_docs(capsys):
    with serving(documentation("python3.11-doc", "python3.11")) as (origin, _):
        crawl(capsys, origin)
    assert main(["links", "docs.crawl", "--format", "jsonl"]) == 3
    rows = map(json.loads, capsys.readouterr().out.splitlines())
    assert [(row["kind"], row["target"].removeprefix(origin)) for row in rows] == [
        ("broken", "/whatsnew/changelog.html"),
        ("anchor", "/glossary.html#index-19"),
        ("anchor", "/glossary.html#index-20"),
    ]


def test_a_refresh_of_edited_postgresql_docs(capsys):
    copy = Path(shutil.copytree(documentation("postgresql-doc-15", "postgresql-doc-15"), "copy"))
    deleted, *others = sorted(copy.glob("sql-*.html"))[:50]
    edited, touched = others[:3], others[3:]
    with serving(copy) as (origin, _):
        first = crawl(capsys, origin)
        deleted.unlink()
        (copy / "new.html").write_text("<p>A new page")
        for page, news in zip(edited, [b"<a href=new.html>new</a>", b"one", b"two"], strict=True):
            page.write_bytes(page.read_bytes().replace(b"</body>", news + b"</body>"))
        for page in touched:
            os.utime(page)
        second = crawl(capsys, origin, "--refresh")
    assert (len(touched), second["unchanged"]) == (46, first["pages"] - 50)
    main(["changes", "docs.crawl", "--json"])
    assert json.loads(capsys.readouterr().out) == {
        "added": [f"{origin}/new.html"],
        "changed": sorted(f"{origin}/{page.name}" for page in edited),
        "unlinked": [],
        "gone": [f"{origin}/{deleted.name}"],
        "edited": sorted(f"{origin}/{page.name}" for page in edited),
    }


@pytest.fixture(params=["disk", "mongodb"])
def cache(request):
    if request.param == "disk":
        yield "cache"
    else:
        with Mongod() as server:
            yield server.uri()


def test_a_warm_cache_needs_no_request_and_no_delay(capsys, cache):
    with serving(documentation("postgresql-doc-15", "postgresql-doc-15")) as (origin, requested):
        first = crawl(capsys, origin, "--cache", cache)
        requested.clear()
        # Were the delay obeyed, the time limit would end the run after 60 pages.
        second = crawl(capsys, origin, "--cache", cache, "--delay", "5", "--max-time", "300")
    assert requested == []
    assert second["cached"] == first["pages"] > 1000
