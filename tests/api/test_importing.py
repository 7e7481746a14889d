import gzip
import json
import random
from base64 import b32encode
from hashlib import sha1
from itertools import count
from pathlib import Path

import brotli
import pytest

from pagecrawl import import_warc, open_crawl
from pagecrawl.model.config import Config
from pagecrawl.store.writer import CrawlWriter
from tests.commands import fate_of, pagecrawl, summary_of
from tests.rawserver import answer, head

ORIGIN = "http://site.test"
PAGE = b"<title>Tides</title><p>High water at noon. " + b"More words. " * 30
NUMBERS = count()


def digest(data):
    return "sha1:" + b32encode(sha1(data).digest()).decode()


def record(path, block, kind="response", day=1, **more):
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": ORIGIN + path if path.startswith("/") else path,
        "WARC-Date": f"2020-01-{day:02}T00:00:00Z",
        "WARC-Record-ID": f"<urn:x:{next(NUMBERS)}>",
        "WARC-Block-Digest": digest(block),
        "Content-Length": len(block),
        **{name.replace("_", "-"): value for name, value in more.items()},
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def imported(*files):
    names = [f"{number}.warc" for number in range(len(files))]
    for name, content in zip(names, files, strict=True):
        Path(name).write_bytes(content)
    output = pagecrawl("import", *names, "--db", "test.crawl", "--json")
    assert output.status == 0, output.err
    return output.json


def bodies():
    with open_crawl("test.crawl") as crawl:
        return {
            each.url.removeprefix(ORIGIN): each.body for each in [*crawl.pages(), *crawl.files()]
        }


def chunked(data):
    return b"5\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (data[:5], len(data) - 5, data[5:])


def test_bodies_as_each_crawler_leaves_them():
    packed, in_chunks = "Content-Encoding: gzip", "Transfer-Encoding: chunked"
    blocks = [
        answer(PAGE),
        head(in_chunks) + chunked(PAGE),
        head(in_chunks, packed) + chunked(gzip.compress(PAGE)),
        answer(brotli.compress(PAGE), "Content-Encoding: br"),
        head(in_chunks, packed) + PAGE,  # decoded, under the headers of the wire
        head("Content-Length: 60", packed) + PAGE,
        head("X-Crawler-" + packed, content_type=None).replace(b"HTTP/1.1", b"HTTP/2") + PAGE,
    ]
    records = [record(f"/{number}", block) for number, block in enumerate(blocks)]
    records += [record(f"<{ORIGIN}/wget>", answer(PAGE))]
    records += [record("/bare", PAGE, "resource", Content_Type="text/html")]
    records += [record("dns:site.test", b"1.2.3.4"), record("/0", b"via: x", "metadata")]
    summary = imported(b"".join(records))
    assert (summary["pages"], summary["warnings"], set(bodies().values())) == (9, [], {PAGE})


def test_a_decoded_body_that_opens_with_a_checksum_is_not_taken_for_chunks():
    body = b"d41d8cd98f00b204e9800998ecf8427e\n"
    imported(record("/", head("Transfer-Encoding: chunked") + body))
    assert bodies() == {"/": body}


def test_every_capture_has_a_fate():
    post = record("/form", b"POST /form HTTP/1.1\r\n\r\n", "request", WARC_Concurrent_To="<urn:p>")
    summary = imported(
        record("/robots.txt", answer(b"User-agent: *", content_type="text/plain"))
        + record("/", answer(b"", "Location: /home", status="301 Moved"))
        + record("/home", answer(b"<meta name=robots content=noindex>", "Set-Cookie: a=secret"))
        + record("/a.png", answer(b"png", content_type="image/png"))
        + record("/gone", answer(status="404 Not Found"))
        + record("/long", answer(PAGE), WARC_Truncated="length")
        + record("/short", answer(PAGE)[:-9])
        + post
        + record("/form", answer(), WARC_Record_ID="<urn:p>")
    )
    assert (summary["pages"], summary["files"], summary["redirects"]) == (1, 1, 1)
    assert summary["failures"] == {"truncated": 2, "http": 1}
    assert "--resume" not in str(summary["warnings"])
    assert summary["skipped"] == {"robots-file": 1, "not-get": 1}
    with open_crawl("test.crawl") as crawl:
        [page] = crawl.pages()
        assert (page.noindex, str(page.fetched_at.date())) == (True, "2020-01-01")
        assert "secret" not in str(page.headers)


