"""A file that is larger than all the memory that a process may take."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from werkzeug import Response

from pagecrawl import open_crawl
from tests.commands import fate_of, pagecrawl, started, summary_of, wait_until
from tests.rawserver import RawServer, head

MIB = 2**20
PIECE = b"one,two\n" * (MIB // 8)
OPTIONS = "--files", "all", "--max-size", "1g"
# Not getrusage: a new process starts with the peak of the one that made it.
MEASURED = """
import re, sys
from pagecrawl.cli import main
status = main(sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
sys.exit(status)
"""


def download(site, mebibytes, content_type="application/zip", path="/big"):
    def answer(request):
        if request.if_none_match:
            return Response(status=304)
        pieces = (PIECE for _ in range(mebibytes))
        return Response(pieces, headers={"ETag": '"1"'}, content_type=content_type)

    return site.page("/", site.handle(path, answer))


def peak_of(*argv):
    command = [sys.executable, "-c", MEASURED, *map(str, argv)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stderr.split()[-1]) / 1024


def digest_of(pieces):
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.digest()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_crawl_and_every_pass_take_little_memory(site):
    seed, size = download(site, 100, "text/csv"), 100
    alone = "--processes", 0
    assert peak_of(seed, *OPTIONS, "--db", "a.crawl", *alone) < size
    assert peak_of(seed, *OPTIONS, "--db", "a.crawl", "--refresh", *alone) < size
    assert site.log[-1].headers["If-None-Match"] == '"1"'
    for format in ("jsonl", "mirror", "warc"):
        assert peak_of("export", "a.crawl", "--format", format, "-o", format, *alone) < size
    assert peak_of("search", "a.crawl", "big") < size
    assert peak_of("import", "warc", "--db", "b.crawl") < size
    expected = digest_of([PIECE] * size)
    assert digest_of([next(Path("mirror").rglob("big*")).read_bytes()]) == expected
    with open_crawl("b.crawl") as crawl:
        [file] = crawl.files()
        assert digest_of(file.pieces()) == digest_of([file.body]) == expected
    assert "too large to be read" in pagecrawl("export", "a.crawl", "-o", "rows.jsonl").err


@pytest.mark.parametrize(
    ("content_type", "more"), [("text/plain", ()), ("video/mp4", ("--cache", "cache"))]
)
def test_a_worker_hands_it_over_on_disk(site, content_type, more):
    seed = download(site, 34, content_type)
    for _ in range(2):
        assert summary_of(seed, *OPTIONS, "--processes", 2, *more)["files"] == 1
    with open_crawl("test.crawl") as crawl:
        assert crawl.page(site.url("/big")).body == PIECE * 34
    assert not os.path.exists("test.crawl-spool")


@pytest.mark.parametrize(
    ("size", "content_type", "cause"),
    [
        (2**61, "video/mp4", "--max-size"),
        (2**59, "video/mp4", "disk has room"),
        (2**30, "text/html", "of a page"),
    ],
)
def test_what_is_past_a_limit_is_refused_from_its_headers(size, content_type, cause):
    with RawServer() as server:
        url = server.script("/", head(f"Content-Length: {size}", content_type=content_type), 60)
        pagecrawl(url, "--files", "all", "--max-size", 2**60, "--sequential", "--db", "test.crawl")
    assert cause in fate_of(url)["message"]


def test_without_a_crawl_file_it_is_refused():
    with RawServer() as server:
        url = server.script("/", head(f"Content-Length: {2**29}", content_type="video/mp4"), 60)
        assert "needs a crawl file" in pagecrawl(url, *OPTIONS, "--sequential", "--no-store").err


def test_a_slow_download_names_the_option_that_helps():
    with RawServer() as server:
        url = server.script("/", head("Content-Length: 100", content_type="video/mp4"), 60)
        limits = "--timeout", "0.2", "--retries", 0, "--max-time", 5
        pagecrawl(url, *OPTIONS, *limits, "--sequential", "--db", "test.crawl")
    assert "a larger --timeout helps" in fate_of(url)["message"]


def test_the_next_crawl_clears_what_a_killed_one_left():
    start = head(f"Content-Length: {12 * MIB}", content_type="video/mp4")
    with RawServer() as server:
        url = server.script("/", start, PIECE * 11, 60)
        with started(url, *OPTIONS, "--sequential", "--db", "test.crawl"):
            wait_until(lambda: list(Path().glob("test.crawl-spool/*")))
        server.script("/", start, PIECE * 12)
        pagecrawl(url, *OPTIONS, "--sequential", "--db", "test.crawl")
    assert (fate_of(url)["state"], os.listdir()) == ("file", ["test.crawl"])
