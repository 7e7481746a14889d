"""The bytes of one cache entry, the same in every store. docs/caches.rst gives the format.

Every later release must read what this one writes: a change needs a new VERSION.
"""

import json
import re
import zlib
from typing import Any, NamedTuple

from pagecrawl.model import bodies
from pagecrawl.model.errors import PagecrawlError

VERSION = 1

_VERSION_LINE = re.compile(rb"pagecrawl-cache ([1-9]\d{0,8})\n")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class DamagedEntry(Exception):
    pass


class NewerEntry(Exception):
    """A later release wrote it, and may still want it."""


class Entry(NamedTuple):
    key: str
    stored_at: float  # Unix time
    parts: list[tuple[str, bytes]]  # coding and data: the value's JSON, then its byte strings

    def value(self) -> Any:
        try:
            outline, *blobs = (_decompress(*part) for part in self.parts)
            return _restore(_from_json(outline), blobs)
        except (LookupError, TypeError, ValueError, AttributeError, PagecrawlError):
            raise DamagedEntry from None


def encode(key: str, value: Any, stored_at: float, compress: bool) -> bytes:
    blobs: list[bytes] = []
    outline = _to_json(_outline(value, blobs))
    parts = [_compress(data) if compress else ("raw", data) for data in (outline, *blobs)]
    sizes = [[coding, len(data)] for coding, data in parts]
    header = _to_json({"key": key, "stored_at": stored_at, "parts": sizes})
    content = b"".join([header, b"\n", *(data for _, data in parts)])
    return b"pagecrawl-cache %d\n%08x\n%b" % (VERSION, zlib.crc32(content), content)


def decode(data: bytes) -> Entry:
    """Check an entry and take it apart, without yet decompressing its value."""
    version = _VERSION_LINE.match(data)
    if not version:
        raise DamagedEntry
    if int(version[1]) > VERSION:
        raise NewerEntry
    checksum, _, content = data[version.end() :].partition(b"\n")
    if checksum != b"%08x" % zlib.crc32(content):
        raise DamagedEntry
    try:
        return _split(content)
    except (LookupError, TypeError, ValueError):
        raise DamagedEntry from None


def _split(content: bytes) -> Entry:
    start = content.index(b"\n") + 1
    header = _from_json(content[:start])
    parts = []
    for coding, size in header["parts"]:
        parts.append((coding, content[start : start + size]))
        start += size
    return Entry(str(header["key"]), float(header["stored_at"]), parts)


def _outline(value: Any, blobs: list[bytes]) -> Any:
    """`value` as JSON data, its byte strings moved to `blobs`."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bytes | bytearray):
        blobs.append(bytes(value))
        return {"bytes": len(blobs) - 1}
    if isinstance(value, list | tuple):
        return [_outline(each, blobs) for each in value]
    if not isinstance(value, dict):
        raise TypeError(f"a cache cannot hold a value of type {type(value).__name__}")
    if not all(isinstance(name, str) for name in value):
        raise TypeError("the keys of a cached dict must be strings")
    # Wrapped, so that no dict of the user's is mistaken for the mark of a byte string.
    return {"dict": {name: _outline(each, blobs) for name, each in value.items()}}


def _restore(outline: Any, blobs: list[bytes]) -> Any:
    if isinstance(outline, list):
        return [_restore(each, blobs) for each in outline]
    if not isinstance(outline, dict):
        return outline
    if "bytes" in outline:
        return blobs[outline["bytes"]]
    return {name: _restore(each, blobs) for name, each in outline["dict"].items()}


def _compress(data: bytes) -> tuple[str, bytes]:
    if data.startswith(_ZSTD_MAGIC):  # a crawl's bodies arrive packed
        return "raw", data
    packed = bodies.pack(data)
    return ("zstd", packed) if len(packed) < len(data) else ("raw", data)


def _decompress(coding: str, data: bytes) -> bytes:
    return bodies.unpack(data) if coding == "zstd" else data


def _to_json(data: Any) -> bytes:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "surrogatepass")


def _from_json(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogatepass"))