def test_the_latest_capture_that_loaded_stays():
    versions = [(2, answer(b"second")), (1, answer(b"first")), (3, answer(status="503 Busy"))]
    imported(b"".join(record("/", block, day=day) for day, block in versions))
    assert bodies() == {"/": b"second"}


def test_revisits_get_the_body_of_their_original():
    same = {"WARC_Payload_Digest": digest(PAGE)}
    revisits = (
        record("/by-digest", head(), "revisit", **same)
        + record("/by-id", b"", "revisit", WARC_Refers_To="<urn:first>")
        + record("/lost", head(), "revisit", WARC_Payload_Digest=digest(b"other"))
    )
    originals = record("/", answer(b"newer"), day=2)
    originals += record("/", answer(PAGE), WARC_Record_ID="<urn:first>", **same)
    imported(revisits, originals)
    assert bodies() == {"/": b"newer", "/by-digest": PAGE, "/by-id": PAGE}
    assert "revisit" in fate_of(ORIGIN + "/lost")["message"]
    imported(record("/by-id", head(), "revisit", **same))  # its original is in the run before
    assert bodies() == {"/by-id": PAGE}


def five_records():
    words = random.Random(1)
    return [record(f"/{n}", answer(words.randbytes(3000).hex().encode())) for n in range(5)]


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 0x55]) + data[place + 1 :]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda pack, data: flipped(pack(data), 2000),
        lambda pack, data: flipped(pack(data), 1),
        lambda pack, data: flipped(pack(data), len(pack(data)) - 6),
        lambda pack, data: pack(data)[:1500] + b"\n",
        lambda pack, data: pack(data)[:1500],
        lambda pack, data: pack(data.replace(b"Length: 6", b"Length: 99", 1)),
        lambda pack, data: pack(data.replace(b"Length: 6", b"Length: 1", 1)),
        lambda pack, data: pack(data.replace(b"Length: 6", b"Length: x", 1)),
        lambda pack, data: pack(data.replace(b"WARC/1.0", b"W\0RC")),
    ],
)
def test_a_damaged_record_is_counted_and_passed_over(pack, spoil):
    records = five_records()
    parts = [spoil(pack, each) if n == 2 else pack(each) for n, each in enumerate(records)]
    [warning] = imported(b"".join(parts))["warnings"]
    assert (warning["code"], list(bodies())) == ("damaged", ["/0", "/1", "/3", "/4"])
    assert " 1 in 0.warc" in warning["message"]


