"""A cache in a folder: one file an entry, which any number of processes may share."""

import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pagecrawl.cache import codec
from pagecrawl.cache.base import DEFAULT_EXPIRES, Cache, Duration
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.terminal import printable

_SHARD = re.compile(r"[0-9a-f]{2}")
_ENTRY = re.compile(r"[0-9a-f]{64}\.entry")
_DRAFT = re.compile(r"[0-9a-f]{64}\.[0-9a-f]{16}\.draft")
_ABANDONED_SECONDS = 3600  # the writer of an older draft was killed

T = TypeVar("T")


class DiskCache(Cache):
    """The folder is created by the first write."""

    def __init__(
        self,
        cache_dir: str | os.PathLike[str],
        expires: Duration = DEFAULT_EXPIRES,
        compress: bool = True,
    ) -> None:
        super().__init__(expires)
        self.cache_dir = Path(os.path.expanduser(cache_dir)).absolute()
        self.compress = compress
        self.location = str(self.cache_dir)

    def check(self) -> None:
        with self._explaining_faults():
            os.listdir(self.cache_dir)

    def prepare(self) -> None:
        with self._explaining_faults():
            with suppress(FileExistsError):  # the next step says more clearly that it is a file
                self.cache_dir.mkdir(parents=True)
            tempfile.TemporaryFile(dir=self.cache_dir).close()

    def prune(self) -> int:
        with self._explaining_faults():
            for draft in self._files(_DRAFT):
                with suppress(FileNotFoundError):
                    if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                        draft.unlink()
        return super().prune()

    def clear(self) -> None:
        shards = set()
        with self._explaining_faults():
            for path in (*self._files(_ENTRY), *self._files(_DRAFT)):
                path.unlink(missing_ok=True)
                shards.add(path.parent)
        for shard in shards:
            with suppress(OSError):  # it holds someone else's file, or a new entry
                shard.rmdir()

    def _read(self, name: str) -> bytes:
        with self._explaining_faults(), suppress(FileNotFoundError):
            return _patiently(self._path(name).read_bytes)
        return b""

    def _write(self, name: str, url: str, value: Any) -> None:
        data = codec.encode(url, value, time.time(), self.compress)
        path = self._path(name)
        with self._explaining_faults():
            try:
                _write_atomically(path, data)
            except FileNotFoundError:
                path.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):  # cleared just now, this entry included
                    _write_atomically(path, data)

    def _delete(self, name: str) -> None:
        with self._explaining_faults():
            self._path(name).unlink(missing_ok=True)

    def _scan(self) -> Iterator[tuple[str, bytes]]:
        with self._explaining_faults():
            for path in self._files(_ENTRY):
                with suppress(FileNotFoundError):
                    yield path.stem, _patiently(path.read_bytes)

    def _path(self, name: str) -> Path:
        return self.cache_dir.joinpath(name[:2], f"{name}.entry")

    def _files(self, pattern: re.Pattern[str]) -> Iterator[Path]:
        """The files that have both the name and the place that a cache gives them."""
        for shard in _list(self.cache_dir):
            if _SHARD.fullmatch(shard.name) and shard.is_dir():
                for path in _list(shard):
                    if pattern.fullmatch(path.name) and path.name.startswith(shard.name):
                        yield path

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            problem = f"cannot use the cache folder {self.location}: {error.strerror or error}"
            raise PagecrawlError(printable(problem)) from error


def _write_atomically(path: Path, data: bytes) -> None:
    """No fsync: an entry that a power cut damages fails its checksum, and is a miss."""
    draft = path.with_suffix(f".{os.urandom(8).hex()}.draft")
    try:
        draft.write_bytes(data)
        _patiently(partial(draft.replace, path))
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _patiently(action: Callable[[], T]) -> T:
    """Windows denies access to a file for the moment in which another process has it."""
    for _ in range(200 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return action()
        time.sleep(0.005)
    return action()


def _list(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except FileNotFoundError:
        return []
