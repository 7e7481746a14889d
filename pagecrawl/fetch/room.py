"""How large a body may be, and where one goes that is too large for memory."""

import os
import shutil
from hashlib import sha256
from typing import NamedTuple

from pagecrawl.fetch.codings import Pieces
from pagecrawl.fetch.failures import FetchError, cause_of
from pagecrawl.model import spool
from pagecrawl.model.config import Config
from pagecrawl.model.filetypes import wanted_files
from pagecrawl.model.kinds import size_limit
from pagecrawl.model.records import HTML_TYPES, TYPES_WITH_ASSETS, Request, Response

MAX_PAGE_SIZE = 900 * 2**20  # it is one value in SQLite, which holds none over 10**9 bytes
COPIES_ON_DISK = 3  # for a moment: in the spool, in the crawl file's log, and in the crawl file


class Room(NamedTuple):
    limit: int
    cause: str  # of the limit
    in_memory: int
    folder: str = ""  # for a body that is larger than `in_memory`

    def refusal(self) -> FetchError:
        return FetchError("too-large", f"the body is over {self.limit:,} bytes long ({self.cause})")

    def bounded(self, pieces: Pieces) -> Pieces:
        size = 0
        for piece in pieces:
            if (size := size + len(piece)) > self.limit:
                raise self.refusal()
            yield piece


def is_file(request: Request, media_type: str, config: Config) -> bool:
    """Whether the crawl can do with storing this body, and not reading it."""
    if media_type in HTML_TYPES or request.kind not in ("page", "file", "asset"):
        return False
    if request.kind == "page" and media_type == "text/plain":
        return wanted_files(config.files).wants(request.url, media_type)
    return True


def room_for(media_type: str, announced_size: int, request: Request, config: Config) -> Room:
    limit, cause = size_limit(request, config), "--max-size"
    if not is_file(request, media_type, config):
        if request.kind == "resource" and limit > spool.MAX_HELD_SIZE:
            limit, cause = spool.MAX_HELD_SIZE, "the most that the browser is given"
        elif config.db and limit > MAX_PAGE_SIZE:
            limit, cause = MAX_PAGE_SIZE, "the most that a crawl file holds of a page"
        return Room(limit, cause, limit)
    if not (config.db and os.path.isdir(folder := spool.folder_of(config.db))):
        if limit > spool.MAX_HELD_SIZE:
            limit, cause = spool.MAX_HELD_SIZE, "a larger file needs a crawl file, and no cluster"
        return Room(limit, cause, limit)
    if spool.MAX_HELD_SIZE < announced_size <= limit:
        free = shutil.disk_usage(folder).free // COPIES_ON_DISK
        limit, cause = min((limit, cause), (free, "the disk has room for no more"))
    is_read = media_type == "text/plain" or media_type in TYPES_WITH_ASSETS
    is_held = is_read or config.cache is not None
    return Room(limit, cause, spool.MAX_HELD_SIZE if is_held else spool.PART_BYTES, folder)


def spooled(head: Response, pieces: Pieces, folder: str) -> Response:
    digest, size = sha256(), 0

    def measured() -> Pieces:
        nonlocal size
        for piece in pieces:
            digest.update(piece)
            size += len(piece)
            yield piece

    try:
        path = spool.write(folder, measured())
    except TimeoutError:
        raise
    except OSError as error:  # the network's other errors come as FetchError
        raise FetchError("too-large", f"no room for it in {folder}: {cause_of(error)}") from None
    return head._replace(sha256=digest.digest(), size=size, spool=path)
