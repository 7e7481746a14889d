"""From an answer to a Response: which bodies are read, and how much of them."""

import re
import time
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from pagecrawl.bodies import pack
from pagecrawl.config import Config
from pagecrawl.fetch.codings import Pieces, decode
from pagecrawl.fetch.deadline import Deadline
from pagecrawl.fetch.failures import FetchError
from pagecrawl.fetch.incoming import IncomingResponse
from pagecrawl.fetch.sniffing import SNIFF_SIZE, declared_type, is_text, sniffed_type
from pagecrawl.kinds import KINDS, size_limit, wants_body
from pagecrawl.parse.charset import detect_encoding
from pagecrawl.parse.robots import MAX_ROBOTS_SIZE
from pagecrawl.records import Request, Response


class Body(NamedTuple):
    pieces: Pieces  # decoded
    announced_size: int


def read_response(
    incoming: IncomingResponse, request: Request, config: Config, deadline: Deadline
) -> Response:
    media_type = declared_type(incoming.fields.get("content-type", ""))
    response = Response(incoming.status, incoming.header_pairs, media_type)
    is_read = incoming.status < 300 or (incoming.status >= 400 and request.kind == "resource")
    if is_read and KINDS[request.kind].body != "none" and request.method != "HEAD":
        _refuse_a_part(incoming)
        size = incoming.length or 0
        pieces = incoming.pieces() if media_type else incoming.pieces(first_size=SNIFF_SIZE)
        if codings := incoming.fields.get("content-encoding"):
            pieces = decode(pieces, codings, deadline)
        if not media_type:
            head = next(pieces, b"")
            response, pieces = (
                response._replace(content_type=sniffed_type(head)),
                chain([head], pieces),
            )
        response = response_with_body(response, Body(pieces, size), request, config)
    return response._replace(fetched_at=time.time(), seconds=deadline.elapsed())


def response_with_body(head: Response, body: Body, request: Request, config: Config) -> Response:
    """The body is read only if the request wants one of that type."""
    if not wants_body(request, head.content_type, config):
        return head
    if KINDS[request.kind].body == "start":
        data = _read_start(body.pieces, MAX_ROBOTS_SIZE)
    else:
        max_size = size_limit(request, config)
        if body.announced_size > max_size:
            raise _too_large(max_size)
        data = _read_whole(body.pieces, max_size)
    encoding = ""
    if is_text(head.content_type):
        declared = ", ".join(head.header_values("content-type"))
        encoding = detect_encoding(data, declared, config.encoding)
    digest = sha256(data).digest()
    return head._replace(encoding=encoding, packed=pack(data), sha256=digest, size=len(data))


def _refuse_a_part(incoming: IncomingResponse) -> None:
    if incoming.status == 206:
        part = incoming.fields.get("content-range", "")
        whole = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", part)
        if not whole or int(whole[1]) + 1 != int(whole[2]):
            raise FetchError("truncated", "the server sent only a part of the body (HTTP 206)")


def _read_whole(pieces: Pieces, max_size: int) -> bytes:
    kept, size = [], 0
    for piece in pieces:
        size += len(piece)
        if size > max_size:
            raise _too_large(max_size)
        kept.append(piece)
    return b"".join(kept)


def _read_start(pieces: Pieces, size: int) -> bytes:
    body = b""
    for piece in pieces:
        body += piece
        if len(body) >= size:
            break
    return body[:size]


def _too_large(max_size: int) -> FetchError:
    return FetchError("too-large", f"the body is over {max_size:,} bytes long (--max-size)")
