"""From an answer to a Response: which bodies are read, and how much of them."""

import re
import time
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from pagecrawl.fetch.codings import Pieces, decode
from pagecrawl.fetch.failures import Deadline, FetchError
from pagecrawl.fetch.incoming import IncomingResponse
from pagecrawl.fetch.room import is_file, room_for, spooled
from pagecrawl.fetch.sniffing import SNIFF_SIZE, declared_type, is_text, sniffed_type
from pagecrawl.html.charset import detect_encoding
from pagecrawl.model.bodies import pack
from pagecrawl.model.config import Config
from pagecrawl.model.kinds import KINDS, wants_body
from pagecrawl.model.records import MAX_ROBOTS_SIZE, Request, Response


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
        return head._replace(body=_read_start(body.pieces, MAX_ROBOTS_SIZE)[:MAX_ROBOTS_SIZE])
    try:
        return _with_whole_body(head, body, request, config)
    except TimeoutError:
        if not is_file(request, head.content_type, config):
            raise
        problem = f"the file did not arrive whole within {config.timeout:g} s"
        raise FetchError("timeout", f"{problem}; a larger --timeout helps") from None


def _with_whole_body(head: Response, body: Body, request: Request, config: Config) -> Response:
    room = room_for(head.content_type, body.announced_size, request, config)
    if body.announced_size > room.limit:
        raise room.refusal()
    most_held = min(room.in_memory, room.limit)
    start = _read_start(body.pieces, most_held + 1)
    if len(start) <= most_held:
        return head._replace(body=start)
    if len(start) > room.limit:
        raise room.refusal()
    head = head._replace(encoding=_encoding_of(head, start, config))
    return spooled(head, room.bounded(chain([start], body.pieces)), room.folder)


def with_packed_body(response: Response, config: Config) -> Response:
    """What was left undone for a body that was read into memory."""
    body = response.body
    if body is None or response.packed is not None:
        return response
    encoding, digest = _encoding_of(response, body, config), sha256(body).digest()
    return response._replace(encoding=encoding, packed=pack(body), sha256=digest, size=len(body))


def _encoding_of(head: Response, data: bytes, config: Config) -> str:
    if not is_text(head.content_type):
        return ""
    return detect_encoding(data, ", ".join(head.header_values("content-type")), config.encoding)


def _refuse_a_part(incoming: IncomingResponse) -> None:
    if incoming.status == 206:
        part = incoming.fields.get("content-range", "")
        whole = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", part)
        if not whole or int(whole[1]) + 1 != int(whole[2]):
            raise FetchError("truncated", "the server sent only a part of the body (HTTP 206)")


def _read_start(pieces: Pieces, size: int) -> bytes:
    """The pieces up to the one with which there are `size` bytes; the others stay unread."""
    kept = []
    for piece in pieces:
        kept.append(piece)
        if (size := size - len(piece)) <= 0:
            break
    return b"".join(kept)
