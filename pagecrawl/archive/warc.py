"""WARC 1.1. Each record is made by itself, so that workers can share the hashing and packing.

warcio's writer is not used, because it respells every header that is not ASCII.
"""

import zlib
from base64 import b32encode
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from hashlib import sha1
from http.client import responses
from itertools import chain
from uuid import uuid4

from pagecrawl.content.page import Page
from pagecrawl.model.errors import UsageError
from pagecrawl.model.output import open_output
from pagecrawl.model.records import Response, Visit
from pagecrawl.model.version import VERSION
from pagecrawl.selection.pages import ExportedPages

MAX_POOLED_SIZE = 4 * 2**20  # a larger body is written piece by piece, by the parent

# These describe the bytes on the wire, and the stored body is what those decoded to.
_WIRE_HEADERS = frozenset({"content-encoding", "transfer-encoding", "content-length", "trailer"})
_DIGEST_HEADERS = frozenset({"content-md5", "digest", "content-digest", "repr-digest"})
_RENAMED = "X-Crawler-"


def write_warc(pages: ExportedPages) -> None:
    compress = (pages.path or "").lower().endswith(".gz")
    reader = pages.reader
    large: list[Visit] = []

    def small() -> Iterator[Visit]:
        for visit in _each_address_once(pages):
            if visit.response and visit.response.size > MAX_POOLED_SIZE:
                large.append(visit)
            else:
                yield visit

    with open_output(pages.path, compress=False) as file:  # each record is by itself
        if file.isatty():
            raise UsageError("a WARC file is not for a terminal: name a file with -o")
        file.writelines(_packed(_info_record(), compress))
        file.writelines(pages.selection.map(partial(_page_record, compress), "export", small()))
        for visit in large:
            record = _response_record(Page(visit), partial(reader.body_pieces, visit))
            file.writelines(_packed(record, compress))


def _each_address_once(pages: ExportedPages) -> Iterator[Visit]:
    """The routes of a page, such as "#/about", are all one answer of the server."""
    written = set()
    for visit in pages.archived():
        if (address := visit.url.partition("#")[0]) not in written:
            written.add(address)
            yield visit


def _info_record() -> Iterator[bytes]:
    block = f"software: pagecrawl/{VERSION}\r\nformat: WARC File Format 1.1\r\n".encode()
    fields = {
        "Content-Type": "application/warc-fields",
        "WARC-Block-Digest": _labelled(sha1(block).digest()),
    }
    return _record("warcinfo", datetime.now(UTC), fields, len(block), [block])


def _page_record(compress: bool, page: Page) -> bytes:
    return b"".join(_packed(_response_record(page, lambda: [page.body]), compress))


def _response_record(page: Page, body: Callable[[], Iterable[bytes]]) -> Iterator[bytes]:
    """The body is read twice, since its digests stand before it."""
    response = page.response
    head = _http_head(response)
    block_digest, payload_digest = sha1(head), sha1()
    for piece in body():
        block_digest.update(piece)
        payload_digest.update(piece)
    fields = {
        "WARC-Target-URI": page.url.partition("#")[0],
        "Content-Type": "application/http; msgtype=response",
        "WARC-Block-Digest": _labelled(block_digest.digest()),
        "WARC-Payload-Digest": _labelled(payload_digest.digest()),
    }
    # The body of a redirect or an error is never stored.
    if response.sha256 is None and response.header("content-length") != "0":
        fields["WARC-Truncated"] = "unspecified"
    size = len(head) + response.size
    return _record("response", page.fetched_at, fields, size, chain([head], body()))


def _http_head(response: Response) -> bytes:
    """The headers as received, with those that the stored body would contradict renamed."""
    length = str(response.size)
    untrue = _WIRE_HEADERS
    if response.header("content-encoding"):
        untrue |= _DIGEST_HEADERS
    lines = [f"HTTP/1.1 {response.status} {responses.get(response.status, 'Unknown')}"]
    for name, value in response.headers:
        holds = name.lower() not in untrue or (name.lower(), value) == ("content-length", length)
        lines.append(f"{'' if holds else _RENAMED}{name}: {value}")
    if length not in response.header_values("content-length"):
        lines.append(f"Content-Length: {length}")
    return "\r\n".join([*lines, "", ""]).encode("latin-1", "replace")


def _record(
    kind: str, date: datetime, fields: dict[str, str], size: int, block: Iterable[bytes]
) -> Iterator[bytes]:
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<{uuid4().urn}>",
        "WARC-Date": date.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        **fields,
        "Content-Length": str(size),
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return chain([f"WARC/1.1\r\n{lines}\r\n".encode()], block, [b"\r\n\r\n"])


def _packed(record: Iterable[bytes], compress: bool) -> Iterator[bytes]:
    if compress:
        packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
        yield from map(packer.compress, record)
        yield packer.flush()
    else:
        yield from record


def _labelled(digest: bytes) -> str:
    return "sha1:" + b32encode(digest).decode()
