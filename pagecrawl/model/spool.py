"""A body too large to travel waits in a file beside the crawl file, packed as it will be stored.

Only the crawl that holds the crawl file's lock makes and removes the folder. So what a killed
crawl leaves there is removed by the next one on that file.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from pagecrawl.model.bodies import pack

MAX_HELD_SIZE = 32 * 2**20  # of a file, as opposed to a page, that is kept whole in memory
PART_BYTES = 4 * 2**20
_LENGTH_BYTES = 4


def folder_of(db: str) -> str:
    return os.path.realpath(db) + "-spool"


@contextmanager
def spool_folder(db: str, is_needed: bool) -> Iterator[None]:
    folder = folder_of(db)
    shutil.rmtree(folder, ignore_errors=True)
    if is_needed:
        os.makedirs(folder, exist_ok=True)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write(folder: str, pieces: Iterable[bytes]) -> str:
    """Returns the path of the new file."""
    descriptor, path = tempfile.mkstemp(dir=folder)
    try:
        with open(descriptor, "wb") as file:
            for packed in map(pack, _parts(pieces)):
                file.writelines([len(packed).to_bytes(_LENGTH_BYTES), packed])
    except BaseException:
        discard(path)
        raise
    return path


def packed_parts(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while length := int.from_bytes(file.read(_LENGTH_BYTES)):
            yield file.read(length)


def discard(path: str) -> None:
    with suppress(OSError):
        os.remove(path)


def _parts(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes in parts of one size, and then the rest, which may be empty."""
    buffer = bytearray()
    for piece in pieces:
        buffer += piece
        while len(buffer) > PART_BYTES:
            yield bytes(buffer[:PART_BYTES])
            del buffer[:PART_BYTES]
    yield bytes(buffer)