@pytest.mark.parametrize(
    "pack",
    [
        b"".join,
        lambda all: b"".join(map(gzip.compress, all)),
        lambda all: gzip.compress(b"".join(all)),
    ],
)
def test_a_cut_file_keeps_what_came_before(pack):
    whole = pack(five_records())
    assert imported(whole)["warnings"] == []
    [warning] = imported(whole[: len(whole) * 7 // 10])["warnings"]
    assert (warning["code"], list(bodies())) == ("cut", ["/0", "/1", "/2"])


@pytest.mark.parametrize("content", [b"", b"<html>", gzip.compress(b"text", mtime=0), b"PK\3\4"])
def test_what_is_no_archive_makes_no_crawl_file(content):
    Path("a.warc").write_bytes(content)
    output = pagecrawl("import", "a.warc", "--db", "test.crawl")
    assert (output.status, "not a WARC" in output.err) == (2, True)
    assert not Path("test.crawl").exists()


def test_the_other_commands_work_on_imported_runs():
    front = record("/", answer(b"<a href=/tides>Tides</a> <a href=/gone>Gone</a><a href=/else>."))
    gone = record("/gone", answer(status="404 Not Found"))
    imported(front + gone + record("/tides", answer(PAGE)))
    imported(front + gone + record("/tides", answer(PAGE.replace(b"noon", b"dusk"))))
    assert pagecrawl("changes", "test.crawl", "--json").json["edited"] == [ORIGIN + "/tides"]
    assert ORIGIN + "/tides" in pagecrawl("search", "test.crawl", "dusk").out
    pagecrawl("links", "test.crawl", "--format", "jsonl", "-o", "links.jsonl")
    rows = map(json.loads, Path("links.jsonl").read_text().splitlines())
    assert [row["target"] for row in rows if row["kind"] == "broken"] == [ORIGIN + "/gone"]


def test_our_own_archive_comes_back_as_it_was(site):
    site.serve("/a.css", "p {}", content_type="text/css")
    site.page("/home", body="<link rel=stylesheet href=a.css>café")
    summary_of(site.redirect("/z", "/home"), "--assets")
    crawled = bodies()
    pagecrawl("export", "test.crawl", "-o", "own.warc.gz")
    assert imported(Path("own.warc.gz").read_bytes())["redirects"] == 1
    assert bodies() == crawled
    with open_crawl("test.crawl") as crawl:
        assert crawl.run.seeds == [site.url("/z")]


def test_an_archive_whose_line_ends_were_converted_is_called_damaged():
    Path("a.warc").write_bytes(b"".join(five_records()).replace(b"\r\n", b"\n"))
    output = pagecrawl("import", "a.warc", "--db", "test.crawl")
    assert (output.status, "damaged" in output.err) == (1, True)


def test_an_unfinished_crawl_is_not_dropped():
    CrawlWriter("test.crawl", [ORIGIN], Config()).close(0, "interrupted")
    Path("a.warc").write_bytes(record("/", answer()))
    assert "unfinished crawl" in pagecrawl("import", "a.warc", "--db", "test.crawl").err


@pytest.mark.parametrize("options", [[], ["--resume"]])
def test_a_crawl_does_not_resume_an_import(site, options):
    Path("a.warc").write_bytes(b"".join(record(site.url(path), answer()) for path in ("/", "/old")))

    def interrupt(size):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_warc("a.warc", "test.crawl", progress=interrupt)
    summary = summary_of(site.page("/", site.page("/new")), *options)
    assert (summary["pages"], site.requested()) == (2, ["/", "/new"])


@pytest.mark.parametrize("naming", ["request", "response", "neither"])
@pytest.mark.parametrize("order", ["aAbBcC", "AaBbCc", "ABCcba", "cbaABC"])
def test_a_request_counts_wherever_it_stands(order, naming):
    """In `order`, a capital letter is a response."""
    exchanges = {
        "a": ("/", "GET / HTTP/1.1", b"Home"),
        "b": ("/next", f"GET /next HTTP/1.1\r\nReferer: {ORIGIN}/", b"Next"),
        "c": ("/form" if naming == "neither" else "/", "POST / HTTP/1.1", b"Thank you"),
    }
    records = []
    for letter in order:
        path, request, body = exchanges[letter.lower()]
        kind = "response" if letter.isupper() else "request"
        block = answer(body) if letter.isupper() else f"{request}\r\n\r\n".encode()
        link = {"WARC_Concurrent_To": f"<urn:{letter.swapcase()}>"} if kind == naming else {}
        records.append(record(path, block, kind, WARC_Record_ID=f"<urn:{letter}>", **link))
    imported(b"".join(records))
    assert bodies() == {"/": b"Home", "/next": b"Next"}
    fate = fate_of(ORIGIN + "/next")
    assert (fate["depth"], fate["referrer"]) == (1, ORIGIN + "/")


@pytest.mark.parametrize(("kind", "block"), [("response", head() + PAGE), ("resource", PAGE)])
def test_a_segment_does_not_pass_for_a_page(kind, block):
    first = record("/", block[:-50], kind, WARC_Segment_Number=1, WARC_Record_ID="<urn:s>")
    rest = record("/", block[-50:], "continuation", WARC_Segment_Origin_ID="<urn:s>")
    assert imported(first + rest)["failures"] == {"truncated": 1}
    assert "segments" in fate_of(ORIGIN + "/")["message"]
