import os
import resource
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pagecrawl import CrawlFileError, open_crawl
from tests.commands import pagecrawl, started, summary_of
from tests.sites import html

DB = Path("test.crawl")


def execute(script):
    with closing(sqlite3.connect(DB)) as db:
        db.executescript(script)


def another_programs():
    DB.unlink()
    execute("CREATE TABLE notes (text)")


def overwrite_the_middle():
    data = DB.read_bytes()
    DB.write_bytes(data[:8192] + b"\xff" * 16384 + data[8192 + 16384 :])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: execute("PRAGMA user_version = 3"), "upgrade pagecrawl"),
        (another_programs, "another program's database"),
        (lambda: DB.write_text("my notes\n" * 100), "not a pagecrawl crawl file"),
        (lambda: DB.write_text("x"), "not a pagecrawl crawl file"),
        (lambda: os.truncate(DB, 10_000), "damaged"),
        (overwrite_the_middle, "damaged"),
    ],
)
def test_a_file_that_is_not_ours_to_write_is_refused_untouched(site, spoil, cause):
    summary_of(site.page("/"))
    spoil()
    before = DB.read_bytes()
    for command in ([site.url(), "--sequential", "--restart", "--db", DB], ["status", DB]):
        output = pagecrawl(*command)
        assert (output.status, output.err.count("\n")) == (1, 1)
        assert cause in output.err
    assert DB.read_bytes() == before
    assert os.listdir() == [DB.name]


def test_a_missing_file_is_not_created_by_looking():
    with pytest.raises(CrawlFileError, match="does not exist"):
        open_crawl(DB)
    assert "folder no/such does not exist" in pagecrawl("localhost:1", "--db", "no/such/x").err
    assert os.listdir() == []


def test_an_answer_is_kept_whole_and_equal_bodies_once(site):
    headers = [("X-Twice", "1"), ("X-Other", "é"), ("X-Twice", "2")]
    site.serve("/", html("/copy", "/';DROP TABLE urls;--"), headers=headers)
    site.serve("/copy", html("/copy", "/';DROP TABLE urls;--"))
    summary_of(site.url())
    with open_crawl(DB) as file:
        first, copy = file.pages()
        assert [pair for pair in first.headers if pair[0].startswith("X-")] == headers
        assert (copy.depth, copy.referrer, copy.body) == (1, first.url, first.body)
        assert list(file.rows("SELECT count(*) FROM bodies")) == [(1,)]
        assert list(file.rows("SELECT url FROM pages")) == [(first.url,), (copy.url,)]


def test_no_secret_is_written_or_printed(site):
    site.serve("/", html("/missing"), headers={"Set-Cookie": "id=SECRET1; Path=/"})
    seed = site.url().replace("://", "://me:SECRET2@")
    secrets = "--auth", "me:SECRET3", "--header", "X-Key: SECRET4"
    output = pagecrawl(seed, *secrets, "--sequential", "-v", "--db", DB)
    assert output.status == 0
    proxy = "--proxy", "http://me:SECRET5@127.0.0.1:1", "--retries", 0
    failed = pagecrawl(seed, *proxy, "--sequential", "-v", "--db", DB)
    assert failed.status == 4
    assert "SECRET" not in str(output) + str(failed)
    assert b"SECRET" not in DB.read_bytes()


def test_a_file_that_cannot_grow_stops_the_crawl_which_resumes_later(site):
    pages = [site.page(f"/{number}", body=os.urandom(100_000).hex()) for number in range(20)]
    seed = site.page("/", *pages)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    with started(seed, "--processes", 2, "--db", DB, preexec_fn=limit) as process:
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count("\n")) == (1, 1)
    assert "disk" in err
    assert pagecrawl("status", DB, "--json").json["state"] == "interrupted"
    assert summary_of(seed)["pages"] == 21


def test_a_file_of_format_1_opens_whole():
    """Every later release must pass this, with the script unchanged."""
    execute((Path(__file__).parent / "format-1.sql").read_text())
    with open_crawl(DB) as file:
        summary = file.summary()
        assert [summary[name] for name in ("pages", "redirects", "failed")] == [2, 1, 1]
        assert summary["skipped"] == {"mailto:": 1}
        assert [page.css("title")[0].text for page in file.pages()] == ["Home", "Café"]
        assert file.search("cafe")[0].title == "Café"
