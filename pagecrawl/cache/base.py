"""The dict-like interface of a cache, on top of a store of named byte strings."""

import hashlib
import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal, NamedTuple, Self

from pagecrawl.cache import codec
from pagecrawl.model.values import parse_duration

DEFAULT_EXPIRES = timedelta(days=30)
LONGEST_EXPIRY_SECONDS = 2**31 - 1  # 68 years: all that a TTL index can hold

Duration = timedelta | float | str
Condition = Literal["fresh", "expired", "damaged", "newer"]


class CacheInfo(NamedTuple):
    entries: int  # those that a look-up would find
    expired: int
    damaged: int
    newer: int  # in the format of a later release
    bytes: int  # of all four, as stored


class Cache(MutableMapping[str, Any]):
    """Maps URLs to values. An expired, damaged or newer entry counts as missing.

    A fault of the store itself raises PagecrawlError.
    """

    location: str  # safe to print
    shareable = True  # a pickled copy reaches the same entries

    def __init__(self, expires: Duration) -> None:
        self.expires = timedelta(seconds=min(parse_duration(expires), LONGEST_EXPIRY_SECONDS))

    def __getitem__(self, url: str) -> Any:
        data = self._read(_name_of(url))
        with suppress(codec.DamagedEntry, codec.NewerEntry):
            entry = codec.decode(data)
            if entry.key == url and not self._has_expired(entry):
                return entry.value()
        raise KeyError(url)

    def __setitem__(self, url: str, value: Any) -> None:
        self._write(_name_of(url), url, value)

    def __delitem__(self, url: str) -> None:
        if url not in self:
            raise KeyError(url)
        self._delete(_name_of(url))

    def __iter__(self) -> Iterator[str]:
        for name, data in self._scan():
            if self._condition(name, data) == "fresh":
                yield codec.decode(data).key

    def __len__(self) -> int:
        return self.info().entries

    def __bool__(self) -> bool:
        return any(True for _ in self)  # len() would read every entry

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.location!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def info(self) -> CacheInfo:
        """Read and count every entry. Changes nothing."""
        count: Counter[Condition] = Counter()
        size = 0
        for name, data in self._scan():
            count[self._condition(name, data)] += 1
            size += len(data)
        return CacheInfo(count["fresh"], count["expired"], count["damaged"], count["newer"], size)

    def prune(self) -> int:
        """Remove the expired and the damaged entries, and return how many there were."""
        removed = 0
        for name, data in self._scan():
            if self._condition(name, data) in ("expired", "damaged"):
                self._delete(name)
                removed += 1
        return removed

    def _condition(self, name: str, data: bytes) -> Condition:
        try:
            entry = codec.decode(data)
        except codec.NewerEntry:
            return "newer"
        except codec.DamagedEntry:
            return "damaged"
        if _name_of(entry.key) != name:
            return "damaged"
        return "expired" if self._has_expired(entry) else "fresh"

    def _has_expired(self, entry: codec.Entry) -> bool:
        return time.time() - entry.stored_at >= self.expires.total_seconds()

    @abstractmethod
    def check(self) -> None:
        """Raise PagecrawlError unless the store can be read. Changes nothing."""

    @abstractmethod
    def prepare(self) -> None:
        """Make the store ready to be written, or raise PagecrawlError."""

    @abstractmethod
    def clear(self) -> None:
        """Remove every entry, and nothing that a cache did not write."""

    def close(self) -> None:
        """Let go of any connection that this object opened. Later use opens another."""

    @abstractmethod
    def _read(self, name: str) -> bytes:
        """Empty if there is no such entry."""

    @abstractmethod
    def _write(self, name: str, url: str, value: Any) -> None: ...

    @abstractmethod
    def _delete(self, name: str) -> None: ...

    @abstractmethod
    def _scan(self) -> Iterator[tuple[str, bytes]]: ...


def _name_of(url: str) -> str:
    if not isinstance(url, str):
        raise TypeError(f"a cache key must be a string, not {type(url).__name__}")
    return hashlib.sha256(url.encode("utf-8", "surrogatepass")).hexdigest()
