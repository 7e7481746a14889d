"""A refresh takes a 304 only for an answer that was asked for in the same way."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from werkzeug import Response

from pagecrawl import open_crawl
from tests.commands import summary_of

GERMAN, FRENCH = ("--header", "Accept-Language: de"), ("--header", "Accept-Language: fr")
ALICE, BOB = ("--auth", "alice:hunter2"), ("--auth", "bob:hunter2")
PHONE = ("--user-agent", "phone")


def serve(site, vary):
    """As many sites do, it has one Last-Modified for every variant."""

    def answer(request):
        if "If-Modified-Since" in request.headers:
            return Response(status=304)
        headers = {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT", "Vary": vary}
        return Response(f"answer {len(site.log)} <a href=/2>.</a>", 200, headers, "text/html")

    site.handle("/2", answer)
    return site.handle("/", answer)


def is_kept(seed, *options):
    def text():
        with open_crawl("test.crawl") as crawl:
            return crawl.page(seed).html

    before = text()
    summary_of(seed, "--refresh", *options)
    return text() == before


@pytest.mark.parametrize(
    ("vary", "first", "second", "kept"),
    [
        ("Accept-Language", GERMAN, GERMAN, True),
        ("Accept-Language", GERMAN, FRENCH, False),
        ("accept-encoding, accept-language", (), GERMAN, False),
        ("Accept-Encoding", GERMAN, FRENCH, True),
        ("User-Agent", PHONE, (), False),
        ("Accept-Language", PHONE, (), True),
        ("*", (), (), False),
        ("Cookie", (), (), True),
        ("", ALICE, ALICE, True),
        ("", ALICE, (), False),
        ("", (), ALICE, False),
        ("", ALICE, BOB, False),
        ("", ("--header", "X-Key: hunter2"), (), False),
        ("", ("--cookies", "cookies.txt"), (), False),
    ],
)
def test_what_a_refresh_keeps(site, vary, first, second, kept):
    Path("cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\thunter2\n")
    summary_of(seed := serve(site, vary), *first)
    assert is_kept(seed, *second) is kept
    assert is_kept(seed, *second) is (vary != "*")
    assert b"hunter2" not in Path("test.crawl").read_bytes()


def test_a_run_that_was_resumed_without_its_credentials_vouches_for_nothing(site):
    summary_of(seed := serve(site, ""), *ALICE, "--max-pages", 1)
    summary_of(seed, "--resume")
    assert not is_kept(seed)


@pytest.mark.parametrize(("first", "kept"), [((), True), (ALICE, False)])
def test_a_run_that_noted_only_whether_it_had_credentials(site, first, kept):
    summary_of(seed := serve(site, "User-Agent"), *first)
    with closing(sqlite3.connect("test.crawl")) as db, db:
        assert db.execute("DELETE FROM notes WHERE key = 'asker'").rowcount == 1
    assert is_kept(seed) is kept
