import random

import pytest

from pagecrawl.fetch.failures import Deadline, FetchError
from pagecrawl.fetch.incoming import MAX_HEAD_SIZE, IncomingResponse, read_head

INTERIM = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
FINAL = b"HTTP/1.0 404 Gone\r\nVary: a,\r\n b\r\nvary:c\r\nno colon\r\nEmpty:\r\n\r\n"
BODY = b"\r\n\r\nHTTP/1.1 200 OK\r\n\r\n"


def read(*pieces):
    """The head, with all that follows it as its rest."""
    unread = filter(None, pieces)
    head = read_head(lambda size: next(unread, b""))
    return head._replace(rest=head.rest + b"".join(unread))


def padded(size):
    start, end = b"HTTP/1.1 200 OK\r\nX: ", b"\r\n\r\n"
    return start + b"x" * (size - len(start) - len(end)) + end


@pytest.mark.parametrize("newline", [b"\r\n", b"\n"])
@pytest.mark.parametrize("before", [b"", b"\r\n\r\n", INTERIM, INTERIM + b"\r\n" + INTERIM])
def test_a_head_is_the_same_however_it_is_cut_into_packets(before, newline):
    data = (before + FINAL).replace(b"\r\n", newline) + BODY
    whole = read(data)
    assert (whole.version, whole.status, whole.rest) == (b"1.0", 404, BODY)
    assert [value.split() for _, value in whole.pairs] == [["a,", "b"], ["c"], []]
    assert whole.fields["vary"].split() == ["a,", "b,", "c"]
    chance = random.Random(1)
    ways = [[cut] for cut in range(len(data))] + [list(range(len(data)))]
    ways += [sorted(chance.sample(range(len(data)), 5)) for _ in range(200)]
    for cuts in ways:
        assert read(*(data[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))) == whole


def test_a_head_that_is_cut_off_anywhere_is_a_reset():
    data = INTERIM + FINAL
    for size in range(len(data)):
        with pytest.raises(FetchError) as caught:
            read(data[:size])
        assert caught.value.failure.kind == "reset", data[:size]


@pytest.mark.parametrize("before", [b"", INTERIM, b"\r\n"])
def test_the_limit_is_exact_and_counts_what_came_before(before):
    assert read(before + padded(MAX_HEAD_SIZE - len(before)) + BODY).rest == BODY
    with pytest.raises(FetchError, match="over 256 KiB"):
        read(before + padded(MAX_HEAD_SIZE - len(before) + 1) + BODY)


@pytest.mark.parametrize("piece", [INTERIM, b"\r\n" * 100, b" " * 10_000])
def test_a_head_without_end_is_refused(piece):
    with pytest.raises(FetchError, match="over 256 KiB"):
        read_head(lambda size: piece)


def test_what_is_not_http_is_refused_at_its_first_line():
    lines = iter([b"SSH-2.0-OpenSSH_9.2\r\n"])
    with pytest.raises(FetchError, match="not HTTP"):
        read_head(lambda size: next(lines))


def body_of(*packets):
    """And whether its connection could take another request."""
    unread = filter(None, packets)
    incoming = IncomingResponse(lambda size: next(unread, b""), Deadline(60))
    return b"".join(incoming.pieces()), incoming.drain()


CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
CHUNKS = b"2;a=b\r\n\r\n\r\n00A \r\n0\r\n\r\nhello\r\n1\n!\n0\r\n"


@pytest.mark.parametrize("ending", [b"", b"\r\n", b"A: b\r\nC: d\r\n\r\n"])
def test_chunks_are_the_same_however_they_are_cut_into_packets(ending):
    data = CHUNKED + CHUNKS + ending
    ways = [[data[:cut], data[cut:]] for cut in range(len(data))] + [[bytes([b]) for b in data]]
    assert {body_of(*packets) for packets in ways} == {(b"\r\n0\r\n\r\nhello!", True)}


@pytest.mark.parametrize("line", [b"0x2\r\n", b"2\r\r\n", b" 2 ;a\r\n"])
def test_a_size_may_be_written_as_loosely_as_http_client_takes_it(line):
    assert body_of(CHUNKED, line + b"ab\r\n0\r\n\r\n") == (b"ab", True)


@pytest.mark.parametrize(
    "chunks",
    [
        *(CHUNKS[:size] for size in range(len(CHUNKS))),
        b"1\r\nab\r\n0\r\n\r\n",
        b"f" * 50 + b"\r\nab",
        b"0" * 200_000,
    ],
    ids=len,
)
def test_chunks_that_are_cut_off_or_mismeasured_are_no_body(chunks):
    with pytest.raises(FetchError, match="cut short"):
        body_of(CHUNKED, chunks)


def test_a_body_that_is_left_between_two_chunks_is_read_to_its_end():
    packets = [CHUNKED, b"1\r\na", b"\r\n1\r\nb\r\n0\r\n\r\n"]
    incoming = IncomingResponse(lambda size: packets.pop(0), Deadline(60))
    assert next(incoming.pieces(first_size=1)) == b"a"
    assert incoming.drain() and not packets
