"""From an answer to a Response: which bodies are read, and how much of them."""

import re
import time
from hashlib import sha256
from itertools import chain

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


def read_response(
    answer: IncomingResponse, request: Request, config: Config, deadline: Deadline
) -> Response:
    header = answer.fields.get("content-type", "")
    media_type, body = declared_type(header), None
    if answer.status < 300 and KINDS[request.kind].body != "none":
        _refuse_a_part(answer)
        media_type, body = _read_wanted_body(answer, media_type, request, config, deadline)
    has_text = body is not None and is_text(media_type)
    return Response(
        answer.status,
        answer.header_pairs,
        media_type,
        encoding=detect_encoding(body or b"", header, config.encoding) if has_text else "",
        packed=None if body is None else pack(body),
        sha256=None if body is None else sha256(body).digest(),
        size=len(body or b""),
        fetched_at=time.time(),
        seconds=deadline.elapsed(),
    )


def _refuse_a_part(answer: IncomingResponse) -> None:
    if answer.status == 206:
        part = answer.fields.get("content-range", "")
        whole = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", part)
        if not whole or int(whole[1]) + 1 != int(whole[2]):
            raise FetchError("truncated", "the server sent only a part of the body (HTTP 206)")


def _read_wanted_body(
    answer: IncomingResponse, media_type: str, request: Request, config: Config, deadline: Deadline
) -> tuple[str, bytes | None]:
    announced_size = answer.length or 0
    pieces = answer.pieces() if media_type else answer.pieces(first_size=SNIFF_SIZE)
    if codings := answer.fields.get("content-encoding"):
        pieces = decode(pieces, codings, deadline)
    if not media_type:
        head = next(pieces, b"")
        media_type, pieces = sniffed_type(head), chain([head], pieces)
    if not wants_body(request, media_type, config):
        return media_type, None
    if KINDS[request.kind].body == "start":
        return media_type, _read_start(pieces, MAX_ROBOTS_SIZE)
    max_size = size_limit(request, config)
    if announced_size > max_size:
        raise _too_large(max_size)
    return media_type, _read_whole(pieces, max_size)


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
