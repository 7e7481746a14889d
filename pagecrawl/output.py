"""Where a command's data goes: standard output, or a file that appears whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, cast

from pagecrawl.errors import PagecrawlError, UsageError

# Names that promise a packing which no command does.
_OTHER_PACKINGS = (".7z", ".br", ".bz2", ".lz4", ".tar", ".tar.gz", ".tgz", ".xz", ".zip", ".zst")


@contextmanager
def open_output(path: str | os.PathLike[str] | None, compress: bool = True) -> Iterator[BinaryIO]:
    """None and "-" are standard output. A name in ".gz" is gzipped, if `compress` is true."""
    name = os.fspath(path or "").lower()
    if name.endswith(_OTHER_PACKINGS):
        raise UsageError(f"{path}: the only packing is gzip, for a name such as pages.jsonl.gz")
    with _open_whole(path) as file:
        if compress and name.endswith(".gz"):
            import gzip

            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield file


@contextmanager
def _open_whole(path: str | os.PathLike[str] | None) -> Iterator[BinaryIO]:
    if path is None or path == "-":
        yield sys.stdout.buffer
        return
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe has no "whole"
        with _create(path, path) as file:
            yield file
        return
    target = os.path.realpath(path)
    _refuse_database(target)
    with replacing(target, path) as file:
        yield file


@contextmanager
def replacing(target: str | os.PathLike[str], shown: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A draft that takes the target's place once it is whole. Errors call it `shown`."""
    draft = os.path.join(os.path.dirname(target), f".pagecrawl-{os.urandom(6).hex()}.part")
    try:
        with _create(draft, shown) as file:
            yield file
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.remove(draft)


def _create(path: str | os.PathLike[str], shown: str | os.PathLike[str]) -> BinaryIO:
    try:
        return open(path, "wb")
    except OSError as error:
        raise PagecrawlError(f"cannot write {shown}: {error.strerror}") from None


def _refuse_database(path: str) -> None:
    """A slip of the hand must not replace the crawl file that is being read."""
    # By its name and its log: opening the file here would drop SQLite's locks on it.
    if os.path.exists(path) and (path.endswith(".crawl") or os.path.exists(path + "-wal")):
        raise PagecrawlError(f"{path} is a crawl file or an open database; choose another output")
