"""The HTTP answer in a record, read by the code that reads one from the network."""

import io

from pagecrawl.archive.importing.framing import Record
from pagecrawl.fetch.codings import PIECE_SIZE
from pagecrawl.fetch.failures import LONGEST, Deadline, FetchError
from pagecrawl.fetch.incoming import CHUNK_SIZE, IncomingResponse
from pagecrawl.fetch.reading import (
    Body,
    is_file,
    read_response,
    response_with_body,
    with_packed_body,
)
from pagecrawl.fetch.sniffing import SNIFF_SIZE, declared_type, sniffed_type
from pagecrawl.model.config import Config
from pagecrawl.model.records import Request, Response, Result


class Answers:
    """`pages` and `files` differ in how large a body they allow."""

    def __init__(self, pages: Config, files: Config) -> None:
        self._pages = pages
        self._files = files

    def read(self, url: str, record: Record) -> Result:
        """That of a revisit has no body. One that only says "as before" has the status 304."""
        request = Request(url)
        try:
            if record.type == "resource":
                return self._of_resource(request, record)
            if record.type == "revisit" and not record.block.left:
                return Response(304)
            return self._of_http(request, record)
        except FetchError as error:
            return error.failure

    def _of_http(self, request: Request, record: Record) -> Result:
        deadline, size = Deadline(LONGEST), record.block.left
        incoming = IncomingResponse(record.block.read, deadline)
        media_type = declared_type(incoming.fields.get("content-type", ""))
        if record.type == "revisit":
            return Response(incoming.status, incoming.header_pairs, media_type)
        if incoming.status < 300:
            _check_whole(record)
        # Some archives keep the headers of the wire over a body that they have decoded.
        buffered = incoming.peek_at_body()
        if incoming.chunked and not CHUNK_SIZE.match(buffered):
            incoming.chunked = False
        if "content-encoding" in incoming.fields and incoming.length is not None:
            incoming.length = min(size, len(buffered) + record.block.left)
        config = self._config(request, media_type)
        return _packed(read_response(incoming, request, config, deadline), config)

    def _of_resource(self, request: Request, record: Record) -> Response:
        """Such a record holds a body alone."""
        _check_whole(record)
        stream, size = io.BufferedReader(record.block), record.block.left
        header = record.fields.get("content-type", "")
        media_type = declared_type(header) or sniffed_type(stream.peek(SNIFF_SIZE))
        head = Response(200, (("Content-Type", header or media_type),), media_type)
        body = Body(iter(lambda: stream.read(PIECE_SIZE), b""), size)
        config = self._config(request, media_type)
        return _packed(response_with_body(head, body, request, config), config)

    def _config(self, request: Request, media_type: str) -> Config:
        return (
            self._files if media_type and is_file(request, media_type, self._files) else self._pages
        )


def _check_whole(record: Record) -> None:
    if why := record.fields.get("warc-truncated"):
        raise FetchError("truncated", f"the archive holds only a part of the body ({why})")
    if "warc-segment-number" in record.fields:
        raise FetchError("truncated", "the archive splits it into segments, which are not joined")


def _packed(response: Response, config: Config) -> Response:
    return with_packed_body(response, config.encoding)._replace(body=None)
