"""WARC 1.1 records, each made by itself so that workers can share the hashing and packing."""

import io
from contextlib import suppress
from http.client import responses

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from pagecrawl.config import VERSION
from pagecrawl.content.page import Page

# These describe the bytes on the wire, and the stored body is what those decoded to.
_WIRE_HEADERS = frozenset({"content-encoding", "transfer-encoding", "content-length", "trailer"})
_DIGEST_HEADERS = frozenset({"content-md5", "digest", "content-digest", "repr-digest"})
_RENAMED = "X-Crawler-"


def info_record(compress: bool) -> bytes:
    writer = BufferWARCWriter(gzip=compress, warc_version="1.1")
    info = {"software": f"pagecrawl/{VERSION}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record("", info))
    return bytes(writer.get_contents())


def response_record(compress: bool, page: Page) -> bytes:
    fields = {"WARC-Date": page.fetched_at.strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
    if page.response.packed is None:  # the body of a redirect or an error is never stored
        fields["WARC-Truncated"] = "unspecified"
    status = f"{page.status} {responses.get(page.status, 'Unknown')}"
    writer = BufferWARCWriter(gzip=compress, warc_version="1.1")
    record = writer.create_warc_record(
        page.url,
        "response",
        payload=io.BytesIO(page.body),
        length=len(page.body),
        warc_headers_dict=fields,
        http_headers=StatusAndHeaders(status, _headers(page), protocol="HTTP/1.1"),
    )
    writer.write_record(record)
    return bytes(writer.get_contents())


def _headers(page: Page) -> list[tuple[str, str]]:
    """As received, with those that the stored body would contradict under other names."""
    length = str(len(page.body))
    untrue = _WIRE_HEADERS
    if page.response.header("content-encoding"):
        untrue |= _DIGEST_HEADERS
    headers = [
        (_RENAMED + name if name.lower() in untrue else name, _as_text(value))
        for name, value in page.headers
        if (name.lower(), value) != ("content-length", length)
    ]
    return [*headers, ("Content-Length", length)]


def _as_text(value: str) -> str:
    """Headers are kept as Latin-1, and warcio escapes what is not ASCII as UTF-8."""
    with suppress(UnicodeError):
        value = value.encode("latin-1").decode()
    return " ".join(value.splitlines())
