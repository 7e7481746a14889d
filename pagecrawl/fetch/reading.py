"""From an answer to a Response: which bodies are read, how much of them, and where they go."""

import os
import re
import shutil
import time
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from pagecrawl.fetch.codings import Pieces, decode
from pagecrawl.fetch.failures import Deadline, FetchError, cause_of
from pagecrawl.fetch.incoming import IncomingResponse
from pagecrawl.fetch.sniffing import SNIFF_SIZE, declared_type, is_text, sniffed_type
from pagecrawl.html.charset import detect_encoding
from pagecrawl.model import spool
from pagecrawl.model.bodies import pack
from pagecrawl.model.config import Config
from pagecrawl.model.filetypes import wanted_files
from pagecrawl.model.kinds import KINDS, size_limit, wants_body
from pagecrawl.model.records import (
    HTML_TYPES,
    MAX_ROBOTS_SIZE,
    TYPES_WITH_ASSETS,
    Request,
    Response,
)

MAX_PAGE_SIZE = 900 * 2**20  # it is one value in SQLite, which holds none over 10**9 bytes
COPIES_ON_DISK = 3  # for a moment: in the spool, in the crawl file's log, and in the crawl file


class Body(NamedTuple):
    pieces: Pieces  # decoded
    announced_size: int


class _Limit(NamedTuple):
    size: int
    cause: str

    def check(self, size: int) -> None:
        if size > self.size:
            problem = f"the body is over {self.size:,} bytes long ({self.cause})"
            raise FetchError("too-large", problem)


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
            response = response._replace(content_type=sniffed_type(head))
            pieces = chain([head], pieces)
        response = response_with_body(response, Body(pieces, size), request, config)
    return response._replace(fetched_at=time.time(), seconds=deadline.elapsed())


def response_with_body(head: Response, body: Body, request: Request, config: Config) -> Response:
    """The body is read only if the request wants one of that type."""
    if not wants_body(request, head.content_type, config):
        return head
    if KINDS[request.kind].body == "start":
        return head._replace(body=_read_start(body.pieces, MAX_ROBOTS_SIZE)[:MAX_ROBOTS_SIZE])
    limit = _Limit(size_limit(request, config), "--max-size")
    if is_file(request, head.content_type, config):
        try:
            return _with_file(head, body, limit, config)
        except TimeoutError:
            problem = f"the file did not arrive whole within {config.timeout:g} s"
            raise FetchError("timeout", f"{problem}; a larger --timeout helps") from None
    if request.kind == "resource":
        limit = min(limit, _Limit(spool.MAX_HELD_SIZE, "the most that the browser is given"))
    elif config.db:
        limit = min(limit, _Limit(MAX_PAGE_SIZE, "the most that a crawl file holds of a page"))
    return head._replace(body=_read_within(body, limit, limit.size))


def is_file(request: Request, media_type: str, config: Config) -> bool:
    """Whether the crawl can do with storing this body, and not reading it."""
    if media_type in HTML_TYPES or request.kind not in ("page", "file", "asset"):
        return False
    if request.kind == "page" and media_type == "text/plain":
        return wanted_files(config.files).wants(request.url, media_type)
    return True


def with_packed_body(response: Response, forced_encoding: str | None) -> Response:
    """What was left undone for a body that was read into memory."""
    body = response.body
    if body is None or response.packed is not None:
        return response
    encoding, digest = _encoding_of(response, body, forced_encoding), sha256(body).digest()
    return response._replace(encoding=encoding, packed=pack(body), sha256=digest, size=len(body))


def _with_file(head: Response, body: Body, limit: _Limit, config: Config) -> Response:
    """One that is too large for memory goes to the spool."""
    if not (config.db and os.path.isdir(folder := spool.folder_of(config.db))):
        cause = "a larger file needs a crawl file, and no cluster"
        limit = min(limit, _Limit(spool.MAX_HELD_SIZE, cause))
        return head._replace(body=_read_within(body, limit, limit.size))
    if spool.MAX_HELD_SIZE < body.announced_size <= limit.size:
        free = shutil.disk_usage(folder).free // COPIES_ON_DISK
        limit = min(limit, _Limit(free, "the disk has room for no more"))
    is_read = head.content_type == "text/plain" or head.content_type in TYPES_WITH_ASSETS
    most_held = spool.MAX_HELD_SIZE if is_read or config.cache is not None else spool.PART_BYTES
    start = _read_within(body, limit, min(most_held, limit.size))
    if len(start) <= most_held:
        return head._replace(body=start)
    head = head._replace(encoding=_encoding_of(head, start, config.encoding))
    return _spooled(head, chain([start], body.pieces), limit, folder)


def _spooled(head: Response, pieces: Pieces, limit: _Limit, folder: str) -> Response:
    digest, size = sha256(), 0

    def measured() -> Pieces:
        nonlocal size
        for piece in pieces:
            limit.check(size := size + len(piece))
            digest.update(piece)
            yield piece

    try:
        path = spool.write(folder, measured())
    except TimeoutError:
        raise
    except OSError as error:  # the network's other errors come as FetchError
        raise FetchError("too-large", f"no room for it in {folder}: {cause_of(error)}") from None
    return head._replace(sha256=digest.digest(), size=size, spool=path)


def _read_within(body: Body, limit: _Limit, most_held: int) -> bytes:
    """All of the body, or a start that is longer than `most_held`."""
    limit.check(body.announced_size)
    start = _read_start(body.pieces, most_held + 1)
    limit.check(len(start))
    return start


def _encoding_of(head: Response, data: bytes, forced: str | None) -> str:
    if not is_text(head.content_type):
        return ""
    return detect_encoding(data, ", ".join(head.header_values("content-type")), forced)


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
