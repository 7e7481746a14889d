"""Where a command's data goes: standard output, or a file that appears whole or not at all."""

import gzip
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from pagecrawl.model.errors import PagecrawlError, UsageError

if sys.platform != "win32":
    import fcntl

_DRAFT = ".pagecrawl-*.part"
# Names that promise a packing which no command does.
_OTHER_PACKINGS = (".7z", ".br", ".bz2", ".lz4", ".tar", ".tar.gz", ".tgz", ".xz", ".zip", ".zst")
# Names that promise a format. Under any other name, a command writes its default one.
_FORMAT_EXTENSIONS = frozenset(
    {".arrow", ".csv", ".db", ".docx", ".epub", ".feather", ".htm", ".html", ".json", ".jsonl"}
    | {".md", ".ndjson", ".ods", ".parquet", ".pdf", ".sqlite", ".sqlite3", ".toml", ".tsv"}
    | {".wacz", ".warc", ".xls", ".xlsx", ".xml", ".yaml", ".yml"}
)


class Formats(NamedTuple):
    """Those that a command writes."""

    names: Sequence[str]  # the first is the default
    by_extension: Mapping[str, str]  # without any ".gz"

    def choose(self, path: str | None, name: str | None) -> str:
        """The one that is named, or else the one that the file's name asks for."""
        if name and name not in self.names:
            raise UsageError(f"{name!r} is not a format; choose from {', '.join(self.names)}")
        extension = extension_of(path)
        if not name and extension in _FORMAT_EXTENSIONS - self.by_extension.keys():
            raise UsageError(
                f"{path}: this command writes no {extension} file; end the name in one of"
                f" {' '.join(self.by_extension)}"
                + ", or choose with --format"
                * (len(self.names) > 1)
            )
        return name or self.by_extension.get(extension, self.names[0])


def extension_of(path: str | None) -> str:
    return os.path.splitext((path or "").lower().removesuffix(".gz"))[1]


@contextmanager
def open_output(path: str | os.PathLike[str] | None, compress: bool = True) -> Iterator[BinaryIO]:
    """None and "-" are standard output. A name in ".gz" is gzipped, if `compress` is true."""
    name = os.fspath(path or "").lower()
    if name.endswith(_OTHER_PACKINGS):
        raise UsageError(f"{path}: the only packing is gzip, for a name such as pages.jsonl.gz")
    with _open_whole(path) as file:
        if compress and name.endswith(".gz"):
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
    remove_dead_drafts(os.path.dirname(target))
    with replacing(target, path) as file:
        yield file


@contextmanager
def replacing(target: str | os.PathLike[str], shown: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A draft that takes the target's place once it is whole. Errors call it `shown`."""
    draft = os.path.join(os.path.dirname(target), _DRAFT.replace("*", os.urandom(6).hex()))
    try:
        with ExitStack() as until_replaced:
            with _create(draft, shown) as file:
                if sys.platform != "win32":  # where an open file cannot be removed anyway
                    until_replaced.callback(os.close, os.dup(file.fileno()))
                    with suppress(OSError):  # some file systems have no locks
                        fcntl.flock(file, fcntl.LOCK_EX)
                yield file
            os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.remove(draft)


def make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise PagecrawlError(f"cannot make the folder {path}: {error.strerror}") from None


def remove_dead_drafts(folder: str | os.PathLike[str], below: bool = False) -> None:
    """Those of killed commands. One that is still being written is locked, and stays."""
    with suppress(OSError):
        for draft in (Path(folder).rglob if below else Path(folder).glob)(_DRAFT):
            with suppress(OSError):
                if sys.platform != "win32":
                    with draft.open("rb") as file:
                        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                draft.unlink()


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
